#include "analyzer/flow/walk.h"

void wl_start_walk(struct wl_path_walk *walk, uint32_t block, uint32_t inst)
{
	walk->count = 0;
	walk->next = 0;
	struct wl_span span = { block, walk->code->blocks[block].first, inst, WL_NONE, 0 };
	if (walk->is_forward)
		span = (struct wl_span){ block, inst + 1, walk->code->blocks[block].end, WL_NONE,
					 0 };
	*WL_APPEND(walk->arena, walk) = (struct wl_visit){ span, WL_NONE };
}

/* Visit 0 covers only a part of its block, so it never counts. */
static uint32_t latest_visit(const struct wl_path_walk *walk, uint32_t block)
{
	uint32_t visit = walk->latest_visit[block];
	return visit && visit < walk->count && walk->items[visit].span.block == block ? visit
										      : WL_NONE;
}

void wl_walk_on(struct wl_path_walk *walk, const struct wl_span *span)
{
	const struct wl_block *blocks = walk->code->blocks;
	const struct wl_block *block = &blocks[span->block];
	if (!walk->latest_visit)
		walk->latest_visit = WL_ZEROED(walk->arena, uint32_t, walk->code->block_count);

	const uint32_t *neighbours = walk->is_forward ? block->successors : block->predecessors;
	uint32_t count = walk->is_forward ? block->successor_count : block->predecessor_count;
	for (uint32_t n = 0; n < count; n++) {
		uint32_t beyond = neighbours[n];
		uint32_t latest = latest_visit(walk, beyond);
		uint32_t visit = latest;
		while (visit != WL_NONE && walk->items[visit].span.state != span->state)
			visit = walk->items[visit].earlier;
		if (visit != WL_NONE)
			continue;

		struct wl_span next = { beyond, blocks[beyond].first, blocks[beyond].end, span->via,
					span->state };
		const struct wl_block *from = walk->is_forward ? block : &blocks[beyond];
		const struct wl_block *to = walk->is_forward ? &blocks[beyond] : block;
		if (next.via == WL_NONE && from->end != to->first)
			next.via = from->end - 1;
		walk->latest_visit[beyond] = (uint32_t)walk->count;
		*WL_APPEND(walk->arena, walk) = (struct wl_visit){ next, latest };
	}
}
