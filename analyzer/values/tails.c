#include "analyzer/values/tails.h"

#include "analyzer/flow/loops.h"
#include "analyzer/values/slice.h"

/* Instructions to look back from a branch. A remainder by 3 takes about 30. */
enum {
	REACH = 96
};

static uint32_t depth_of(const struct wl_loops *loops, uint32_t block)
{
	return loops->innermost[block] == WL_NONE ? 0 : loops->loops[loops->innermost[block]].depth;
}

/* The instruction that sets SCC for the branch at the end of `block`, if there is one in it. */
static const struct wl_inst *comparison_of(const struct wl_code *code, const struct wl_block *block)
{
	const struct wl_inst *inst = &code->insts[block->end - 1];
	if (inst->op != WL_OP_S_CBRANCH_SCC0 && inst->op != WL_OP_S_CBRANCH_SCC1)
		return NULL;
	while (inst-- != &code->insts[block->first])
		WL_FOR_DEFS(operand, inst)
			if (operand->reg == WL_SCC)
				return inst;
	return NULL;
}

static void note_exit_test(const struct wl_code *code, const struct wl_loops *loops, uint32_t index,
			   uint32_t counts_for[WL_SGPR_END])
{
	const struct wl_block *block = &code->blocks[index];
	uint32_t depth = depth_of(loops, index);
	bool leaves = false;
	for (uint32_t edge = 0; edge < block->successor_count; edge++)
		leaves |= depth_of(loops, block->successors[edge]) < depth;
	const struct wl_inst *comparison = leaves ? comparison_of(code, block) : NULL;
	if (comparison)
		WL_FOR_USES(operand, comparison)
			if (operand->reg < WL_SGPR_END && counts_for[operand->reg] < depth)
				counts_for[operand->reg] = depth;
}

static bool computes_from_count(const struct wl_code *code, const struct wl_inst *comparison,
				const uint32_t counts_for[WL_SGPR_END], uint32_t depth)
{
	struct wl_registers sought = { 0 };
	wl_include(&sought, WL_SCC);
	unsigned count = 1;
	uint32_t last = (uint32_t)(comparison - code->insts);
	for (uint32_t back = 0; back <= last && back < REACH && count; back++) {
		const struct wl_inst *inst = comparison - back;
		unsigned before = count;
		WL_FOR_DEFS(operand, inst) {
			count -= wl_holds(&sought, operand->reg);
			wl_exclude(&sought, operand->reg);
		}
		if (count == before || !(inst->classes & (WL_SALU | WL_VALU)))
			continue;
		WL_FOR_USES(operand, inst) {
			bool is_arithmetic = inst->operands[0].reg != WL_SCC;
			if (is_arithmetic && operand->reg < WL_SGPR_END &&
			    counts_for[operand->reg] > depth)
				return true;
			count += !wl_holds(&sought, operand->reg);
			wl_include(&sought, operand->reg);
		}
	}
	return false;
}

const bool *wl_find_tail_branches(struct wl_arena *arena, const struct wl_code *code)
{
	bool *picks_tail = WL_ZEROED(arena, bool, code->inst_count);
	/* Copies of blocks can tangle an inner loop with the outer one. */
	code = code->unpruned ? code->unpruned : code;
	if (!code->has_cycle)
		return picks_tail;
	struct wl_loops loops = wl_find_loops(arena, code);
	/* For each register: the depth of the deepest loop whose exit tests it. */
	uint32_t counts_for[WL_SGPR_END] = { 0 };
	for (uint32_t block = 0; block < code->block_count; block++)
		note_exit_test(code, &loops, block, counts_for);
	uint32_t deepest = 0;
	for (unsigned reg = 0; reg < WL_SGPR_END; reg++)
		deepest = counts_for[reg] > deepest ? counts_for[reg] : deepest;
	for (uint32_t block = 0; block < code->block_count; block++) {
		if (depth_of(&loops, block) >= deepest)
			continue;
		const struct wl_inst *comparison = comparison_of(code, &code->blocks[block]);
		picks_tail[code->blocks[block].end - 1] =
			comparison &&
			computes_from_count(code, comparison, counts_for, depth_of(&loops, block));
	}
	return picks_tail;
}
