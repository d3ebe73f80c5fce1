#include "analyzer/flow/uses.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"

enum {
	STEPS_PER_INST = 64,
	SPARE_STEPS = 1 << 16
};

enum answer {
	NOT_ASKED,
	UNUSED,
	MAY_BE_USED,
};

/* The state of the walk: a bit for each register of the result that is gone, and this. */
#define EXEC_HAS_CHANGED (UINT64_C(1) << 63)
/* These only for wl_is_last_prefetch(). */
#define HAS_PASSED_RIVAL (UINT64_C(1) << 62)
#define IS_IN_NEXT_TRIP (UINT64_C(1) << 61)
#define HAS_READ_AGAIN (UINT64_C(1) << 60)

struct wl_uses wl_uses_in(struct wl_arena *arena, const struct wl_code *code)
{
	return (struct wl_uses){
		.walk = { .arena = arena, .code = code, .is_forward = true },
		.steps_left = (int64_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS,
	};
}

static uint64_t registers_in(const struct wl_operand *result, const struct wl_operand *operand)
{
	if (!wl_overlaps(operand, result->reg, result->count))
		return 0;
	struct wl_operand shared = wl_intersection(*result, *operand);
	return ((UINT64_C(1) << shared.count) - 1) << (shared.reg - result->reg);
}

/* False if `inst` may read what is left of the result. Under another EXEC, a write leaves some. */
static bool pass(const struct wl_operand *result, const struct wl_inst *inst, uint64_t *state)
{
	if (inst->classes & WL_HIDES_OPERANDS)
		return false;
	if (wl_may_touch(inst, result->reg, result->count)) {
		WL_FOR_USES(use, inst)
			if (registers_in(result, use) & ~*state)
				return false;
		WL_FOR_DEFS(def, inst)
			if (!(def->flags & (WL_PARTIAL | WL_LOW_HALF | WL_HIGH_HALF)) &&
			    !(*state & EXEC_HAS_CHANGED))
				*state |= registers_in(result, def);
	}
	if (inst->classes & WL_WRITES_SGPR && wl_writes(inst, WL_EXEC, 2)) {
		uint64_t mask = 0;
		bool enables_all = (inst->op == WL_OP_S_MOV_B32 || inst->op == WL_OP_S_MOV_B64) &&
				   wl_constant(inst, WL_SRC0, &mask) &&
				   (uint32_t)mask == UINT32_MAX;
		*state = enables_all ? *state & ~EXEC_HAS_CHANGED : *state | EXEC_HAS_CHANGED;
	}
	return true;
}

/* The first instruction from `from` that pass() may not ignore, or `end`. */
static uint32_t next_of_note(const struct wl_inst *insts, struct wl_operand result, uint32_t from,
			     uint32_t end)
{
	const struct wl_inst *inst = insts + from;
	while (inst < insts + end && !(inst->classes & WL_HIDES_OPERANDS) &&
	       !(wl_may_touch(inst, result.reg, result.count) || wl_may_touch(inst, WL_EXEC, 2)))
		inst++;
	return (uint32_t)(inst - insts);
}

/* Passes the span until nothing is left of the result. False as pass(), or out of steps. */
static bool pass_span(struct wl_uses *uses, const struct wl_operand *result, struct wl_span *span)
{
	const struct wl_inst *insts = uses->walk.code->insts;
	const uint64_t all = registers_in(result, result);
	for (uint32_t i = span->first; i < span->end && ~span->state & all; i++) {
		uint32_t next = next_of_note(insts, *result, i, span->end - 1);
		uses->steps_left -= next + 1 - i;
		i = next;
		if (uses->steps_left < 0 || !pass(result, &insts[i], &span->state))
			return false;
	}
	return true;
}

/* Of the result of `index`, which is in `state` after instruction `from` of `block`. */
static enum answer search(struct wl_uses *uses, uint32_t index, uint32_t block, uint32_t from,
			  uint64_t state)
{
	const struct wl_inst *insts = uses->walk.code->insts;
	const struct wl_operand *result = &insts[index].operands[0];
	const uint64_t all = (UINT64_C(1) << result->count) - 1;
	wl_start_walk(&uses->walk, block, from);
	for (struct wl_span span; wl_next_span(&uses->walk, &span); state = 0) {
		span.state |= state;
		if (!pass_span(uses, result, &span))
			return MAY_BE_USED;
		if (~span.state & all)
			wl_walk_on(&uses->walk, &span);
	}
	return UNUSED;
}

static bool has_output(const struct wl_code *code)
{
	for (uint32_t i = 0; i < code->inst_count; i++) {
		uint64_t classes = code->insts[i].classes;
		if (classes & WL_EXPORT ||
		    (classes & (WL_VMEM | WL_TENSOR) && classes & (WL_STORE | WL_ATOMIC)))
			return true;
	}
	return false;
}

bool wl_may_be_used(struct wl_uses *uses, uint32_t block, uint32_t inst)
{
	const struct wl_code *code = uses->walk.code;
	if (!uses->answers) {
		uses->answers = WL_NEW(uses->walk.arena, uint8_t, code->inst_count);
		uses->has_output = has_output(code);
		memset(uses->answers, uses->has_output ? NOT_ASKED : MAY_BE_USED, code->inst_count);
	}
	if (!uses->answers[inst])
		uses->answers[inst] =
			(uint8_t)(code->insts[inst].defs ? search(uses, inst, block, inst, 0)
							 : MAY_BE_USED);
	return uses->answers[inst] == MAY_BE_USED;
}

bool wl_may_be_used_along(struct wl_uses *uses, const uint32_t *blocks, size_t count, uint32_t inst)
{
	const struct wl_code *code = uses->walk.code;
	if (!wl_may_be_used(uses, blocks[0], inst))
		return false;
	if (count == 1 || !code->insts[inst].defs || !uses->has_output)
		return true;
	struct wl_span span = { 0 };
	for (size_t n = 0; n < count; n++) {
		const struct wl_block *block = &code->blocks[blocks[n]];
		span.first = n ? block->first : inst + 1;
		span.end = block->end;
		if (block->callee || !pass_span(uses, &code->insts[inst].operands[0], &span))
			return true;
	}
	uint32_t last = blocks[count - 1];
	return search(uses, inst, last, code->blocks[last].end - 1, span.state) == MAY_BE_USED;
}

static bool starts_next_trip(const struct wl_code *code, const struct wl_span *span, uint32_t block)
{
	const struct wl_block *at = &code->blocks[span->block];
	return !(span->state & (HAS_PASSED_RIVAL | IS_IN_NEXT_TRIP)) && span->first == at->first &&
	       at->rank >= code->main_rank && at->rank <= code->blocks[block].rank;
}

/* False if the path may both use the result and come by the rival. */
static bool pass_in_loop(const struct wl_code *code, struct wl_prefetch prefetch, uint32_t index,
			 uint64_t *state)
{
	const struct wl_operand *result = &code->insts[prefetch.read].operands[0];
	if (!(*state & IS_IN_NEXT_TRIP)) {
		*state |= index == prefetch.rival ? HAS_PASSED_RIVAL : 0;
		return pass(result, &code->insts[index], state);
	}
	if (index == prefetch.read)
		*state |= HAS_READ_AGAIN;
	else if (index == prefetch.barrier && *state & HAS_READ_AGAIN)
		*state |= registers_in(result, result);
	return index != prefetch.rival;
}

bool wl_is_last_prefetch(struct wl_uses *uses, struct wl_prefetch prefetch)
{
	const struct wl_code *code = uses->walk.code;
	const struct wl_inst *read = &code->insts[prefetch.read];
	if (!code->has_cycle || !read->defs)
		return false;
	const uint64_t all = registers_in(read->operands, read->operands);
	bool goes_back = false;
	wl_start_walk(&uses->walk, prefetch.block, prefetch.read);
	for (struct wl_span span; wl_next_span(&uses->walk, &span);) {
		if (starts_next_trip(code, &span, prefetch.block)) {
			span.state = IS_IN_NEXT_TRIP;
			goes_back = true;
		}
		for (uint32_t i = span.first; i < span.end && ~span.state & all; i++)
			if (--uses->steps_left < 0 || !pass_in_loop(code, prefetch, i, &span.state))
				return false;
		if (~span.state & all)
			wl_walk_on(&uses->walk, &span);
	}
	return goes_back;
}

bool wl_is_used_in_block(const struct wl_code *code, uint32_t block, uint32_t inst)
{
	uint64_t state = 0;
	for (uint32_t i = inst + 1; code->insts[inst].defs && i < code->blocks[block].end; i++)
		if (!pass(&code->insts[inst].operands[0], &code->insts[i], &state))
			return true;
	return !code->insts[inst].defs;
}
