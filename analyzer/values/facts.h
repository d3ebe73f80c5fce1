/* What the branches on a path have shown about terms, and what follows from that. */
#ifndef WL_VALUES_FACTS_H
#define WL_VALUES_FACTS_H

#include <string.h>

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

/* Private to the next two. Many terms are constants, and those need no call. */
enum wl_truth wl_unknown_lies_in(const struct wl_facts *facts, const struct wl_term *term,
				 struct wl_interval interval);
void wl_learn_news(struct wl_facts *facts, const struct wl_term *term, struct wl_interval interval);

/* Both take null. */
static inline enum wl_truth wl_lies_in(const struct wl_facts *facts, const struct wl_term *term,
				       struct wl_interval interval)
{
	if (interval.span == UINT32_MAX)
		return WL_TRUE;
	if (!term)
		return WL_EITHER;
	if (term->kind == WL_TERM_CONSTANT)
		return wl_interval_holds(interval, (uint32_t)term->number) ? WL_TRUE : WL_FALSE;
	return wl_unknown_lies_in(facts, term, interval);
}

static inline void wl_learn(struct wl_facts *facts, const struct wl_term *term,
			    struct wl_interval interval)
{
	if (term && wl_lies_in(facts, term, interval) == WL_EITHER)
		wl_learn_news(facts, term, interval);
}

/* Gives the place for one more. */
static inline struct wl_fact *wl_new_fact(struct wl_facts *facts)
{
	if (facts->count == WL_MAX_FACTS)
		memmove(facts->items, facts->items + 1, --facts->count * sizeof(*facts->items));
	return &facts->items[facts->count++];
}

/* Adds a WL_LIES_IN, which takes the place of those that it can be joined with. */
void wl_add_bounds(struct wl_facts *facts, const struct wl_term *subject,
		   struct wl_interval interval);
bool wl_implies(const struct wl_facts *facts, const struct wl_fact *fact);
/* An interval that holds `term`; all numbers if nothing is known. */
struct wl_interval wl_bounds_of(const struct wl_facts *facts, const struct wl_term *term);
/* `term` with each atom that stands for another term replaced by that. */
const struct wl_term *wl_on_this_path(struct wl_terms *terms, const struct wl_facts *facts,
				      const struct wl_term *term);

#endif
