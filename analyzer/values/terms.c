#include "analyzer/values/terms.h"

#include <string.h>

/* Larger choices are unknown. That bounds the work of every function here. */
enum {
	MAX_SIZE = 64,
	MAX_FLAG_SIZE = 32,
};

/* Inlined, because each caller leaves most fields empty. */
static WL_ALWAYS_INLINE const struct wl_term *intern(struct wl_terms *terms, struct wl_term term)
{
	const struct wl_term *parts[] = { term.subject, term.a, term.b };
	uint64_t hash = wl_mix(term.number + term.interval.low, term.op);
	for (unsigned i = 0; i < 3; i++) {
		if (!parts[i])
			continue;
		hash = wl_mix(hash, (uintptr_t)parts[i]);
		term.atoms |= parts[i]->atoms;
		term.birth = wl_fold(WL_MAX, term.birth, parts[i]->birth);
		term.size += parts[i]->size;
	}
	term.size = term.kind == WL_TERM_CHOICE ? term.size + 1 : 1;
	if (term.size > MAX_SIZE)
		return NULL;

	const struct wl_term **bucket = &terms->buckets[hash >> 32 & terms->bucket_mask];
	for (const struct wl_term *old = *bucket; old; old = old->next_in_bucket)
		if (old->kind == term.kind && old->op == term.op && old->number == term.number &&
		    old->subject == term.subject && old->a == term.a && old->b == term.b &&
		    wl_same_interval(old->interval, term.interval))
			return old;
	struct wl_term *fresh = WL_NEW(terms->arena, struct wl_term, 1);
	*fresh = term;
	fresh->next_in_bucket = *bucket;
	return *bucket = fresh;
}

static const void *constant(void *context, uint32_t bits)
{
	return intern(context, (struct wl_term){
				       .kind = WL_TERM_CONSTANT, .number = bits, .is_flag = true });
}

struct wl_terms wl_terms_new(struct wl_arena *arena, size_t expected_count)
{
	size_t size = 64;
	while (size < expected_count)
		size *= 2;
	struct wl_terms terms = { .arena = arena,
				  .buckets = WL_ZEROED(arena, const struct wl_term *, size),
				  .bucket_mask = size - 1 };
	for (uint32_t bit = 0; bit < 2; bit++)
		terms.truth[bit] = constant(&terms, bit);
	return terms;
}

static const void *atom(void *context, uint64_t id)
{
	struct wl_terms *terms = context;
	return intern(terms, (struct wl_term){ .kind = WL_TERM_ATOM,
					       .number = id,
					       .atoms = UINT64_C(1) << (wl_mix(0, id) >> 58),
					       .birth = terms->now });
}

static bool is_constant(const struct wl_term *term, uint32_t bits)
{
	return term->kind == WL_TERM_CONSTANT && term->number == bits;
}

const struct wl_term *wl_choice_term(struct wl_terms *terms, const struct wl_term *subject,
				     struct wl_interval interval, const struct wl_term *a,
				     const struct wl_term *b)
{
	if (a == b || interval.span == UINT32_MAX)
		return a;
	if (!subject)
		return NULL;
	if (subject->kind == WL_TERM_CONSTANT)
		return wl_interval_holds(interval, (uint32_t)subject->number) ? a : b;
	if (!a || !b)
		return NULL;
	if (subject->is_flag)
		return wl_choice_term(terms, subject->subject, subject->interval,
				      wl_choice_term(terms, subject->a, interval, a, b),
				      wl_choice_term(terms, subject->b, interval, a, b));
	bool flips = wl_interval_holds(interval, 0);
	bool is_small = a->size + b->size <= MAX_FLAG_SIZE;
	return intern(terms,
		      (struct wl_term){ .kind = WL_TERM_CHOICE,
					.subject = subject,
					.interval = flips ? wl_complement(interval) : interval,
					.a = flips ? b : a,
					.b = flips ? a : b,
					.is_flag = a->is_flag && b->is_flag && is_small });
}

static const void *choose(void *context, const void *condition, const void *a, const void *b)
{
	return wl_choice_term(context, condition, WL_NOT_ZERO, a, b);
}

/* At most one operand is a constant. */
static const struct wl_term *compare(struct wl_terms *terms, enum wl_operator op,
				     const struct wl_term *a, const struct wl_term *b)
{
	bool is_equality = op == WL_EQUAL || op == WL_UNEQUAL;
	bool is_signed = op == WL_LESS_SIGNED || op == WL_AT_MOST_SIGNED;
	/* What is left is a == b or a < b, because a <= b is the opposite of b < a. */
	bool negated = op == WL_UNEQUAL || op == WL_AT_MOST || op == WL_AT_MOST_SIGNED;
	if (is_equality ? a->kind == WL_TERM_CONSTANT : negated) {
		const struct wl_term *first = a;
		a = b;
		b = first;
	}
	const struct wl_term *yes = terms->truth[!negated];
	const struct wl_term *no = terms->truth[negated];
	uint32_t least = is_signed ? WL_SIGN_BIT : 0;
	if (b->kind == WL_TERM_CONSTANT) {
		uint32_t bound = (uint32_t)b->number;
		return is_equality
			       ? wl_choice_term(terms, a, (struct wl_interval){ bound, 0 }, yes, no)
			       : wl_choice_term(terms, a,
						(struct wl_interval){ bound, least - 1 - bound },
						no, yes);
	}
	if (a->kind == WL_TERM_CONSTANT)
		return wl_choice_term(terms, b,
				      (struct wl_interval){ least, (uint32_t)a->number - least },
				      no, yes);
	enum wl_operator less = is_signed ? WL_LESS_SIGNED : WL_LESS;
	bool swaps = is_equality && a->number > b->number;
	struct wl_term relation = { .kind = WL_TERM_APPLIED,
				    .op = is_equality ? WL_EQUAL : less,
				    .a = swaps ? b : a,
				    .b = swaps ? a : b };
	return wl_choice_term(terms, intern(terms, relation), WL_NOT_ZERO, yes, no);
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

static bool have_same_test(const struct wl_term *a, const struct wl_term *b)
{
	return a->kind == WL_TERM_CHOICE && b->kind == WL_TERM_CHOICE && a->subject == b->subject &&
	       wl_same_interval(a->interval, b->interval);
}

/* What `term` is, given how the test of the choice `test` came out. */
static const struct wl_term *arm_of(const struct wl_term *term, const struct wl_term *test,
				    bool outcome)
{
	return !have_same_test(term, test) ? term : outcome ? term->a : term->b;
}

/* A choice such as a uniform comparison leaves in a lane mask: all of EXEC, or nothing. */
static bool is_mask(const struct wl_term *choice)
{
	return choice->is_flag || (is_constant(choice->a, 0) && choice->b->kind == WL_TERM_ATOM) ||
	       (is_constant(choice->b, 0) && choice->a->kind == WL_TERM_ATOM);
}

/* The choice whose arms an operator is to be applied to, because that makes them simpler. */
static const struct wl_term *choice_to_split(enum wl_operator op, const struct wl_term *a,
					     const struct wl_term *b)
{
	bool is_bitwise = op >= WL_AND && op <= WL_OR_NOT;
	if (have_same_test(a, b) && (is_bitwise || (a->is_flag && b->is_flag)))
		return a;
	if (a->kind == WL_TERM_CHOICE && (is_bitwise ? is_mask(a) : a->is_flag && b->is_flag))
		return a;
	return b->kind == WL_TERM_CHOICE && (is_bitwise ? is_mask(b) : a->is_flag && b->is_flag)
		       ? b
		       : NULL;
}

static bool commutes(enum wl_operator op)
{
	return op == WL_ADD || op == WL_MUL || op == WL_MIN || op == WL_AND || op == WL_OR ||
	       op == WL_XOR;
}

static const void *apply(void *context, enum wl_operator op, const void *left, const void *right)
{
	const struct wl_term *a = left;
	const struct wl_term *b = right;
	if (!a || !b)
		return NULL;
	if (a->kind == WL_TERM_CONSTANT && b->kind == WL_TERM_CONSTANT)
		return constant(context, wl_fold(op, (uint32_t)a->number, (uint32_t)b->number));
	if (wl_is_float_operator(op) || a->size + b->size > MAX_SIZE)
		return NULL;
	if (a->kind == WL_TERM_CONSTANT && commutes(op))
		return apply(context, op, b, a);
	const struct wl_term *test = choice_to_split(op, a, b);
	if (test)
		return wl_choice_term(
			context, test->subject, test->interval,
			apply(context, op, arm_of(a, test, true), arm_of(b, test, true)),
			apply(context, op, arm_of(a, test, false), arm_of(b, test, false)));
	if (wl_compares(op))
		return a == b ? constant(context, wl_fold(op, 0, 0)) : compare(context, op, a, b);
	if (b->kind == WL_TERM_CONSTANT && (op == WL_ADD || op == WL_SUB)) {
		uint32_t offset = 0;
		a = wl_base_of(a, &offset);
		if (!(offset = wl_fold(op, offset, (uint32_t)b->number)))
			return a;
		b = constant(context, offset);
		op = WL_ADD;
	}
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

/* Whether the active lanes have their bit in `mask`, if that is the same for all of them. */
static const struct wl_term *in_active_lanes(struct wl_terms *terms, const struct wl_term *mask,
					     const struct wl_term *exec)
{
	if (!mask)
		return NULL;
	if (mask == exec || is_constant(mask, UINT32_MAX) || is_constant(mask, 0))
		return constant(terms, !is_constant(mask, 0));
	return mask->kind != WL_TERM_CHOICE ? NULL
					    : wl_choice_term(terms, mask->subject, mask->interval,
							     in_active_lanes(terms, mask->a, exec),
							     in_active_lanes(terms, mask->b, exec));
}

static const void *from_mask(void *context, const void *const mask[2])
{
	const struct wl_evaluator *evaluator = ((struct wl_terms *)context)->evaluator;
	const struct wl_term *words[2] = { NULL, NULL };
	for (unsigned word = 0; word < 2; word++)
		words[word] = in_active_lanes(
			context, mask[word],
			evaluator ? wl_evaluator_value(evaluator, WL_EXEC + word) : NULL);
	return !mask[1] || words[0] == words[1] ? words[0] : NULL;
}

static const void *first_lane(void *context, const void *value, const void *const exec[2])
{
	(void)context;
	(void)exec;
	return value;
}

const struct wl_domain wl_term_domain = {
	.constant = constant,
	.name = atom,
	.apply = apply,
	.select = choose,
	.to_mask = to_mask,
	.from_mask = from_mask,
	.first_lane = first_lane,
};

uint32_t wl_most_of(const struct wl_term *term)
{
	if (wl_compares(term->op))
		return 1;
	bool is_bound = term->b->kind == WL_TERM_CONSTANT &&
			(term->op == WL_AND || term->op == WL_MIN || term->op == WL_SHIFT_RIGHT);
	return is_bound ? wl_fold(term->op, UINT32_MAX, (uint32_t)term->b->number) : UINT32_MAX;
}
