#include "analyzer/values/variation.h"

#include "analyzer/isa/operands.h"
#include "analyzer/values/forecast.h"

enum {
	MOST_BLOCKS = 256
};

unsigned wl_track_variation(const struct wl_slice *slice, const struct wl_block *block,
			    struct wl_registers *varying)
{
	unsigned count = 0;
	for (uint32_t i = block->first; (i = wl_next_in_slice(slice, i, block->end)) < block->end;
	     i++, count++) {
		const struct wl_inst *inst = &slice->code->insts[i];
		bool varies =
			!(slice->needs[i] & WL_IS_FOLLOWED) || slice->advice[i] & WL_TAKES_DATA;
		/* Compilers mask a uniform condition with EXEC before they branch on it. */
		WL_FOR_USES(use, inst)
			varies |= use->reg != WL_EXEC && wl_holds_operand(varying, *use);
		WL_FOR_DEFS(def, inst)
			wl_put_operand(varying, *def, varies);
	}
	return count;
}

bool wl_may_poll_lds(const struct wl_code *code, const struct wl_block *block)
{
	uint64_t classes = 0;
	if (&code->blocks[block->successors[1]] != block)
		return false;
	for (uint32_t i = block->first; i < block->end; i++)
		classes |= code->insts[i].classes;
	return classes & WL_DS && !(classes & WL_STORE);
}

const struct wl_rejoining *wl_find_rejoining(const struct wl_slice *slice,
					     const struct wl_block *branch)
{
	const struct wl_code *code = slice->code;
	struct wl_registers written = { 0 };
	uint32_t end = branch->rank + 1;
	for (uint32_t rank = branch->rank; rank < end; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		if (!block->successor_count || block->callee || rank - branch->rank > MOST_BLOCKS)
			return NULL;
		for (uint32_t edge = 0; edge < block->successor_count; edge++) {
			uint32_t next = code->blocks[block->successors[edge]].rank;
			if (next <= branch->rank)
				return NULL;
			end = next > end ? next : end;
		}
		if (block != branch)
			wl_include_all(&written, wl_written_set(slice, code->order[rank]));
	}
	uint32_t lead = wl_lead_of(slice, code->order[end]);
	if (lead == WL_NOTHING_AHEAD)
		return NULL;
	struct wl_rejoining *rejoining = WL_NEW(slice->arena, struct wl_rejoining, 1);
	*rejoining = (struct wl_rejoining){ &code->blocks[lead], written };
	return rejoining;
}
