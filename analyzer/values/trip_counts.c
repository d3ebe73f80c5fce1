#include "analyzer/values/trip_counts.h"

enum {
	LONGEST_STEP = 1 << 16,
	MOST_EXITS = 8,
};

/* A phi that starts at `start`, and moves by a multiple of `step` on each trip, always one way. */
struct counter {
	const struct wl_phi *phi;
	uint32_t header;
	const struct wl_term *start;
	uint32_t step;
	bool rises;
};

static bool find_counter(const struct wl_loop_knowledge *knowledge, const struct wl_term *atom,
			 struct counter *counter)
{
	*counter = (struct counter){ 0 };
	if (!(counter->phi = wl_phi_of(knowledge->conditions, atom, &counter->header)))
		return false;
	const struct wl_block *header = &knowledge->code->blocks[counter->header];
	for (uint32_t p = 0; p < header->predecessor_count; p++) {
		const struct wl_term *incoming = counter->phi->incoming[p];
		uint32_t step = 0;
		if (!incoming)
			return false;
		if (wl_base_of(incoming, &step) == atom) {
			if (!step || (counter->step && counter->rises != (step < WL_SIGN_BIT)))
				return false;
			counter->rises = step < WL_SIGN_BIT;
			counter->step = wl_common_divisor(wl_fold(WL_ABS, step, 0), counter->step);
		} else if (incoming->birth < atom->birth &&
			   (!counter->start || counter->start == incoming)) {
			counter->start = incoming;
		} else {
			return false;
		}
	}
	return counter->start && counter->step > 1 && counter->step <= LONGEST_STEP &&
	       !header->is_entry && !header->is_called;
}

static const struct wl_term *plus(const struct wl_loop_knowledge *knowledge,
				  const struct wl_term *term, uint32_t offset)
{
	struct wl_terms *terms = &knowledge->conditions->terms;
	return wl_term_domain.apply(terms, WL_ADD, term, wl_term_domain.constant(terms, offset));
}

/* Whether a < b is known, with or without signs. For trip counts the two are the same. */
static enum wl_truth is_below(const struct wl_loop_knowledge *knowledge,
			      const struct wl_facts *facts, const struct wl_term *a,
			      const struct wl_term *b)
{
	struct wl_terms *terms = &knowledge->conditions->terms;
	enum wl_truth truth =
		wl_lies_in(facts, wl_term_domain.apply(terms, WL_LESS_SIGNED, a, b), WL_NOT_ZERO);
	return truth != WL_EITHER
		       ? truth
		       : wl_lies_in(facts, wl_term_domain.apply(terms, WL_LESS, a, b), WL_NOT_ZERO);
}

static enum wl_truth is_short_of(const struct wl_loop_knowledge *knowledge,
				 const struct wl_facts *facts, const struct counter *counter,
				 const struct wl_term *count, const struct wl_term *bound)
{
	return counter->rises ? is_below(knowledge, facts, count, bound)
			      : is_below(knowledge, facts, bound, count);
}

static bool starts_each_trip_short_of(const struct wl_loop_knowledge *knowledge,
				      const struct counter *counter, const struct wl_term *bound)
{
	const struct wl_block *header = &knowledge->code->blocks[counter->header];
	for (uint32_t p = 0; p < header->predecessor_count; p++) {
		struct wl_facts facts;
		if (knowledge->facts_on_edge(knowledge->context, header->predecessors[p],
					     counter->header, &facts) &&
		    is_short_of(knowledge, &facts, counter, counter->phi->incoming[p], bound) !=
			    WL_TRUE)
			return false;
	}
	return true;
}

/* By how much the counter plus `offset` may have passed `bound`. WL_NONE if that is not known. */
static uint32_t most_overshoot(const struct wl_loop_knowledge *knowledge,
			       const struct wl_facts *facts, const struct counter *counter,
			       uint32_t offset, const struct wl_term *bound)
{
	const struct wl_term *count = plus(knowledge, counter->phi->atom, offset);
	if (wl_lies_in(facts,
		       wl_term_domain.apply(&knowledge->conditions->terms, WL_EQUAL, count, bound),
		       WL_NOT_ZERO) == WL_TRUE)
		return 0;
	if (is_short_of(knowledge, facts, counter, count, bound) != WL_FALSE)
		return WL_NONE;
	/* It was still short of it at the test before, a part of a trip ago. */
	for (uint32_t parts = MOST_EXITS; parts > 1; parts--) {
		uint32_t stride = counter->step / parts;
		uint32_t before = counter->rises ? offset - stride : offset + stride;
		if (stride * parts == counter->step &&
		    (is_short_of(knowledge, facts, counter,
				 plus(knowledge, counter->phi->atom, before), bound) == WL_TRUE ||
		     (!before && starts_each_trip_short_of(knowledge, counter, bound))))
			return stride - 1;
	}
	return WL_NONE;
}

static void try_exit(const struct wl_loop_knowledge *knowledge, struct wl_facts *facts,
		     const struct wl_term *count, const struct wl_term *bound)
{
	uint32_t offset = 0;
	struct counter counter;
	bool is_bound_known = bound->kind == WL_TERM_CONSTANT;
	if (!find_counter(knowledge, wl_base_of(count, &offset), &counter) ||
	    bound->birth >= counter.phi->atom->birth ||
	    (counter.start->kind == WL_TERM_CONSTANT) == is_bound_known)
		return;
	uint32_t overshoot = most_overshoot(knowledge, facts, &counter, offset, bound);
	if (overshoot == WL_NONE)
		return;
	/* Modulo the step, start + offset is the bound, and up to `overshoot` further on. */
	uint32_t added = 0;
	struct wl_fact fact = { .kind = WL_HAS_REMAINDER,
				.subject =
					wl_base_of(is_bound_known ? counter.start : bound, &added),
				.modulus = counter.step };
	uint32_t exact = is_bound_known ? (uint32_t)bound->number - offset
					: (uint32_t)counter.start->number + offset;
	int32_t least =
		(int32_t)(exact - added - (counter.rises == is_bound_known ? 0 : overshoot));
	least %= (int32_t)counter.step;
	fact.interval =
		(struct wl_interval){ (uint32_t)least + (least < 0 ? counter.step : 0), overshoot };
	if (!wl_implies(facts, &fact))
		*wl_new_fact(facts) = fact;
}

static bool is_counter(const struct wl_loop_knowledge *knowledge, const struct wl_term *term)
{
	uint32_t offset = 0;
	struct counter counter;
	return find_counter(knowledge, wl_base_of(term, &offset), &counter);
}

static bool is_relation(const struct wl_term *term)
{
	return term->kind == WL_TERM_APPLIED && wl_compares(term->op);
}

bool wl_tests_counter(const struct wl_loop_knowledge *knowledge, const struct wl_term *tested)
{
	if (!tested || tested->kind != WL_TERM_CHOICE)
		return false;
	const struct wl_term *subject = tested->subject;
	return is_relation(subject)
		       ? is_counter(knowledge, subject->a) || is_counter(knowledge, subject->b)
		       : is_counter(knowledge, subject);
}

void wl_learn_trip_count(const struct wl_loop_knowledge *knowledge, const struct wl_term *tested,
			 struct wl_facts *facts)
{
	const struct wl_term *subject = tested->subject;
	if (is_relation(subject)) {
		try_exit(knowledge, facts, subject->a, subject->b);
		try_exit(knowledge, facts, subject->b, subject->a);
		return;
	}
	uint32_t offset = 0;
	struct counter counter;
	if (!find_counter(knowledge, wl_base_of(subject, &offset), &counter))
		return;
	/* The bound is the first number that the counter meets on the side where it now is. */
	struct wl_interval side = wl_lies_in(facts, subject, tested->interval) == WL_TRUE
					  ? tested->interval
					  : wl_complement(tested->interval);
	try_exit(knowledge, facts, subject,
		 wl_term_domain.constant(&knowledge->conditions->terms,
					 counter.rises ? side.low : side.low + side.span));
}
