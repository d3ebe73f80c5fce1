/*
 * Symbolic scalars, and what the branches taken so far have shown about them. Equal terms are one
 * object, so a condition that is computed twice from unchanged registers is known to be the same.
 */
#ifndef WL_VALUES_TERMS_H
#define WL_VALUES_TERMS_H

#include "analyzer/values/evaluator.h"

/* The numbers from `low` to `low + span`, wrapping at 2^32. Comparing with a constant gives one. */
struct wl_interval {
	uint32_t low, span;
};

enum wl_term_kind {
	WL_TERM_CONSTANT, /* number */
	WL_TERM_ATOM,	  /* an unknown, told from others by number */
	WL_TERM_APPLIED,  /* op(a, b) */
	WL_TERM_CHOICE,	  /* subject in interval ? a : b */
};

struct wl_term {
	enum wl_term_kind kind;
	enum wl_operator op;
	uint64_t number;
	struct wl_interval interval; /* never holds 0, so that a test and its opposite look alike */
	const struct wl_term *subject, *a, *b;

	uint64_t atoms; /* a bit for each atom inside, chosen by hash */
	uint32_t birth; /* the latest of theirs */
	unsigned depth;
	const struct wl_term *next_in_bucket;
};

/* The context of wl_term_domain. It may begin a larger structure. */
struct wl_terms {
	struct wl_arena *arena;
	const struct wl_term **buckets;
	size_t bucket_mask;
	uint32_t now; /* the birth of new atoms */
};

extern const struct wl_domain wl_term_domain;

struct wl_terms wl_terms_new(struct wl_arena *arena, size_t expected_count);

enum {
	WL_MAX_FACTS = 6
};

struct wl_fact {
	const struct wl_term *subject;
	struct wl_interval interval;
};

struct wl_facts {
	struct wl_fact items[WL_MAX_FACTS]; /* oldest first; the oldest gives way */
	unsigned count;
	const struct wl_term *presumed_set; /* taken not to be 0, unless a fact says that it is */
};

enum wl_truth {
	WL_FALSE,
	WL_TRUE,
	WL_EITHER,
};

/* A term is true if it is not zero. Both take null. */
enum wl_truth wl_truth_of(const struct wl_facts *facts, const struct wl_term *term);
void wl_learn(struct wl_facts *facts, const struct wl_term *term, bool truth);
bool wl_has_fact(const struct wl_facts *facts, const struct wl_fact *fact);

#endif
