#include "sched/advice/chains.h"

#include "analyzer/isa/operands.h"

enum {
	SEARCHED_INSTRUCTIONS = 512
};

static bool may_read(const struct wl_inst *inst, unsigned reg)
{
	return wl_reads(inst, reg, 1) ||
	       inst->classes & (WL_LEAVES | WL_INDEXED | WL_MOVREL | WL_UNKNOWN);
}

uint32_t wl_definition(const struct wl_chains *chains, uint32_t inst, unsigned reg)
{
	const struct wl_code *code = chains->walk.code;
	uint32_t first = code->blocks[chains->block].first;
	first = inst - first > WL_CHAIN_REACH ? inst - WL_CHAIN_REACH : first;
	while (inst-- > first)
		if (wl_writes(&code->insts[inst], reg, 1))
			return inst;
	return WL_NONE;
}

bool wl_is_only_user(struct wl_chains *chains, uint32_t definition, uint32_t user, unsigned reg)
{
	const struct wl_inst *insts = chains->walk.code->insts;
	unsigned budget = SEARCHED_INSTRUCTIONS;
	bool comes_from_definition = true;
	wl_start_walk(&chains->walk, chains->block, definition);
	for (struct wl_span span; wl_next_span(&chains->walk, &span);) {
		uint32_t inst = span.first;
		for (; inst < span.end; inst++) {
			bool is_user = comes_from_definition && inst == user;
			if (!budget-- || (!is_user && may_read(&insts[inst], reg)))
				return false;
			if (wl_writes(&insts[inst], reg, 1))
				break;
		}
		comes_from_definition = false;
		if (inst == span.end)
			wl_walk_on(&chains->walk, &span);
	}
	return true;
}
