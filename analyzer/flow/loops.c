/*
 * An edge that does not rise in rank closes a loop. Headers are taken from the highest rank
 * down, so inner loops come first, and each finished loop collapses into its header. Every edge
 * is then followed once, however deep the nest (Tarjan, "Testing flow graph reducibility").
 */
#include "analyzer/flow/loops.h"

struct finder {
	struct wl_arena *arena;
	const struct wl_code *code;
	uint32_t *collapsed_into; /* union-find over blocks */
	uint32_t *enclosing;	  /* the header of the loop that took the block in, or WL_NONE */
	uint32_t *last_rank;	  /* the highest rank among a block's descendants in the search */
	WL_LIST(uint32_t) stack;
};

static uint32_t representative(struct finder *finder, uint32_t block)
{
	uint32_t *into = finder->collapsed_into;
	while (into[block] != block) {
		into[block] = into[into[block]];
		block = into[block];
	}
	return block;
}

/*
 * In reverse postorder, the descendants of a block follow it without a gap, a child at a time.
 */
static void find_descendants(struct finder *finder)
{
	const struct wl_code *code = finder->code;
	for (uint32_t rank = code->block_count; rank--;) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		uint32_t last = rank;
		for (bool grew = true; grew;) {
			grew = false;
			for (uint32_t s = 0; s < block->successor_count; s++) {
				uint32_t successor = block->successors[s];
				if (code->blocks[successor].rank == last + 1) {
					last = finder->last_rank[successor];
					grew = true;
				}
			}
		}
		finder->last_rank[code->order[rank]] = last;
	}
}

static void take_in_predecessors(struct finder *finder, uint32_t header, uint32_t member)
{
	const struct wl_block *blocks = finder->code->blocks;
	for (uint32_t p = 0; p < blocks[member].predecessor_count; p++) {
		uint32_t block = representative(finder, blocks[member].predecessors[p]);
		/* Anything else enters the loop from outside, at its header or at its side. */
		if (blocks[block].rank <= blocks[header].rank ||
		    blocks[block].rank > finder->last_rank[header])
			continue;
		finder->collapsed_into[block] = header;
		finder->enclosing[block] = header;
		*WL_APPEND(finder->arena, &finder->stack) = block;
	}
}

static bool is_header(const struct wl_code *code, const struct wl_block *block)
{
	for (uint32_t p = 0; p < block->predecessor_count; p++)
		if (code->blocks[block->predecessors[p]].rank >= block->rank)
			return true;
	return false;
}

static const uint32_t *find_enclosing_headers(struct wl_arena *arena, const struct wl_code *code)
{
	struct finder finder = {
		.arena = arena,
		.code = code,
		.collapsed_into = WL_NEW(arena, uint32_t, code->block_count),
		.enclosing = WL_NEW(arena, uint32_t, code->block_count),
		.last_rank = WL_NEW(arena, uint32_t, code->block_count),
	};
	for (uint32_t b = 0; b < code->block_count; b++) {
		finder.collapsed_into[b] = b;
		finder.enclosing[b] = WL_NONE;
	}
	find_descendants(&finder);
	for (uint32_t rank = code->block_count; rank--;) {
		uint32_t header = code->order[rank];
		take_in_predecessors(&finder, header, header);
		while (finder.stack.count)
			take_in_predecessors(&finder, header,
					     finder.stack.items[--finder.stack.count]);
	}
	return finder.enclosing;
}

struct wl_loops wl_find_loops(struct wl_arena *arena, const struct wl_code *code)
{
	uint32_t *innermost = WL_NEW(arena, uint32_t, code->block_count);
	uint32_t count = 0;
	for (uint32_t b = 0; b < code->block_count; b++)
		innermost[b] = is_header(code, &code->blocks[b]) ? count++ : WL_NONE;
	if (!count)
		return (struct wl_loops){ .innermost = innermost };

	const uint32_t *enclosing = find_enclosing_headers(arena, code);
	struct wl_loop *loops = WL_NEW(arena, struct wl_loop, count);
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		uint32_t b = code->order[rank];
		uint32_t outer = enclosing[b] == WL_NONE ? WL_NONE : innermost[enclosing[b]];
		if (innermost[b] == WL_NONE)
			innermost[b] = outer;
		else
			loops[innermost[b]] =
				(struct wl_loop){ b, outer,
						  outer == WL_NONE ? 1 : loops[outer].depth + 1 };
	}
	return (struct wl_loops){ loops, count, innermost };
}
