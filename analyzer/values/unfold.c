#include "analyzer/values/unfold.h"

#include <string.h>

static struct wl_copy *new_copy(struct wl_unfolding *unfolding, uint32_t block)
{
	struct wl_evaluator *evaluator = &unfolding->evaluator;
	size_t count = 0;
	const struct wl_live_register *live = wl_live_registers(evaluator->slice, block, &count);
	struct wl_copy *copy = WL_NEW(unfolding->arena, struct wl_copy, 1);
	*copy = (struct wl_copy){
		.block = block,
		.index = WL_NONE,
		.successors = WL_ZEROED(unfolding->arena, struct wl_copy *,
					evaluator->code->blocks[block].successor_count),
		.cells = WL_NEW(unfolding->arena, struct wl_cell, count),
	};
	wl_get_live_cells(evaluator, live, count, copy->cells);
	unfolding->unfolder->save(evaluator->context, copy);
	unfolding->copy_count++;
	return copy;
}

static struct wl_copy *reach(struct wl_unfolding *unfolding, uint32_t block)
{
	void *context = unfolding->evaluator.context;
	struct wl_copy **link = &unfolding->copies_of_block[block];
	for (unsigned n = 1;
	     *link && !unfolding->unfolder->fits(context, *link) && n < WL_MAX_COPIES; n++)
		link = &(*link)->sibling;
	if (!*link)
		*link = new_copy(unfolding, block);
	else if (!unfolding->unfolder->merge(context, *link))
		return *link;
	(*link)->is_stale = true;
	wl_revisit(&unfolding->work, block);
	return *link;
}

void wl_flow_on(struct wl_unfolding *unfolding, struct wl_copy *from, uint32_t edge)
{
	const struct wl_block *block = &unfolding->evaluator.code->blocks[from->block];
	uint32_t lead = wl_lead_of(unfolding->evaluator.slice, block->successors[edge]);
	from->successors[edge] = lead == WL_NOTHING_AHEAD ? NULL : reach(unfolding, lead);
}

/* A copy whose state grew may have sent its edges elsewhere, and left other copies behind. */
static void mark_reachable(struct wl_unfolding *unfolding, struct wl_copy **stack)
{
	const struct wl_code *code = unfolding->evaluator.code;
	uint32_t size = 0;
	for (uint32_t block = 0; block < code->block_count; block++)
		for (struct wl_copy *copy = unfolding->copies_of_block[block]; copy;
		     copy = copy->sibling)
			if (copy->is_entry) {
				copy->index = 0;
				stack[size++] = copy;
			}
	while (size) {
		const struct wl_copy *copy = stack[--size];
		for (uint32_t edge = 0; edge < code->blocks[copy->block].successor_count; edge++) {
			struct wl_copy *next = copy->successors[edge];
			if (next && next->index == WL_NONE) {
				next->index = 0;
				stack[size++] = next;
			}
		}
	}
}

static void list_copies(struct wl_unfolding *unfolding)
{
	const struct wl_code *code = unfolding->evaluator.code;
	unfolding->copies = WL_NEW(unfolding->arena, struct wl_copy *, unfolding->copy_count);
	mark_reachable(unfolding, unfolding->copies);
	unfolding->copy_count = 0;
	for (uint32_t rank = 0; rank < code->block_count; rank++)
		for (struct wl_copy *copy = unfolding->copies_of_block[code->order[rank]]; copy;
		     copy = copy->sibling)
			if (copy->index != WL_NONE) {
				copy->index = unfolding->copy_count++;
				unfolding->copies[copy->index] = copy;
			}
}

void wl_unfold(struct wl_unfolding *unfolding, struct wl_arena *arena,
	       const struct wl_unfolder *unfolder)
{
	unfolding->arena = arena;
	unfolding->unfolder = unfolder;
	struct wl_evaluator *evaluator = &unfolding->evaluator;
	const struct wl_code *code = evaluator->code;
	unfolding->copies_of_block =
		WL_ZEROED(unfolding->arena, struct wl_copy *, code->block_count);
	unfolding->copy_count = 0;
	unfolding->work = wl_worklist(unfolding->arena, code);

	for (uint32_t block = 0; block < code->block_count; block++) {
		if (!code->blocks[block].is_entry)
			continue;
		wl_evaluator_start(evaluator, block);
		unfolding->unfolder->begin(evaluator->context, block);
		reach(unfolding, block)->is_entry = true;
	}
	for (uint32_t block; (block = wl_next_block(&unfolding->work)) != WL_NONE;)
		for (struct wl_copy *copy = unfolding->copies_of_block[block]; copy;
		     copy = copy->sibling) {
			if (!copy->is_stale)
				continue;
			copy->is_stale = false;
			memset(copy->successors, 0,
			       code->blocks[block].successor_count * sizeof(struct wl_copy *));
			wl_evaluator_enter(evaluator, block, copy->cells);
			unfolding->unfolder->visit(evaluator->context, copy);
		}
	list_copies(unfolding);
}
