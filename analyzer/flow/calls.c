#include "analyzer/flow/calls.h"

#include "analyzer/flow/graph.h"
#include "analyzer/isa/counters.h"
#include "analyzer/isa/operands.h"

/* Callees may share code, and each of many calls may have many targets. Tensile needs 2. */
enum {
	STEPS_PER_INST = 64,
	SPARE_STEPS = 1 << 20
};

struct node {
	struct wl_callee *callee;
	WL_LIST(uint32_t) outer; /* the callees that call it */
};

struct linker {
	struct wl_arena *arena;
	struct wl_code *code;
	struct node *nodes;
	uint32_t *visitor; /* for each block: 1 + the last callee that has reached it */
	WL_LIST(uint32_t) stack;
	int64_t steps_left;
};

static void take_in(struct linker *linker, struct wl_callee *callee, const struct wl_block *block)
{
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct wl_inst *inst = &linker->code->insts[i];
		callee->classes |= inst->classes;
		if (inst->classes & WL_MAY_WAIT) {
			struct wl_waits waits = wl_waits_of(linker->code->processor, inst);
			callee->awaited |= wl_counters_in(&waits);
		}
		WL_FOR_DEFS(def, inst)
			wl_put_operand(&callee->written, *def, true);
		WL_FOR_OPERANDS(operand, inst)
			wl_put_operand(&callee->named, *operand, true);
	}
	linker->steps_left -= block->end - block->first;
	if (block->callee)
		*WL_APPEND(linker->arena, &linker->nodes[block->callee->index].outer) =
			callee->index;
}

static void reach(struct linker *linker, const struct wl_callee *callee, const uint32_t *blocks,
		  uint32_t count)
{
	for (uint32_t n = 0; n < count; n++) {
		if (linker->visitor[blocks[n]] == callee->index + 1)
			continue;
		linker->visitor[blocks[n]] = callee->index + 1;
		*WL_APPEND(linker->arena, &linker->stack) = blocks[n];
	}
}

static void summarise(struct linker *linker, struct wl_callee *callee)
{
	WL_LIST(uint32_t) returns = { 0 };
	/* Where only the start and the end of a callee are in the graph, its returns are given. */
	reach(linker, callee, callee->returns, callee->return_count);
	reach(linker, callee, callee->entries, callee->entry_count);
	while (linker->stack.count && linker->steps_left >= 0) {
		uint32_t index = linker->stack.items[--linker->stack.count];
		const struct wl_block *block = &linker->code->blocks[index];
		take_in(linker, callee, block);
		if (block->returns)
			*WL_APPEND(linker->arena, &returns) = index;
		reach(linker, callee, block->successors, block->successor_count);
	}
	callee->returns = returns.items;
	callee->return_count = (uint32_t)returns.count;
}

static void add_inner_to_outer(struct linker *linker)
{
	for (uint32_t n = 0; n < linker->code->callee_count; n++)
		*WL_APPEND(linker->arena, &linker->stack) = n;
	while (linker->stack.count && linker->steps_left >= 0) {
		const struct node *inner =
			&linker->nodes[linker->stack.items[--linker->stack.count]];
		for (size_t n = 0; n < inner->outer.count; n++, linker->steps_left--) {
			struct wl_callee *outer = linker->nodes[inner->outer.items[n]].callee;
			bool grew = inner->callee->classes & ~outer->classes ||
				    inner->callee->awaited & ~outer->awaited;
			outer->awaited |= inner->callee->awaited;
			outer->classes |= inner->callee->classes;
			grew |= wl_include_all(&outer->written, &inner->callee->written);
			grew |= wl_include_all(&outer->named, &inner->callee->named);
			if (grew)
				*WL_APPEND(linker->arena, &linker->stack) = outer->index;
		}
	}
}

/* With `pool` null, the edges are only counted. */
static void add_onward(struct wl_block *from, const uint32_t *to, uint32_t count, uint32_t *pool)
{
	for (uint32_t n = 0; pool && n < count; n++)
		pool[from->onward - pool + from->onward_count + n] = to[n];
	from->onward_count += count;
}

static void add_all_onward(struct wl_code *code, uint32_t *pool)
{
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct wl_block *block = &code->blocks[b];
		const struct wl_callee *callee = block->callee;
		if (!wl_calls_within(code, block))
			add_onward(block, block->successors, block->successor_count, pool);
		if (!callee)
			continue;
		add_onward(block, callee->entries, callee->entry_count, pool);
		for (uint32_t r = 0; r < callee->return_count; r++)
			add_onward(&code->blocks[callee->returns[r]], block->successors,
				   block->successor_count, pool);
	}
}

static void link_onward(struct wl_arena *arena, struct wl_code *code)
{
	for (uint32_t b = 0; b < code->block_count; b++)
		code->blocks[b].onward_count = 0;
	add_all_onward(code, NULL);
	size_t edges = 0;
	for (uint32_t b = 0; b < code->block_count; b++)
		edges += code->blocks[b].onward_count;
	uint32_t *pool = WL_NEW(arena, uint32_t, edges);
	for (uint32_t b = 0, *next = pool; b < code->block_count; b++) {
		code->blocks[b].onward = next;
		next += code->blocks[b].onward_count;
		code->blocks[b].onward_count = 0;
	}
	add_all_onward(code, pool);
	wl_link_backward(arena, code);
}

bool wl_link_calls(struct wl_arena *arena, struct wl_code *code)
{
	if (!code->callee_count)
		return true;
	struct linker linker = {
		.arena = arena,
		.code = code,
		.nodes = WL_ZEROED(arena, struct node, code->callee_count),
		.visitor = WL_ZEROED(arena, uint32_t, code->block_count),
		.steps_left = (int64_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS,
	};
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct wl_callee *callee = code->blocks[b].callee;
		if (!callee)
			continue;
		if (!linker.nodes[callee->index].callee) {
			linker.nodes[callee->index].callee = callee;
			summarise(&linker, callee);
			for (uint32_t n = 0; n < callee->entry_count; n++)
				code->blocks[callee->entries[n]].is_called = true;
		}
		linker.steps_left -= callee->entry_count + callee->return_count;
	}
	add_inner_to_outer(&linker);
	if (linker.steps_left >= 0) {
		link_onward(arena, code);
		return true;
	}
	for (uint32_t b = 0; b < code->block_count; b++)
		code->blocks[b].callee = NULL;
	code->callee_count = 0;
	return false;
}
