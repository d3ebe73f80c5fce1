#include "analyzer/flow/callees.h"

#include <sys/param.h>

#include "analyzer/flow/callers.h"
#include "analyzer/flow/calls.h"
#include "analyzer/flow/graph.h"
#include "analyzer/isa/counters.h"

/* What is brought in whole is bounded, so that the time stays linear in the size of an object. */
enum {
	MOST_WHOLE_CALLEES = 64,
	MOST_WHOLE_BYTES = 1 << 16,
};

/* The function itself, a callee, or an excerpt of one. */
struct part {
	const struct wl_code *code;
	uint32_t first_inst, first_block;
};

struct target {
	struct wl_callee *callee;
	uint32_t first_part, end_part;
	bool is_whole;
};

struct attacher {
	struct wl_arena *arena;
	const struct wl_code *own;
	WL_LIST(struct part) parts;
	WL_LIST(struct target) targets;
	struct slot {
		const struct wl_function *function;
		uint32_t target;
	} * slots;
	size_t slot_mask;
	uint64_t whole_bytes;
	uint32_t inst_count, block_count;
};

static void add_part(struct attacher *attacher, const struct wl_code *code)
{
	*WL_APPEND(attacher->arena, &attacher->parts) =
		(struct part){ code, attacher->inst_count, attacher->block_count };
	attacher->inst_count += code->inst_count;
	attacher->block_count += code->block_count;
}

static const struct wl_code *excerpt_of(const struct attacher *attacher,
					const struct wl_function *function, uint64_t offset,
					uint64_t size)
{
	return wl_follow_excerpt(attacher->arena, attacher->own, function->name,
				 function->address + offset, MIN(size, function->size - offset));
}

static bool starts_with_drain(const struct wl_code *code)
{
	struct wl_waits waits = wl_no_waits();
	for (uint32_t i = 0; i < code->inst_count && code->insts[i].classes & WL_SALU &&
			     !(code->insts[i].classes & (WL_BRANCH | WL_JUMP));
	     i++) {
		if (!(code->insts[i].classes & WL_WAIT))
			continue;
		struct wl_waits own = wl_waits_of(code->processor, &code->insts[i]);
		wl_tighten_waits(&waits, &own);
	}
	return !waits.count[WL_LOADCNT] && !waits.count[WL_DSCNT];
}

static struct target bring_in(struct attacher *attacher, const struct wl_function *function)
{
	struct target target = { .first_part = (uint32_t)attacher->parts.count };
	const struct wl_code *start = excerpt_of(attacher, function, 0, WL_EXCERPT_BYTES);
	target.is_whole = !starts_with_drain(start) &&
			  attacher->targets.count < MOST_WHOLE_CALLEES &&
			  attacher->whole_bytes + function->size <= MOST_WHOLE_BYTES;
	if (target.is_whole) {
		attacher->whole_bytes += function->size;
		add_part(attacher, start->was_cut
					   ? excerpt_of(attacher, function, 0, function->size)
					   : start);
	} else {
		add_part(attacher, start);
		struct wl_endings endings = { 0 };
		if (start->was_cut)
			endings = wl_endings_of(attacher->arena, attacher->own->object, function);
		for (unsigned n = 0; n < endings.count; n++)
			add_part(attacher, excerpt_of(attacher, function, endings.offsets[n],
						      WL_EXCERPT_BYTES));
	}
	target.end_part = (uint32_t)attacher->parts.count;
	return target;
}

static struct slot *slot_of(const struct attacher *attacher, const struct wl_function *function)
{
	size_t n = (size_t)(function - attacher->own->object->functions) * 40503;
	while (attacher->slots[n & attacher->slot_mask].function &&
	       attacher->slots[n & attacher->slot_mask].function != function)
		n++;
	return &attacher->slots[n & attacher->slot_mask];
}

static void bring_in_callees_of(struct attacher *attacher, const struct wl_code *code)
{
	for (size_t n = 0;
	     n < code->calls_out.count && 2 * attacher->targets.count < attacher->slot_mask; n++) {
		const struct wl_function *function = code->calls_out.items[n].function;
		struct slot *slot = slot_of(attacher, function);
		if (slot->function)
			continue;
		*slot = (struct slot){ function, (uint32_t)attacher->targets.count };
		struct target target = bring_in(attacher, function);
		*WL_APPEND(attacher->arena, &attacher->targets) = target;
	}
}

static const uint32_t *moved(struct wl_arena *arena, const uint32_t *blocks, uint32_t count,
			     uint32_t by)
{
	uint32_t *copy = WL_NEW(arena, uint32_t, count);
	for (uint32_t n = 0; n < count; n++)
		copy[n] = blocks[n] + by;
	return copy;
}

static void copy_part(struct wl_arena *arena, struct wl_code *all, const struct part *part)
{
	const struct wl_code *code = part->code;
	memcpy(all->insts + part->first_inst, code->insts, code->inst_count * sizeof(*code->insts));
	all->classes |= code->classes;
	for (size_t n = 0; n < code->pools.count; n++)
		*WL_APPEND(arena, &all->pools) = code->pools.items[n];
	struct wl_callee *callees = WL_NEW(arena, struct wl_callee, code->callee_count);
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct wl_block *block = &all->blocks[part->first_block + b];
		*block = code->blocks[b];
		block->first += part->first_inst;
		block->end += part->first_inst;
		block->is_entry &= !part->first_block;
		block->successors =
			moved(arena, block->successors, block->successor_count, part->first_block);
		const struct wl_callee *own = block->callee;
		if (!own)
			continue;
		block->callee = &callees[own->index];
		*block->callee = (struct wl_callee){
			.entries = moved(arena, own->entries, own->entry_count, part->first_block),
			.entry_count = own->entry_count,
			.index = all->callee_count + own->index,
		};
	}
	all->callee_count += code->callee_count;
}

/* Its jumps out to where nothing is known are its returns. */
static struct wl_callee *make_callee(const struct attacher *attacher, struct wl_code *all,
				     const struct target *target)
{
	const struct part *parts = attacher->parts.items;
	uint32_t first = parts[target->first_part].first_block;
	const struct part *last = &parts[target->end_part - 1];
	WL_LIST(uint32_t) returns = { 0 };
	for (uint32_t b = first; b < last->first_block + last->code->block_count; b++) {
		struct wl_inst *jump = &all->insts[all->blocks[b].end - 1];
		if ((jump->classes & (WL_LEAVES | WL_CALL)) != WL_LEAVES ||
		    !(target->is_whole || wl_is_return(jump)))
			continue;
		all->blocks[b].returns = true;
		*WL_APPEND(attacher->arena, &returns) = b;
	}
	uint32_t *entry = WL_NEW(attacher->arena, uint32_t, 1);
	*entry = first;
	struct wl_callee *callee = WL_NEW(attacher->arena, struct wl_callee, 1);
	*callee =
		(struct wl_callee){ .entries = entry,
				    .entry_count = parts[target->first_part].code->block_count != 0,
				    .returns = returns.items,
				    .return_count = (uint32_t)returns.count,
				    .index = all->callee_count++ };
	return callee;
}

/* A call with several functions as targets gets a callee of its own, with the entries of all. */
static struct wl_callee *unite(struct wl_arena *arena, struct wl_code *all,
			       const struct wl_callee *a, const struct wl_callee *b)
{
	uint32_t *blocks =
		WL_NEW(arena, uint32_t,
		       a->entry_count + b->entry_count + a->return_count + b->return_count);
	struct wl_callee *both = WL_NEW(arena, struct wl_callee, 1);
	*both = (struct wl_callee){ .entries = blocks, .index = all->callee_count++ };
	const struct wl_callee *each[] = { a, b };
	for (unsigned side = 0; side < 2; side++)
		for (uint32_t n = 0; n < each[side]->entry_count; n++)
			blocks[both->entry_count++] = each[side]->entries[n];
	both->returns = blocks += both->entry_count;
	for (unsigned side = 0; side < 2; side++)
		for (uint32_t n = 0; n < each[side]->return_count; n++)
			blocks[both->return_count++] = each[side]->returns[n];
	return both;
}

static void connect_calls(const struct attacher *attacher, struct wl_code *all,
			  const struct part *part)
{
	for (size_t n = 0; n < part->code->calls_out.count; n++) {
		const struct wl_call_out *call = &part->code->calls_out.items[n];
		const struct slot *slot = slot_of(attacher, call->function);
		struct wl_inst *inst = &all->insts[part->first_inst + call->inst];
		if (!slot->function || inst->classes & WL_CONDITIONAL)
			continue;
		const struct target *target = &attacher->targets.items[slot->target];
		struct wl_block *block =
			&all->blocks[wl_block_index(all, part->first_inst + call->inst)];
		bool is_within =
			target->is_whole && (!block->callee || wl_calls_within(all, block));
		block->callee = block->callee
					? unite(attacher->arena, all, block->callee, target->callee)
					: target->callee;
		if (inst->classes & WL_CALL)
			inst->classes =
				is_within ? inst->classes & ~WL_LEAVES : inst->classes | WL_LEAVES;
	}
}

const struct wl_code *wl_attach_callees(struct wl_arena *arena, const struct wl_code *code)
{
	if (!code->calls_out.count)
		return code;
	struct attacher attacher = { .arena = arena, .own = code };
	attacher.slot_mask =
		UINT64_MAX >> __builtin_clzll(2 * (code->calls_out.count + MOST_WHOLE_CALLEES));
	attacher.slots = WL_ZEROED(arena, struct slot, attacher.slot_mask + 1);
	add_part(&attacher, code);
	bring_in_callees_of(&attacher, code);
	for (size_t n = 0; n < attacher.targets.count; n++)
		if (attacher.targets.items[n].is_whole)
			bring_in_callees_of(
				&attacher,
				attacher.parts.items[attacher.targets.items[n].first_part].code);

	struct wl_code *all = WL_NEW(arena, struct wl_code, 1);
	*all = *code;
	memset(&all->pools, 0, sizeof(all->pools));
	all->callee_count = 0;
	all->insts = WL_NEW(arena, struct wl_inst, all->inst_count = attacher.inst_count);
	all->blocks = WL_NEW(arena, struct wl_block, all->block_count = attacher.block_count);
	for (size_t n = 0; n < attacher.parts.count; n++)
		copy_part(arena, all, &attacher.parts.items[n]);
	for (size_t n = 0; n < attacher.targets.count; n++)
		attacher.targets.items[n].callee =
			make_callee(&attacher, all, &attacher.targets.items[n]);
	for (size_t n = 0; n < attacher.parts.count; n++)
		connect_calls(&attacher, all, &attacher.parts.items[n]);
	/* The convention is checked in the callee itself. Here a return is a jump like any other.
	 */
	for (uint32_t b = code->block_count; b < all->block_count; b++)
		if (all->blocks[b].returns && !all->blocks[b].callee)
			all->insts[all->blocks[b].end - 1].classes &= ~WL_LEAVES;
	wl_link_blocks(arena, all);
	return wl_link_calls(arena, all) ? all : code;
}
