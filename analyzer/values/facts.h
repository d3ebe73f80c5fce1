/* What the branches on a path have shown about terms, and what follows from that. */
#ifndef WL_VALUES_FACTS_H
#define WL_VALUES_FACTS_H

#include "analyzer/values/terms.h"

enum wl_fact_kind {
	WL_LIES_IN,	  /* the subject is in the interval */
	WL_HAS_REMAINDER, /* it is some multiple of `modulus` from a number in the interval */
	WL_STANDS_FOR,	  /* it is the atom of a join, and on this path `equal` */
};

struct wl_fact {
	const struct wl_term *subject, *equal;
	struct wl_interval interval;
	uint32_t modulus;
	enum wl_fact_kind kind;
};

static inline bool wl_same_fact(const struct wl_fact *a, const struct wl_fact *b)
{
	return a->subject == b->subject && a->kind == b->kind && a->equal == b->equal &&
	       a->modulus == b->modulus && wl_same_interval(a->interval, b->interval);
}

/* Past so many, the oldest gives way. That bounds the work at a branch, not the paths. */
enum {
	WL_MAX_FACTS = 48
};

struct wl_facts {
	unsigned count;
	const struct wl_term *presumed_set; /* taken not to be 0, unless a fact says that it is */
	struct wl_fact items[WL_MAX_FACTS]; /* oldest first */
};

enum wl_truth {
	WL_FALSE,
	WL_TRUE,
	WL_EITHER,
};

/* Both take null. */
enum wl_truth wl_lies_in(const struct wl_facts *facts, const struct wl_term *term,
			 struct wl_interval interval);
void wl_learn(struct wl_facts *facts, const struct wl_term *term, struct wl_interval interval);

void wl_add_fact(struct wl_facts *facts, struct wl_fact fact);
bool wl_implies(const struct wl_facts *facts, const struct wl_fact *fact);
/* An interval that holds `term`; all numbers if nothing is known. */
struct wl_interval wl_bounds_of(const struct wl_facts *facts, const struct wl_term *term);
/* `term` with each atom that stands for another term replaced by that. */
const struct wl_term *wl_on_this_path(struct wl_terms *terms, const struct wl_facts *facts,
				      const struct wl_term *term);

#endif
