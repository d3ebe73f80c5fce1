#include "analyzer/values/terms.h"

#include <string.h>

/* Deeper terms are unknown. It bounds the work of every function here. */
enum {
	MAX_DEPTH = 5
};

static const struct wl_interval not_zero = { 1, UINT32_MAX - 1 };

struct wl_terms wl_terms_new(struct wl_arena *arena, size_t expected_count)
{
	size_t size = 64;
	while (size < expected_count)
		size *= 2;
	return (struct wl_terms){ arena, WL_ZEROED(arena, const struct wl_term *, size), size - 1,
				  0 };
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	return (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool same_interval(struct wl_interval a, struct wl_interval b)
{
	return a.low == b.low && a.span == b.span;
}

/* Inlined, because each caller leaves most fields empty. */
static WL_ALWAYS_INLINE const struct wl_term *intern(struct wl_terms *terms, struct wl_term term)
{
	const struct wl_term *parts[] = { term.subject, term.a, term.b };
	uint64_t hash = mix(term.number + term.interval.low, term.op);
	for (unsigned i = 0; i < 3; i++) {
		if (!parts[i])
			continue;
		hash = mix(hash, (uintptr_t)parts[i]);
		term.atoms |= parts[i]->atoms;
		term.birth = wl_fold(WL_MAX, term.birth, parts[i]->birth);
		term.depth = wl_fold(WL_MAX, term.depth, parts[i]->depth + 1);
	}
	if (term.depth > MAX_DEPTH)
		return NULL;

	const struct wl_term **bucket = &terms->buckets[hash >> 32 & terms->bucket_mask];
	for (const struct wl_term *old = *bucket; old; old = old->next_in_bucket)
		if (old->kind == term.kind && old->op == term.op && old->number == term.number &&
		    old->subject == term.subject && old->a == term.a && old->b == term.b &&
		    same_interval(old->interval, term.interval))
			return old;
	struct wl_term *fresh = WL_NEW(terms->arena, struct wl_term, 1);
	*fresh = term;
	fresh->next_in_bucket = *bucket;
	return *bucket = fresh;
}

static const void *constant(void *context, uint32_t bits)
{
	return intern(context, (struct wl_term){ .kind = WL_TERM_CONSTANT, .number = bits });
}

static const void *atom(void *context, uint64_t id)
{
	struct wl_terms *terms = context;
	return intern(terms, (struct wl_term){ .kind = WL_TERM_ATOM,
					       .number = id,
					       .atoms = UINT64_C(1) << (mix(0, id) >> 58),
					       .birth = terms->now });
}

static bool is_constant(const struct wl_term *term, uint32_t bits)
{
	return term->kind == WL_TERM_CONSTANT && term->number == bits;
}

static bool holds(struct wl_interval interval, uint32_t number)
{
	return number - interval.low <= interval.span;
}

/* Of an interval that leaves something out. */
static struct wl_interval complement(struct wl_interval interval)
{
	return (struct wl_interval){ interval.low + interval.span + 1, ~interval.span - 1 };
}

static const struct wl_term *choice(struct wl_terms *terms, const struct wl_term *subject,
				    struct wl_interval interval, const struct wl_term *a,
				    const struct wl_term *b)
{
	if (a == b || interval.span == UINT32_MAX)
		return a;
	if (!subject)
		return NULL;
	if (subject->kind == WL_TERM_CONSTANT)
		return holds(interval, (uint32_t)subject->number) ? a : b;
	if (!a || !b)
		return NULL;
	if (subject->kind == WL_TERM_CHOICE)
		return choice(terms, subject->subject, subject->interval,
			      choice(terms, subject->a, interval, a, b),
			      choice(terms, subject->b, interval, a, b));
	bool flips = holds(interval, 0);
	return intern(terms, (struct wl_term){ .kind = WL_TERM_CHOICE,
					       .subject = subject,
					       .interval = flips ? complement(interval) : interval,
					       .a = flips ? b : a,
					       .b = flips ? a : b });
}

static const void *choose(void *context, const void *condition, const void *a, const void *b)
{
	return choice(context, condition, not_zero, a, b);
}

/* Neither operand is a choice, and at most one is a constant. */
static const struct wl_term *compare(struct wl_terms *terms, enum wl_operator op,
				     const struct wl_term *a, const struct wl_term *b)
{
	const struct wl_term *truth[2] = { constant(terms, 0), constant(terms, 1) };
	bool is_equality = op == WL_EQUAL || op == WL_UNEQUAL;
	bool is_signed = op == WL_LESS_SIGNED || op == WL_AT_MOST_SIGNED;
	/* What is left is a == b or a < b, because a <= b is the opposite of b < a. */
	bool negated = op == WL_UNEQUAL || op == WL_AT_MOST || op == WL_AT_MOST_SIGNED;
	if (is_equality ? a->kind == WL_TERM_CONSTANT : negated) {
		const struct wl_term *first = a;
		a = b;
		b = first;
	}
	const struct wl_term *yes = truth[!negated];
	const struct wl_term *no = truth[negated];
	uint32_t least = is_signed ? WL_SIGN_BIT : 0;
	if (b->kind == WL_TERM_CONSTANT) {
		uint32_t bound = (uint32_t)b->number;
		return is_equality
			       ? choice(terms, a, (struct wl_interval){ bound, 0 }, yes, no)
			       : choice(terms, a, (struct wl_interval){ bound, least - 1 - bound },
					no, yes);
	}
	if (a->kind == WL_TERM_CONSTANT)
		return choice(terms, b, (struct wl_interval){ least, (uint32_t)a->number - least },
			      no, yes);
	enum wl_operator less = is_signed ? WL_LESS_SIGNED : WL_LESS;
	bool swaps = is_equality && a->number > b->number;
	struct wl_term relation = { .kind = WL_TERM_APPLIED,
				    .op = is_equality ? WL_EQUAL : less,
				    .a = swaps ? b : a,
				    .b = swaps ? a : b };
	return choice(terms, intern(terms, relation), not_zero, yes, no);
}

/* The bitwise identities that make LLVM's mask arithmetic plain. Null if none applies. */
static const struct wl_term *simplify(struct wl_terms *terms, enum wl_operator op,
				      const struct wl_term *a, const struct wl_term *b)
{
	if (op < WL_AND || op > WL_OR_NOT)
		return NULL;
	const struct wl_term *operands[2] = { a, b };
	for (unsigned side = 0; side < 2; side++) {
		const struct wl_term *other = operands[!side];
		if (a != b && !is_constant(other, 0) && !is_constant(other, UINT32_MAX))
			continue;
		/* Each bit of the result depends on that bit of one operand, in the same way. */
		uint32_t outcomes[2];
		for (uint32_t bit = 0; bit < 2; bit++) {
			uint32_t fixed = a == b ? -bit : (uint32_t)other->number;
			outcomes[bit] = side ? wl_fold(op, fixed, -bit) : wl_fold(op, -bit, fixed);
		}
		if (outcomes[0] == outcomes[1])
			return constant(terms, outcomes[0]);
		if (outcomes[1])
			return operands[side];
	}
	return NULL;
}

/* What `term` is, given how the test of the choice `test` came out. */
static const struct wl_term *arm_of(const struct wl_term *term, const struct wl_term *test,
				    bool outcome)
{
	if (term->kind != WL_TERM_CHOICE || term->subject != test->subject ||
	    !same_interval(term->interval, test->interval))
		return term;
	return outcome ? term->a : term->b;
}

static const void *apply(void *context, enum wl_operator op, const void *left, const void *right)
{
	const struct wl_term *a = left;
	const struct wl_term *b = right;
	if (!a || !b || a->depth + b->depth > MAX_DEPTH + 3)
		return NULL;
	if (a->kind == WL_TERM_CONSTANT && b->kind == WL_TERM_CONSTANT)
		return constant(context, wl_fold(op, (uint32_t)a->number, (uint32_t)b->number));
	const struct wl_term *test = a->kind == WL_TERM_CHOICE ? a : b;
	if (test->kind == WL_TERM_CHOICE)
		return choice(context, test->subject, test->interval,
			      apply(context, op, arm_of(a, test, true), arm_of(b, test, true)),
			      apply(context, op, arm_of(a, test, false), arm_of(b, test, false)));
	if (wl_compares(op))
		return a == b ? constant(context, wl_fold(op, 0, 0)) : compare(context, op, a, b);
	const struct wl_term *simpler = simplify(context, op, a, b);
	if (simpler)
		return simpler;
	return intern(context,
		      (struct wl_term){ .kind = WL_TERM_APPLIED, .op = op, .a = a, .b = b });
}

/* Vector registers get no atoms, so every term is the same in all lanes. */
static const void *to_mask(void *context, const void *condition, unsigned word)
{
	(void)word;
	return choose(context, condition, constant(context, UINT32_MAX), constant(context, 0));
}

static bool is_all_or_nothing(const struct wl_term *term)
{
	if (term->kind == WL_TERM_CHOICE)
		return is_all_or_nothing(term->a) && is_all_or_nothing(term->b);
	return is_constant(term, 0) || is_constant(term, UINT32_MAX);
}

static const void *from_mask(void *context, const void *const mask[2])
{
	(void)context;
	return mask[0] && (!mask[1] || mask[1] == mask[0]) && is_all_or_nothing(mask[0]) ? mask[0]
											 : NULL;
}

const struct wl_domain wl_term_domain = {
	.constant = constant,
	.name = atom,
	.apply = apply,
	.select = choose,
	.to_mask = to_mask,
	.from_mask = from_mask,
};

static bool lies_within(struct wl_interval inner, struct wl_interval outer)
{
	return (uint64_t)(inner.low - outer.low) + inner.span <= outer.span;
}

static enum wl_truth compare_intervals(struct wl_interval known, struct wl_interval asked)
{
	if (lies_within(known, asked))
		return WL_TRUE;
	return lies_within(known, complement(asked)) ? WL_FALSE : WL_EITHER;
}

static enum wl_truth is_in(const struct wl_facts *facts, const struct wl_term *subject,
			   struct wl_interval interval)
{
	enum wl_truth truth = WL_EITHER;
	for (unsigned i = 0; i < facts->count && truth == WL_EITHER; i++)
		if (facts->items[i].subject == subject)
			truth = compare_intervals(facts->items[i].interval, interval);
	if (truth == WL_EITHER && subject == facts->presumed_set)
		return compare_intervals(not_zero, interval);
	return truth;
}

enum wl_truth wl_truth_of(const struct wl_facts *facts, const struct wl_term *term)
{
	if (!term)
		return WL_EITHER;
	if (term->kind == WL_TERM_CONSTANT)
		return term->number ? WL_TRUE : WL_FALSE;
	if (term->kind != WL_TERM_CHOICE)
		return is_in(facts, term, not_zero);
	enum wl_truth test = is_in(facts, term->subject, term->interval);
	if (test != WL_EITHER)
		return wl_truth_of(facts, test == WL_TRUE ? term->a : term->b);
	enum wl_truth truth = wl_truth_of(facts, term->a);
	return truth == wl_truth_of(facts, term->b) ? truth : WL_EITHER;
}

/* Narrows `known` to what it shares with `other`, unless that falls into two pieces. */
static bool narrow(struct wl_interval *known, struct wl_interval other)
{
	bool holds_other = holds(*known, other.low);
	bool is_held = holds(other, known->low);
	if (holds_other == is_held && known->low != other.low)
		return false;
	struct wl_interval later = holds_other ? other : *known;
	struct wl_interval earlier = holds_other ? *known : other;
	uint32_t room = earlier.span - (later.low - earlier.low);
	*known = (struct wl_interval){ later.low, wl_fold(WL_MIN, later.span, room) };
	return true;
}

static void add_fact(struct wl_facts *facts, const struct wl_term *subject,
		     struct wl_interval interval, bool is_inside)
{
	if (is_in(facts, subject, interval) != WL_EITHER)
		return;
	if (!is_inside)
		interval = complement(interval);
	for (unsigned i = 0; i < facts->count; i++)
		if (facts->items[i].subject == subject &&
		    narrow(&facts->items[i].interval, interval))
			return;
	if (facts->count == WL_MAX_FACTS)
		memmove(facts->items, facts->items + 1, --facts->count * sizeof(*facts->items));
	facts->items[facts->count++] = (struct wl_fact){ subject, interval };
}

void wl_learn(struct wl_facts *facts, const struct wl_term *term, bool truth)
{
	if (!term || term->kind == WL_TERM_CONSTANT)
		return;
	if (term->kind != WL_TERM_CHOICE) {
		add_fact(facts, term, not_zero, truth);
		return;
	}
	enum wl_truth contrary = truth ? WL_FALSE : WL_TRUE;
	enum wl_truth test = is_in(facts, term->subject, term->interval);
	if (test == WL_EITHER && wl_truth_of(facts, term->a) == contrary)
		test = WL_FALSE;
	if (test == WL_EITHER && wl_truth_of(facts, term->b) == contrary)
		test = WL_TRUE;
	if (test == WL_EITHER)
		return;
	add_fact(facts, term->subject, term->interval, test == WL_TRUE);
	wl_learn(facts, test == WL_TRUE ? term->a : term->b, truth);
}

bool wl_has_fact(const struct wl_facts *facts, const struct wl_fact *fact)
{
	for (unsigned i = 0; i < facts->count; i++)
		if (facts->items[i].subject == fact->subject &&
		    same_interval(facts->items[i].interval, fact->interval))
			return true;
	return false;
}
