#include "analyzer/values/rejoining.h"

enum {
	MOST_BLOCKS = 256
};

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
	struct wl_rejoining *rejoining = WL_NEW(slice->arena, struct wl_rejoining, 1);
	*rejoining = (struct wl_rejoining){ &code->blocks[code->order[end]], written };
	return rejoining;
}
