/*
 * Symbolic scalars. Equal terms are one object, so a condition that is computed twice from
 * unchanged registers is known to be the same.
 */
#ifndef WL_VALUES_TERMS_H
#define WL_VALUES_TERMS_H

#include "analyzer/values/evaluator.h"

/* The numbers from `low` to `low + span`, wrapping at 2^32. Comparing with a constant gives one. */
struct wl_interval {
	uint32_t low, span;
};

#define WL_ZERO ((struct wl_interval){ 0, 0 })
#define WL_NOT_ZERO ((struct wl_interval){ 1, UINT32_MAX - 1 })

static inline bool wl_interval_holds(struct wl_interval interval, uint32_t number)
{
	return number - interval.low <= interval.span;
}

static inline bool wl_same_interval(struct wl_interval a, struct wl_interval b)
{
	return a.low == b.low && a.span == b.span;
}

/* Of an interval that leaves something out. */
static inline struct wl_interval wl_complement(struct wl_interval interval)
{
	return (struct wl_interval){ interval.low + interval.span + 1, ~interval.span - 1 };
}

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
	uint16_t size;	/* of the tree of its choices */
	bool is_flag;	/* a constant, or a choice between flags */
	const struct wl_term *next_in_bucket;
};

/* The context of wl_term_domain. */
struct wl_terms {
	struct wl_arena *arena;
	const struct wl_term **buckets;
	size_t bucket_mask;
	const struct wl_term *truth[2];	      /* the constants 0 and 1 */
	uint32_t now;			      /* the birth of new atoms */
	const struct wl_evaluator *evaluator; /* that is computing with them, or null */
};

extern const struct wl_domain wl_term_domain;

struct wl_terms wl_terms_new(struct wl_arena *arena, size_t expected_count);

/* Null if any part is, or if it would be too large. */
const struct wl_term *wl_choice_term(struct wl_terms *terms, const struct wl_term *subject,
				     struct wl_interval interval, const struct wl_term *a,
				     const struct wl_term *b);

/* `term` without the constant that is added to it last. */
static inline const struct wl_term *wl_base_of(const struct wl_term *term, uint32_t *offset)
{
	bool is_sum = term->kind == WL_TERM_APPLIED && term->op == WL_ADD &&
		      term->b->kind == WL_TERM_CONSTANT;
	*offset = is_sum ? (uint32_t)term->b->number : 0;
	return is_sum ? term->a : term;
}

/* The greatest number that an applied term can be, by its last operator. */
uint32_t wl_most_of(const struct wl_term *term);

#endif
