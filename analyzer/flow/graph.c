#include "analyzer/flow/graph.h"

void wl_link_backward(struct wl_arena *arena, struct wl_code *code)
{
	struct wl_block *blocks = code->blocks;
	size_t edges = 0;
	for (uint32_t b = 0; b < code->block_count; b++)
		blocks[b].backward_count = 0;
	for (uint32_t b = 0; b < code->block_count; b++) {
		edges += blocks[b].onward_count;
		for (uint32_t s = 0; s < blocks[b].onward_count; s++)
			blocks[blocks[b].onward[s]].backward_count++;
	}

	uint32_t *pool = WL_NEW(arena, uint32_t, edges);
	uint32_t *next = pool;
	for (uint32_t b = 0; b < code->block_count; b++) {
		blocks[b].backward = next;
		next += blocks[b].backward_count;
		blocks[b].backward_count = 0;
	}
	for (uint32_t b = 0; b < code->block_count; b++) {
		for (uint32_t s = 0; s < blocks[b].onward_count; s++) {
			struct wl_block *to = &blocks[blocks[b].onward[s]];
			pool[to->backward - pool + to->backward_count++] = b;
		}
	}
}

static void link_predecessors(struct wl_arena *arena, struct wl_code *code)
{
	for (struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++) {
		block->onward = block->successors;
		block->onward_count = block->successor_count;
	}
	wl_link_backward(arena, code);
	for (struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++) {
		block->predecessors = block->backward;
		block->predecessor_count = block->backward_count;
	}
}

enum {
	UNSEEN = WL_NONE,
	ON_PATH = WL_NONE - 1
};

struct descent {
	uint32_t block, visited;
};

/*
 * Later successors are visited first and so rank last. That tends to put a loop's body before
 * its exits, and a dataflow then settles the loop before it goes on.
 */
static uint32_t next_successor(const struct wl_block *block, uint32_t visited)
{
	uint32_t last = block->successor_count - 1;
	bool ascending = block->successors[0] <= block->successors[last];
	return block->successors[ascending ? last - visited : visited];
}

/* Ranks what `root` reaches, downward from `unranked`, and returns how many ranks are left. */
static uint32_t rank_from(struct wl_code *code, uint32_t root, uint32_t unranked,
			  struct descent *path)
{
	struct wl_block *blocks = code->blocks;
	size_t depth = 0;
	path[depth++] = (struct descent){ root, 0 };
	blocks[root].rank = ON_PATH;
	while (depth) {
		struct descent *top = &path[depth - 1];
		struct wl_block *block = &blocks[top->block];
		if (top->visited == block->successor_count) {
			block->rank = --unranked;
			depth--;
			continue;
		}
		uint32_t next = next_successor(block, top->visited++);
		if (blocks[next].rank == ON_PATH) {
			code->has_cycle = true;
		} else if (blocks[next].rank == UNSEEN) {
			blocks[next].rank = ON_PATH;
			path[depth++] = (struct descent){ next, 0 };
		}
	}
	return unranked;
}

void wl_link_blocks(struct wl_arena *arena, struct wl_code *code)
{
	link_predecessors(arena, code);

	struct wl_block *blocks = code->blocks;
	struct descent *path = WL_NEW(arena, struct descent, code->block_count);
	uint32_t unranked = code->block_count;
	code->has_cycle = false;
	for (uint32_t b = 0; b < code->block_count; b++)
		blocks[b].rank = UNSEEN;
	for (uint32_t b = 0; b < code->block_count && unranked; b++)
		if (blocks[b].is_entry && blocks[b].rank == UNSEEN)
			unranked = rank_from(code, b, unranked, path);
	code->main_rank = unranked;
	for (uint32_t b = 0; b < code->block_count && unranked; b++)
		if (blocks[b].rank == UNSEEN)
			unranked = rank_from(code, b, unranked, path);

	uint32_t *order = WL_NEW(arena, uint32_t, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++)
		order[blocks[b].rank] = b;
	code->order = order;
}

uint32_t wl_inst_at(const struct wl_code *code, uint64_t address)
{
	uint32_t low = 0;
	uint32_t high = code->own_inst_count;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (wl_address(code, &code->insts[middle]) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* With no branch on the comparisons, which cannot be predicted. */
const struct wl_block *wl_block_of(const struct wl_code *code, uint32_t inst)
{
	if (inst >= code->inst_count)
		return NULL;
	const struct wl_block *block = code->blocks;
	for (uint32_t count = code->block_count; count > 1; count -= count / 2)
		block += block[count / 2].first <= inst ? count / 2 : 0;
	return block;
}

bool wl_names_register(const struct wl_code *code, unsigned reg, unsigned count)
{
	/* On whole words, and with no early exit, so that the compiler can use vectors. */
	unsigned found = 0;
	for (size_t p = 0; p < code->pools.count; p++) {
		for (size_t n = 0; n < code->pools.items[p].count; n++) {
			uint32_t bits = 0;
			memcpy(&bits, &code->pools.items[p].operands[n], sizeof(bits));
			found |= bits - (reg << WL_REG_SHIFT) < count << WL_REG_SHIFT;
		}
	}
	return found;
}

uint32_t wl_end_of_loops(const struct wl_code *code, uint32_t first)
{
	uint32_t end = first;
	for (uint32_t rank = first; code->has_cycle && (rank == first || rank < end); rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		for (uint32_t p = 0; p < block->predecessor_count; p++) {
			uint32_t from = code->blocks[block->predecessors[p]].rank;
			end = from >= rank && from >= end ? from + 1 : end;
		}
	}
	return end;
}

struct wl_worklist wl_worklist(struct wl_arena *arena, const struct wl_code *code)
{
	size_t words = code->block_count / 64 + 1;
	uint64_t *pending = WL_NEW(arena, uint64_t, words);
	memset(pending, 0xff, words * sizeof(*pending));
	pending[words - 1] = (UINT64_C(1) << code->block_count % 64) - 1;
	return (struct wl_worklist){ .code = code, .pending = pending };
}

/* `cursor` is the lowest word of `pending` that may have a bit set. */
uint32_t wl_next_block(struct wl_worklist *work)
{
	for (; work->cursor <= work->code->block_count / 64; work->cursor++) {
		uint64_t *word = &work->pending[work->cursor];
		if (*word) {
			uint32_t rank = work->cursor * 64 + (uint32_t)__builtin_ctzll(*word);
			*word &= *word - 1;
			return work->code->order[rank];
		}
	}
	return WL_NONE;
}

void wl_revisit(struct wl_worklist *work, uint32_t block)
{
	uint32_t rank = work->code->blocks[block].rank;
	work->pending[rank / 64] |= UINT64_C(1) << rank % 64;
	if (rank / 64 < work->cursor)
		work->cursor = rank / 64;
}
