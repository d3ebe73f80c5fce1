#include "analyzer/flow/inlining.h"

#include "analyzer/flow/calls.h"
#include "analyzer/flow/graph.h"

/* These keep the result linear in the size of the function. */
enum {
	MOST_GROWTH = 4,
	SPARE_INSTS = 1 << 14,
	DEEPEST = 8,
};

struct inliner {
	struct wl_arena *arena;
	const struct wl_code *code;
	WL_LIST(struct wl_block) blocks;
	WL_LIST(uint8_t) depths; /* for each of those */
	WL_LIST(uint32_t) originals;
	uint32_t *copy_of; /* for each original block: its latest copy */
	WL_LIST(uint32_t) body;
};

/* The number of the block's copy in the body that is being made. */
static uint32_t add_to_body(struct inliner *inliner, uint32_t block)
{
	if (inliner->copy_of[block] < inliner->blocks.count) {
		inliner->copy_of[block] = (uint32_t)(inliner->blocks.count + inliner->body.count);
		*WL_APPEND(inliner->arena, &inliner->body) = block;
	}
	return inliner->copy_of[block];
}

static void find_body(struct inliner *inliner, const struct wl_callee *callee)
{
	inliner->body.count = 0;
	for (uint32_t n = 0; n < callee->entry_count; n++)
		add_to_body(inliner, callee->entries[n]);
	for (size_t n = 0; n < inliner->body.count; n++) {
		const struct wl_block *block = &inliner->code->blocks[inliner->body.items[n]];
		for (uint32_t s = 0; s < block->successor_count; s++)
			add_to_body(inliner, block->successors[s]);
	}
}

/* With room for one more. */
static uint32_t *copies_of(const struct inliner *inliner, const uint32_t *blocks, uint32_t count)
{
	uint32_t *copies = WL_NEW(inliner->arena, uint32_t, count + 1);
	for (uint32_t n = 0; n < count; n++)
		copies[n] = inliner->copy_of[blocks[n]];
	return copies;
}

static void add_copy(struct inliner *inliner, const struct wl_block *block, uint32_t return_site)
{
	uint32_t *successors = copies_of(inliner, block->successors, block->successor_count);
	successors[block->successor_count] = return_site;
	uint32_t first = (uint32_t)inliner->originals.count;
	for (uint32_t i = block->first; i < block->end; i++)
		*WL_APPEND(inliner->arena, &inliner->originals) = i;
	*WL_APPEND(inliner->arena, &inliner->blocks) = (struct wl_block){
		.first = first,
		.end = (uint32_t)inliner->originals.count,
		.successors = successors,
		.successor_count =
			block->successor_count + (block->returns && return_site != WL_NONE),
		.callee = block->callee,
	};
}

static void inline_call(struct inliner *inliner, size_t index)
{
	struct wl_block call = inliner->blocks.items[index];
	uint8_t depth = inliner->depths.items[index] + 1;
	find_body(inliner, call.callee);
	for (size_t n = 0; n < inliner->body.count; n++) {
		add_copy(inliner, &inliner->code->blocks[inliner->body.items[n]],
			 wl_return_site(&call));
		*WL_APPEND(inliner->arena, &inliner->depths) = depth;
	}
	call.successors = copies_of(inliner, call.callee->entries, call.callee->entry_count);
	call.successor_count = call.callee->entry_count;
	call.callee = NULL;
	inliner->blocks.items[index] = call;
}

static const struct wl_code *make_code(const struct inliner *inliner)
{
	struct wl_code *code = WL_NEW(inliner->arena, struct wl_code, 1);
	*code = *inliner->code;
	code->paths = NULL;
	code->inst_count = (uint32_t)inliner->originals.count;
	code->insts = WL_NEW(inliner->arena, struct wl_inst, code->inst_count);
	for (uint32_t i = 0; i < code->inst_count; i++)
		code->insts[i] = inliner->code->insts[inliner->originals.items[i]];
	code->blocks = inliner->blocks.items;
	code->block_count = (uint32_t)inliner->blocks.count;
	for (struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++) {
		struct wl_inst *last = &code->insts[block->end - 1];
		if (!block->callee && (last->classes & (WL_CALL | WL_LEAVES)) == WL_CALL)
			last->classes = (last->classes & ~WL_CALL) | WL_JUMP;
	}
	wl_link_blocks(inliner->arena, code);
	return code;
}

static bool is_wanted(const struct wl_code *code, const struct wl_block *block, uint32_t last,
		      uint64_t classes, uint32_t awaited)
{
	return block->callee && !(code->insts[last].classes & WL_LEAVES) &&
	       (block->callee->classes & classes || block->callee->awaited & awaited);
}

struct wl_inlined wl_inline_calls(struct wl_arena *arena, const struct wl_code *code,
				  uint64_t classes, uint32_t awaited)
{
	struct wl_inlined inlined = { 0 };
	bool wants_any = false;
	for (uint32_t b = 0; code->callee_count && b < code->block_count; b++)
		wants_any |= is_wanted(code, &code->blocks[b], code->blocks[b].end - 1, classes,
				       awaited);
	if (!wants_any)
		return inlined;

	struct inliner inliner = { .arena = arena,
				   .code = code,
				   .copy_of = WL_ZEROED(arena, uint32_t, code->block_count) };
	for (uint32_t i = 0; i < code->inst_count; i++)
		*WL_APPEND(arena, &inliner.originals) = i;
	for (uint32_t b = 0; b < code->block_count; b++) {
		*WL_APPEND(arena, &inliner.blocks) = code->blocks[b];
		*WL_APPEND(arena, &inliner.depths) = 0;
	}
	size_t most_insts = (size_t)code->inst_count * MOST_GROWTH + SPARE_INSTS;
	for (size_t b = 0; b < inliner.blocks.count; b++) {
		const struct wl_block *block = &inliner.blocks.items[b];
		if ((b < code->block_count && block->rank < code->main_rank) ||
		    !is_wanted(code, block, inliner.originals.items[block->end - 1], classes,
			       awaited))
			continue;
		if (inliner.depths.items[b] == DEEPEST || inliner.originals.count > most_insts)
			inlined.calls_left++;
		else
			inline_call(&inliner, b);
	}
	inlined.code = make_code(&inliner);
	inlined.originals = inliner.originals.items;
	return inlined;
}
