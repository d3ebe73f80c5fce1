#include "analyzer/flow/walk.h"

void wl_start_walk(struct wl_back_walk *walk, uint32_t block, uint32_t inst)
{
	walk->count = 0;
	walk->next = 0;
	*WL_APPEND(walk->arena, walk) =
		(struct wl_visit){ { block, walk->code->blocks[block].first, inst, WL_NONE, 0 },
				   WL_NONE };
}

/* Visit 0 covers only a part of its block, so it never counts. */
static uint32_t latest_visit(const struct wl_back_walk *walk, uint32_t block)
{
	uint32_t visit = walk->latest_visit[block];
	return visit && visit < walk->count && walk->items[visit].span.block == block ? visit
										      : WL_NONE;
}

void wl_walk_on(struct wl_back_walk *walk, const struct wl_span *span)
{
	const struct wl_block *blocks = walk->code->blocks;
	const struct wl_block *block = &blocks[span->block];
	if (!walk->latest_visit)
		walk->latest_visit = WL_ZEROED(walk->arena, uint32_t, walk->code->block_count);

	for (uint32_t p = 0; p < block->predecessor_count; p++) {
		uint32_t before = block->predecessors[p];
		uint32_t latest = latest_visit(walk, before);
		uint32_t visit = latest;
		while (visit != WL_NONE && walk->items[visit].span.state != span->state)
			visit = walk->items[visit].earlier;
		if (visit != WL_NONE)
			continue;

		struct wl_span next = { before, blocks[before].first, blocks[before].end, span->via,
					span->state };
		if (next.via == WL_NONE && next.end != block->first)
			next.via = next.end - 1;
		walk->latest_visit[before] = (uint32_t)walk->count;
		*WL_APPEND(walk->arena, walk) = (struct wl_visit){ next, latest };
	}
}
