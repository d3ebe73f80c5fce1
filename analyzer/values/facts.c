#include "analyzer/values/facts.h"

#include "analyzer/values/formula.h"

enum {
	MOST_ENUMERATED = 8,
	DEEPEST_REPLACED = 6,
};

static bool lies_within(struct wl_interval inner, struct wl_interval outer)
{
	return (uint64_t)(inner.low - outer.low) + inner.span <= outer.span;
}

static enum wl_truth compare_intervals(struct wl_interval known, struct wl_interval asked)
{
	if (lies_within(known, asked))
		return WL_TRUE;
	return lies_within(known, wl_complement(asked)) ? WL_FALSE : WL_EITHER;
}

/* x + c is in an interval if x is in the one c below. */
static const struct wl_term *without_offset(const struct wl_term *term,
					    struct wl_interval *interval)
{
	uint32_t offset = 0;
	term = wl_base_of(term, &offset);
	interval->low -= offset;
	return term;
}

static enum wl_truth try_each_number(const struct wl_fact *fact, const struct wl_formula *formula,
				     struct wl_interval interval)
{
	unsigned inside = 0;
	for (uint32_t n = 0; n <= fact->interval.span; n++)
		inside += wl_interval_holds(interval,
					    wl_formula_value(formula, fact->interval.low + n));
	return !inside ? WL_FALSE : inside > fact->interval.span ? WL_TRUE : WL_EITHER;
}

/*
 * Code takes a remainder in many ways, from a mask to a multiplication by a reciprocal. A term is
 * taken to be one if, for small and large numbers alike, it depends on the remainder alone and is
 * not always the same.
 */
static enum wl_truth try_remainder(const struct wl_fact *fact, const struct wl_formula *formula,
				   struct wl_interval interval)
{
	static const uint32_t multiples[] = { 1, 2, 3, 4, 7, 12, 33, 100, 1001, 16384 };
	struct wl_interval range = fact->interval;
	uint32_t first = wl_formula_value(formula, range.low ? range.low : fact->modulus);
	for (size_t n = 0; n < WL_COUNT_OF(multiples); n++)
		for (unsigned half = 0; half <= (range.span ? 2 : 0); half++)
			if (wl_formula_value(formula, multiples[n] * fact->modulus + range.low +
							      range.span * half / 2) != first)
				return WL_EITHER;
	bool varies = false;
	for (uint32_t other = 1; other < MOST_ENUMERATED; other++)
		varies |= wl_formula_value(formula, 16 * fact->modulus + range.low +
							    other * (range.span + 1)) != first;
	return !varies ? WL_EITHER : wl_interval_holds(interval, first) ? WL_TRUE : WL_FALSE;
}

static bool has_remainder(const struct wl_fact *fact, uint32_t number)
{
	return (number % fact->modulus + fact->modulus - fact->interval.low) % fact->modulus <=
	       fact->interval.span;
}

static enum wl_truth truth_by(const struct wl_fact *fact, const struct wl_term *term,
			      struct wl_interval interval)
{
	if (fact->kind == WL_LIES_IN && fact->subject == term)
		return compare_intervals(fact->interval, interval);
	if (fact->kind == WL_HAS_REMAINDER && fact->subject == term)
		return !interval.span && interval.low < WL_SIGN_BIT &&
				       !has_remainder(fact, interval.low)
			       ? WL_FALSE
			       : WL_EITHER;
	struct wl_formula formula;
	if (fact->kind == WL_STANDS_FOR ||
	    (fact->kind == WL_LIES_IN && fact->interval.span >= MOST_ENUMERATED) ||
	    !wl_formula_of(term, fact->subject, &formula))
		return WL_EITHER;
	return (fact->kind == WL_LIES_IN ? try_each_number : try_remainder)(fact, &formula,
									    interval);
}

enum wl_truth wl_unknown_lies_in(const struct wl_facts *facts, const struct wl_term *term,
				 struct wl_interval interval)
{
	term = without_offset(term, &interval);
	enum wl_truth truth = WL_EITHER;
	for (unsigned i = 0; i < facts->count && truth == WL_EITHER; i++)
		if (facts->items[i].subject->atoms == term->atoms)
			truth = truth_by(&facts->items[i], term, interval);
	if (truth == WL_EITHER && term == facts->presumed_set)
		truth = compare_intervals(WL_NOT_ZERO, interval);
	if (truth == WL_EITHER && term->kind == WL_TERM_APPLIED)
		truth = compare_intervals((struct wl_interval){ 0, wl_most_of(term) }, interval);
	if (truth != WL_EITHER || term->kind != WL_TERM_CHOICE)
		return truth;
	enum wl_truth test = wl_lies_in(facts, term->subject, term->interval);
	truth = wl_lies_in(facts, test == WL_FALSE ? term->b : term->a, interval);
	return test != WL_EITHER || truth == WL_EITHER ||
			       truth == wl_lies_in(facts, term->b, interval)
		       ? truth
		       : WL_EITHER;
}

/* Narrows `known` to what it shares with `other`, unless that falls into two pieces. */
static bool narrow(struct wl_interval *known, struct wl_interval other)
{
	bool holds_other = wl_interval_holds(*known, other.low);
	bool is_held = wl_interval_holds(other, known->low);
	if (holds_other == is_held && known->low != other.low)
		return false;
	struct wl_interval later = holds_other ? other : *known;
	struct wl_interval earlier = holds_other ? *known : other;
	uint32_t room = earlier.span - (later.low - earlier.low);
	*known = (struct wl_interval){ later.low, wl_fold(WL_MIN, later.span, room) };
	return true;
}

void wl_add_bounds(struct wl_facts *facts, const struct wl_term *subject,
		   struct wl_interval interval)
{
	for (unsigned i = 0; i < facts->count; i++) {
		const struct wl_fact *old = &facts->items[i];
		if (old->subject != subject || old->kind != WL_LIES_IN ||
		    !narrow(&interval, old->interval))
			continue;
		memmove(facts->items + i, old + 1, (--facts->count - i) * sizeof(*old));
		i = UINT32_MAX; /* the narrower one may now meet another in one piece */
	}
	*wl_new_fact(facts) = (struct wl_fact){ .subject = subject, .interval = interval };
}

void wl_learn_news(struct wl_facts *facts, const struct wl_term *term, struct wl_interval interval)
{
	term = without_offset(term, &interval);
	enum wl_truth test = WL_EITHER;
	if (term->kind == WL_TERM_CHOICE) {
		test = wl_lies_in(facts, term->subject, term->interval);
		if (test == WL_EITHER && wl_lies_in(facts, term->a, interval) == WL_FALSE)
			test = WL_FALSE;
		if (test == WL_EITHER && wl_lies_in(facts, term->b, interval) == WL_FALSE)
			test = WL_TRUE;
	}
	if (test != WL_EITHER) {
		wl_learn(facts, term->subject,
			 test == WL_TRUE ? term->interval : wl_complement(term->interval));
		wl_learn(facts, test == WL_TRUE ? term->a : term->b, interval);
		return;
	}
	if (term->kind == WL_TERM_APPLIED && wl_most_of(term) < UINT32_MAX)
		narrow(&interval, (struct wl_interval){ 0, wl_most_of(term) });
	wl_add_bounds(facts, term, interval);
}

bool wl_implies(const struct wl_facts *facts, const struct wl_fact *fact)
{
	for (const struct wl_fact *own = facts->items; own != facts->items + facts->count; own++) {
		if (own->subject != fact->subject)
			continue;
		if (wl_same_fact(own, fact) ||
		    (own->kind == WL_LIES_IN && fact->kind == WL_LIES_IN &&
		     lies_within(own->interval, fact->interval)) ||
		    (own->kind == WL_LIES_IN && fact->kind == WL_HAS_REMAINDER &&
		     !own->interval.span && has_remainder(fact, own->interval.low)))
			return true;
	}
	return false;
}

struct wl_interval wl_bounds_of(const struct wl_facts *facts, const struct wl_term *term)
{
	if (term->kind == WL_TERM_CONSTANT)
		return (struct wl_interval){ (uint32_t)term->number, 0 };
	uint32_t offset = 0;
	term = wl_base_of(term, &offset);
	struct wl_interval bounds = { 0, UINT32_MAX };
	for (const struct wl_fact *own = facts->items; own != facts->items + facts->count; own++)
		if (own->subject == term && own->kind == WL_LIES_IN &&
		    own->interval.span < bounds.span)
			bounds = own->interval;
	bounds.low += offset;
	return bounds;
}

static const struct wl_term *replace(struct wl_terms *terms, const struct wl_facts *facts,
				     uint64_t atoms, const struct wl_term *term, unsigned depth)
{
	if (!term || !(term->atoms & atoms) || depth == DEEPEST_REPLACED)
		return term;
	if (term->kind == WL_TERM_ATOM) {
		for (unsigned i = 0; i < facts->count; i++)
			if (facts->items[i].kind == WL_STANDS_FOR &&
			    facts->items[i].subject == term)
				return facts->items[i].equal;
		return term;
	}
	const struct wl_term *a = replace(terms, facts, atoms, term->a, depth + 1);
	const struct wl_term *b = replace(terms, facts, atoms, term->b, depth + 1);
	const struct wl_term *subject = replace(terms, facts, atoms, term->subject, depth + 1);
	if (a == term->a && b == term->b && subject == term->subject)
		return term;
	return term->kind == WL_TERM_CHOICE ? wl_choice_term(terms, subject, term->interval, a, b)
					    : wl_term_domain.apply(terms, term->op, a, b);
}

const struct wl_term *wl_on_this_path(struct wl_terms *terms, const struct wl_facts *facts,
				      const struct wl_term *term)
{
	uint64_t atoms = 0;
	for (unsigned i = 0; i < facts->count; i++)
		atoms |= facts->items[i].kind == WL_STANDS_FOR ? facts->items[i].subject->atoms : 0;
	return replace(terms, facts, atoms, term, 0);
}
