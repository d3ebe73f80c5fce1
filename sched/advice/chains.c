#include "sched/advice/chains.h"

enum {
	SEARCHED_INSTRUCTIONS = 512,
	SEARCHED_BLOCKS = 32,
};

static bool reads(const struct wl_inst *inst, unsigned reg)
{
	WL_FOR_USES(operand, inst)
		if (wl_overlaps(operand, reg, 1))
			return true;
	return inst->classes & (WL_LEAVES | WL_INDEXED | WL_MOVREL | WL_UNKNOWN);
}

static bool writes(const struct wl_inst *inst, unsigned reg)
{
	WL_FOR_DEFS(operand, inst)
		if (wl_overlaps(operand, reg, 1))
			return true;
	return false;
}

uint32_t wl_definition(const struct wl_code *code, const struct wl_block *block, uint32_t inst,
		       unsigned reg)
{
	uint32_t first =
		inst - block->first > WL_CHAIN_REACH ? inst - WL_CHAIN_REACH : block->first;
	while (inst-- > first)
		if (writes(&code->insts[inst], reg))
			return inst;
	return WL_NONE;
}

struct search {
	const struct wl_code *code;
	unsigned reg;
	unsigned budget; /* instructions */
	uint32_t blocks[SEARCHED_BLOCKS];
	unsigned block_count;
};

static bool enqueue(struct search *search, uint32_t block)
{
	for (unsigned i = 0; i < search->block_count; i++)
		if (search->blocks[i] == block)
			return true;
	if (search->block_count == SEARCHED_BLOCKS)
		return false;
	search->blocks[search->block_count++] = block;
	return true;
}

/* False if the block reads the register from `from` on. If it survives, queues the successors. */
static bool passes_block(struct search *search, const struct wl_block *block, uint32_t from)
{
	for (uint32_t inst = from; inst < block->end; inst++) {
		if (!search->budget-- || reads(&search->code->insts[inst], search->reg))
			return false;
		if (writes(&search->code->insts[inst], search->reg))
			return true;
	}
	for (uint32_t i = 0; i < block->successor_count; i++)
		if (!enqueue(search, block->successors[i]))
			return false;
	return true;
}

bool wl_is_only_user(const struct wl_code *code, const struct wl_block *block, uint32_t definition,
		     uint32_t user, unsigned reg)
{
	for (uint32_t inst = definition + 1; inst < user; inst++)
		if (reads(&code->insts[inst], reg))
			return false;
	if (writes(&code->insts[user], reg))
		return true;

	struct search search = { .code = code, .reg = reg, .budget = SEARCHED_INSTRUCTIONS };
	if (!passes_block(&search, block, user + 1))
		return false;
	for (unsigned i = 0; i < search.block_count; i++) {
		const struct wl_block *next = &code->blocks[search.blocks[i]];
		if (!passes_block(&search, next, next->first))
			return false;
	}
	return true;
}
