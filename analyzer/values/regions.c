/*
 * Each copy of EXEC gets one of a few numbers. A dataflow tells for each scalar register which of
 * those copies it is, and which have all of its lanes.
 */
#include "analyzer/values/regions.h"

#include <string.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"

/* Of a register: the copies that contain it, then IS_ZERO, then the copy that it is. */
enum {
	COPIES = 15,
	ANY_COPY = (1 << COPIES) - 1,
	IS_ZERO = 1 << COPIES,
	WITHIN_ALL = ANY_COPY | IS_ZERO,
	IS_COPY_SHIFT = 16,
	NO_NUMBER = COPIES + 1,
};

struct masks {
	uint32_t of[WL_SGPR_END];
};

struct finder {
	const struct wl_code *code;
	bool *is_restore;
	uint8_t *numbers; /* for each instruction: 1 + that of the copy it makes; 0 until it has run
			   */
	struct masks now;
};

/* Of a whole mask. */
static uint32_t mask_in(const struct finder *finder, unsigned reg)
{
	if (reg + wl_mask_words(finder->code) > WL_SGPR_END)
		return 0;
	return finder->now.of[reg] & finder->now.of[reg + wl_mask_words(finder->code) - 1];
}

static uint32_t within(const struct finder *finder, const struct wl_inst *inst, enum wl_role role)
{
	const struct wl_operand *source = wl_operand(inst, role);
	uint64_t value = 0;
	if (source)
		return mask_in(finder, source->reg) & WITHIN_ALL;
	return wl_constant(inst, role, &value) && !value ? WITHIN_ALL : 0;
}

static void set_mask(struct finder *finder, unsigned reg, uint32_t mask)
{
	unsigned last = reg + wl_mask_words(finder->code) - 1;
	if (last < WL_SGPR_END)
		finder->now.of[reg] = finder->now.of[last] = mask;
}

/* One that stands for no copy around EXEC that a register still holds. */
static unsigned free_number(const struct finder *finder)
{
	uint32_t held = 0;
	for (unsigned reg = 0; reg < WL_SGPR_END; reg++)
		held |= finder->now.of[reg];
	return (unsigned)__builtin_ctz(
		~(held >> IS_COPY_SHIFT & mask_in(finder, WL_EXEC) & ANY_COPY));
}

/* Gives what is known of the copy of EXEC that instruction `index` makes. */
static uint32_t copy_exec(struct finder *finder, uint32_t index)
{
	if (!finder->numbers[index])
		finder->numbers[index] = (uint8_t)(1 + free_number(finder));
	uint32_t bit = finder->numbers[index] == NO_NUMBER ? 0 : 1U << (finder->numbers[index] - 1);
	for (unsigned reg = 0; reg < WL_SGPR_END; reg++) {
		uint32_t *mask = &finder->now.of[reg];
		*mask &= ~(bit << IS_COPY_SHIFT | (*mask & IS_ZERO ? 0 : bit));
	}
	set_mask(finder, WL_EXEC, mask_in(finder, WL_EXEC) | bit);
	return mask_in(finder, WL_EXEC) | bit << IS_COPY_SHIFT;
}

static void find_restore(struct finder *finder, uint32_t index)
{
	const struct wl_inst *inst = &finder->code->insts[index];
	const struct wl_operand *uses = inst->operands + inst->defs;
	unsigned reg = uses[uses[0].reg == WL_EXEC].reg;
	uint32_t mask = mask_in(finder, reg);
	finder->is_restore[index] = mask >> IS_COPY_SHIFT & mask_in(finder, WL_EXEC);
	if (finder->is_restore[index])
		set_mask(finder, reg, mask & WITHIN_ALL);
}

/* What is known of the main result and of EXEC, where they are masks. */
struct outcome {
	uint32_t result, exec;
};

#define EITHER_WIDTH(op) WL_OP_##op##_B32 : case WL_OP_##op##_B64

static struct outcome outcome_of(struct finder *finder, uint32_t index)
{
	const struct wl_inst *inst = &finder->code->insts[index];
	uint32_t exec = mask_in(finder, WL_EXEC) & WITHIN_ALL;
	if (inst->classes & WL_COMPARE && inst->classes & WL_VALU)
		return (struct outcome){ exec, exec };
	if (!(inst->classes & WL_SALU) || inst->operands[0].count != wl_mask_words(finder->code))
		return (struct outcome){ 0, 0 };
	uint32_t result = 0;
	switch (inst->op) {
	case EITHER_WIDTH(S_MOV):
		result = inst->uses && inst->operands[inst->defs].reg == WL_EXEC
				 ? copy_exec(finder, index)
				 : within(finder, inst, WL_SRC0);
		break;
	case EITHER_WIDTH(S_AND):
		result = within(finder, inst, WL_SRC0) | within(finder, inst, WL_SRC1);
		break;
	case EITHER_WIDTH(S_ANDN2):
		result = within(finder, inst, WL_SRC0);
		break;
	case EITHER_WIDTH(S_OR):
	case EITHER_WIDTH(S_XOR):
	case EITHER_WIDTH(S_CSELECT):
		if (wl_widens_exec(finder->code, inst))
			find_restore(finder, index);
		result = within(finder, inst, WL_SRC0) & within(finder, inst, WL_SRC1);
		break;
	case EITHER_WIDTH(S_AND_SAVEEXEC):
		result = copy_exec(finder, index);
		return (struct outcome){ result, result & WITHIN_ALL };
	case EITHER_WIDTH(S_OR_SAVEEXEC):
	case EITHER_WIDTH(S_XOR_SAVEEXEC):
		return (struct outcome){ exec, exec & within(finder, inst, WL_SRC0) };
	case EITHER_WIDTH(S_ANDN2_SAVEEXEC):
		return (struct outcome){ exec, within(finder, inst, WL_SRC0) };
	default:
		break;
	}
	return (struct outcome){ result, result & WITHIN_ALL };
}

static void pass(struct finder *finder, uint32_t index)
{
	const struct wl_inst *inst = &finder->code->insts[index];
	struct outcome outcome = outcome_of(finder, index);
	WL_FOR_DEFS(def, inst) {
		if (def->count == wl_mask_words(finder->code) && !(def->flags & WL_PARTIAL) &&
		    (def->reg == WL_EXEC || def == inst->operands))
			set_mask(finder, def->reg,
				 def->reg == WL_EXEC ? outcome.exec : outcome.result);
		else
			for (unsigned reg = def->reg;
			     reg < def->reg + def->count && reg < WL_SGPR_END; reg++)
				finder->now.of[reg] = 0;
	}
}

static void pass_block(struct finder *finder, const struct wl_block *block)
{
	const uint64_t changing_any = WL_LEAVES | WL_CALL | WL_MOVREL | WL_UNKNOWN;
	for (uint32_t i = block->first; i < block->end; i++) {
		uint64_t classes = finder->code->insts[i].classes;
		if (classes & changing_any)
			memset(&finder->now, 0, sizeof(finder->now));
		else if (classes & WL_WRITES_SGPR)
			pass(finder, i);
	}
}

/* Says whether it lost anything. */
static bool keep_common(struct masks *restrict masks, const struct masks *restrict others)
{
	uint32_t lost = 0;
	for (unsigned reg = 0; reg < WL_SGPR_END; reg++) {
		lost |= masks->of[reg] & ~others->of[reg];
		masks->of[reg] &= others->of[reg];
	}
	return lost;
}

const bool *wl_find_restores(struct wl_arena *arena, const struct wl_code *code)
{
	struct finder finder = { .code = code,
				 .is_restore = WL_ZEROED(arena, bool, code->inst_count),
				 .numbers = WL_ZEROED(arena, uint8_t, code->inst_count) };
	struct masks **entering = WL_ZEROED(arena, struct masks *, code->block_count);
	struct wl_worklist work = wl_worklist(arena, code);
	for (uint32_t index = 0; (index = wl_next_block(&work)) != WL_NONE;) {
		const struct wl_block *block = &code->blocks[index];
		if (!entering[index] || block->is_entry || block->is_called)
			entering[index] = WL_ZEROED(arena, struct masks, 1);
		finder.now = *entering[index];
		pass_block(&finder, block);
		for (uint32_t edge = 0; edge < block->successor_count; edge++) {
			struct masks **next = &entering[block->successors[edge]];
			if (!*next)
				*(*next = WL_NEW(arena, struct masks, 1)) = finder.now;
			else if (keep_common(*next, &finder.now))
				wl_revisit(&work, block->successors[edge]);
		}
	}
	return finder.is_restore;
}
