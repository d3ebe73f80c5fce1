#include "analyzer/flow/blocks.h"

#include "analyzer/flow/graph.h"

struct cutter {
	struct wl_arena *arena;
	struct wl_traced *traced;
	struct wl_code *code;
	size_t words;
	struct wl_numberings numbers;
};

static struct wl_numbering number_bits(const struct cutter *cutter, const uint64_t *bits)
{
	uint32_t *before_word = WL_NEW(cutter->arena, uint32_t, cutter->words);
	uint32_t total = 0;
	for (size_t w = 0; w < cutter->words; w++) {
		before_word[w] = total;
		total += (uint32_t)__builtin_popcountll(bits[w]);
	}
	return (struct wl_numbering){ bits, before_word, total };
}

static unsigned take_highest(uint64_t *bits)
{
	unsigned bit = 63 - (unsigned)__builtin_clzll(*bits);
	*bits ^= UINT64_C(1) << bit;
	return bit;
}

static uint32_t home_of(const struct cutter *cutter, const struct wl_inst *inst)
{
	return wl_number_at(&cutter->numbers.insts,
			    (uint32_t)((inst->bytes - cutter->traced->window.data) / 4));
}

/* The others move up in whole stretches, the last one first. */
static void insert_late_insts(const struct cutter *cutter)
{
	struct wl_traced *traced = cutter->traced;
	const struct wl_inst *late = traced->late.items;
	size_t count = traced->late.count;
	wl_make_room_for(cutter->arena, &traced->insts, count);
	struct wl_inst *insts = traced->insts.items;
	size_t end = traced->insts.count += count;
	uint64_t *homes = WL_ZEROED(cutter->arena, uint64_t, end / 64 + 1);
	for (size_t n = 0; n < count; n++)
		homes[home_of(cutter, &late[n]) / 64] |= UINT64_C(1)
							 << home_of(cutter, &late[n]) % 64;
	for (size_t w = end / 64, below = count; below; w--) {
		for (; homes[w]; below--) {
			size_t home = 64 * w + take_highest(&homes[w]);
			if (home + 1 != end)
				memmove(insts + home + 1, insts + home + 1 - below,
					(end - home - 1) * sizeof(*insts));
			end = home;
		}
	}
	for (size_t n = 0; n < count; n++)
		insts[home_of(cutter, &late[n])] = late[n];
	traced->late.count = 0;
}

static void make_blocks(struct cutter *cutter)
{
	struct wl_traced *traced = cutter->traced;
	struct wl_code *code = cutter->code;
	for (size_t w = 0; w < cutter->words; w++)
		traced->leaders[w] &= traced->decoded[w];
	cutter->numbers.blocks = number_bits(cutter, traced->leaders);

	code->block_count = cutter->numbers.blocks.total;
	code->blocks = WL_NEW(cutter->arena, struct wl_block, code->block_count);
	struct wl_block *block = code->blocks + code->block_count;
	uint32_t end = code->inst_count;
	for (size_t w = cutter->words; w--;) {
		for (uint64_t bits = traced->leaders[w]; bits; end = block->first) {
			uint32_t place = (uint32_t)(64 * w + take_highest(&bits));
			*--block = (struct wl_block){
				.first = wl_number_at(&cutter->numbers.insts, place), .end = end
			};
		}
	}
	for (size_t n = 0; n < traced->entries.count; n++)
		if (wl_has_place(traced->leaders, traced->entries.items[n]))
			code->blocks[wl_block_at(&cutter->numbers, traced->entries.items[n])]
				.is_entry = true;
}

/* A backward branch can split a run that was decoded as one. */
static bool runs_into_next(const struct wl_code *code, uint32_t block)
{
	const struct wl_inst *last = &code->insts[code->blocks[block].end - 1];
	return block + 1 < code->block_count && !(last->classes & (WL_BRANCH | WL_JUMP | WL_END)) &&
	       last->bytes + last->size == last[1].bytes;
}

/* The targets of block b's edges of one kind lie in `targets` from starts[b] to starts[b + 1]. */
static uint32_t *sort_edges(const struct cutter *cutter, enum wl_edge_kind kind, uint32_t **targets)
{
	const struct wl_traced *traced = cutter->traced;
	uint32_t block_count = cutter->code->block_count;
	uint32_t *starts = WL_ZEROED(cutter->arena, uint32_t, block_count + 2);
	struct wl_traced_edge *edges =
		WL_NEW(cutter->arena, struct wl_traced_edge, traced->edges.count);
	size_t count = 0;
	for (size_t n = 0; n < traced->edges.count; n++) {
		struct wl_traced_edge edge = traced->edges.items[n];
		if (edge.kind != kind || !wl_has_place(traced->leaders, edge.to))
			continue;
		edges[count].from = wl_block_at(&cutter->numbers, edge.from);
		edges[count].to = wl_number_at(&cutter->numbers.blocks, edge.to);
		starts[edges[count++].from + 2]++;
	}
	for (uint32_t b = 0; b < block_count; b++)
		starts[b + 2] += starts[b + 1];
	*targets = WL_NEW(cutter->arena, uint32_t, count);
	for (size_t n = 0; n < count; n++)
		(*targets)[starts[edges[n].from + 1]++] = edges[n].to;
	return starts;
}

static void connect_blocks(const struct cutter *cutter)
{
	struct wl_code *code = cutter->code;
	uint32_t *targets = NULL;
	const uint32_t *starts = sort_edges(cutter, WL_FLOWS_TO, &targets);
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct wl_block *block = &code->blocks[b];
		block->successors = targets + starts[b];
		block->successor_count = starts[b + 1] - starts[b];
		if (block->successor_count || !runs_into_next(code, b))
			continue;
		uint32_t *next = WL_NEW(cutter->arena, uint32_t, 1);
		*next = b + 1;
		block->successors = next;
		block->successor_count = 1;
	}
}

/* A call shares the callee of the last one whose first target was the same, if all the rest are. */
static void connect_calls(const struct cutter *cutter)
{
	struct wl_code *code = cutter->code;
	const struct wl_traced *traced = cutter->traced;
	for (size_t n = 0; n < traced->edges.count; n++)
		if (traced->edges.items[n].kind == WL_RETURNS)
			code->blocks[wl_block_at(&cutter->numbers, traced->edges.items[n].from)]
				.returns = true;
	uint32_t *targets = NULL;
	const uint32_t *starts = sort_edges(cutter, WL_CALLS, &targets);
	struct wl_callee **latest = WL_ZEROED(cutter->arena, struct wl_callee *, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++) {
		const uint32_t *entries = targets + starts[b];
		uint32_t count = starts[b + 1] - starts[b];
		if (!count)
			continue;
		struct wl_callee **callee = &latest[entries[0]];
		if (!*callee || (*callee)->entry_count != count ||
		    memcmp((*callee)->entries, entries, count * sizeof(*entries)) != 0) {
			*callee = WL_NEW(cutter->arena, struct wl_callee, 1);
			**callee = (struct wl_callee){ .entries = entries,
						       .entry_count = count,
						       .index = code->callee_count++ };
		}
		code->blocks[b].callee = *callee;
	}
}

struct wl_numberings wl_cut_blocks(struct wl_arena *arena, struct wl_traced *traced,
				   struct wl_code *code)
{
	struct cutter cutter = { .arena = arena,
				 .traced = traced,
				 .code = code,
				 .words = traced->window.size / 4 / 64 + 1 };
	cutter.numbers.insts = number_bits(&cutter, traced->decoded);
	if (traced->late.count)
		insert_late_insts(&cutter);
	code->insts = traced->insts.items;
	code->inst_count = code->own_inst_count = (uint32_t)traced->insts.count;
	code->callee_count = 0;
	make_blocks(&cutter);
	connect_blocks(&cutter);
	if (code->classes & WL_CALL)
		connect_calls(&cutter);
	wl_link_blocks(arena, code);
	return cutter.numbers;
}
