/*
 * Liveness that counts only the uses which feed a demand. Each register's liveness is independent
 * of the others', so only what is new is carried backwards, and it skips a block that does not
 * write it. Address registers are seldom written, so most instructions are looked at only once.
 */
#include "analyzer/values/slice.h"

#include "analyzer/flow/jumps.h"
#include <string.h>

#include "analyzer/isa/operands.h"

struct wl_sliced_block {
	struct wl_registers written;
	struct wl_registers live_in, live_out, primary;
	struct wl_registers fresh; /* the part of live_out that has yet to be carried back */
	bool has_fresh, is_queued;
};

/* The backward walk through one block. */
struct walk {
	struct wl_sliced_block *block;
	struct wl_registers sought; /* written somewhere in the block */
	unsigned sought_count, vector_count;
	struct wl_registers at_start;
};

static void add_member(struct wl_slice *slice, uint32_t inst)
{
	slice->members[inst / 64] |= UINT64_C(1) << inst % 64;
}

static void find_writes(struct wl_slice *slice, uint32_t index)
{
	const struct wl_block *block = &slice->code->blocks[index];
	if (index && block[-1].first == block->first) {
		slice->blocks[index].written = slice->blocks[index - 1].written;
		return;
	}
	for (uint32_t i = block->first; i < block->end; i++)
		WL_FOR_DEFS(def, &slice->code->insts[i])
			wl_put_operand(&slice->blocks[index].written, *def, true);
}

struct wl_slice *wl_slice_new(struct wl_arena *arena, const struct wl_code *code,
			      bool (*follows)(const struct wl_inst *inst))
{
	struct wl_slice *slice = WL_NEW(arena, struct wl_slice, 1);
	*slice = (struct wl_slice){
		.arena = arena,
		.code = code,
		.follows = follows,
		.blocks = WL_ZEROED(arena, struct wl_sliced_block, code->block_count),
		.members = WL_ZEROED(arena, uint64_t, code->inst_count / 64 + 1),
		.stack = WL_NEW(arena, uint32_t, code->block_count),
	};
	for (uint32_t block = 0; block < code->block_count; block++)
		find_writes(slice, block);
	for (uint32_t i = 0; code->classes & WL_CLOBBERS && i < code->inst_count; i++)
		if (code->insts[i].classes & WL_CLOBBERS)
			add_member(slice, i);
	return slice;
}

static unsigned end_of_run(unsigned reg, unsigned count)
{
	return reg + count < WL_REGISTER_END ? reg + count : WL_REGISTER_END;
}

static void seek(struct wl_slice *slice, struct walk *walk, unsigned first, unsigned count)
{
	unsigned end = end_of_run(first, count);
	if (end > 64 * slice->words)
		slice->words = (end + 63) / 64;
	for (unsigned reg = first; reg < end; reg++) {
		if (!wl_holds(&walk->block->written, reg)) {
			wl_include(&walk->at_start, reg);
		} else if (!wl_holds(&walk->sought, reg)) {
			wl_include(&walk->sought, reg);
			walk->sought_count++;
			walk->vector_count += reg >= WL_VGPR0;
		}
	}
}

/* The last instruction in [first, end) that may write a sought register, or WL_NONE. */
static uint32_t last_writer(const struct wl_inst *insts, const struct walk *walk, uint32_t first,
			    uint32_t end)
{
	bool seeks_plain_scalars = !walk->vector_count && !walk->sought.words[WL_SCC / 64];
	uint64_t classes = seeks_plain_scalars ? WL_WRITES_SGPR : UINT64_MAX;
	for (const struct wl_inst *inst = insts + end; inst != insts + first;) {
		if (!((--inst)->classes & classes))
			continue;
		WL_FOR_DEFS(operand, inst)
			if (wl_holds_operand(&walk->sought, *operand))
				return (uint32_t)(inst - insts);
	}
	return WL_NONE;
}

static void step_back(struct wl_slice *slice, struct walk *walk, uint32_t index)
{
	const struct wl_inst *inst = &slice->code->insts[index];
	unsigned before = walk->sought_count;
	WL_FOR_DEFS(operand, inst) {
		if (!wl_holds_operand(&walk->sought, *operand))
			continue;
		for (unsigned reg = operand->reg; reg < end_of_run(operand->reg, operand->count);
		     reg++) {
			walk->sought_count -= wl_holds(&walk->sought, reg);
			walk->vector_count -= reg >= WL_VGPR0 && wl_holds(&walk->sought, reg);
			wl_exclude(&walk->sought, reg);
		}
	}
	if (walk->sought_count == before)
		return;

	add_member(slice, index);
	if (!slice->follows(inst))
		return;
	WL_FOR_USES(operand, inst)
		seek(slice, walk, operand->reg, operand->count);
	if (inst->classes & (WL_VALU | WL_READS_EXEC))
		seek(slice, walk, WL_EXEC, wl_mask_words(slice->code));
}

static void walk_back(struct wl_slice *slice, struct walk *walk, uint32_t from, uint32_t to)
{
	while (walk->sought_count &&
	       (from = last_writer(slice->code->insts, walk, to, from)) != WL_NONE)
		step_back(slice, walk, from);
}

static void pass_to_predecessors(struct wl_slice *slice, uint32_t index, const struct walk *walk)
{
	struct wl_registers news;
	uint64_t any = 0;
	unsigned words = slice->words;
	for (unsigned i = 0; i < words; i++) {
		uint64_t *live = &walk->block->live_in.words[i];
		news.words[i] = (walk->at_start.words[i] | walk->sought.words[i]) & ~*live;
		*live |= news.words[i];
		any |= news.words[i];
	}
	const struct wl_block *block = &slice->code->blocks[index];
	for (uint32_t p = 0; any && p < block->predecessor_count; p++) {
		struct wl_sliced_block *before = &slice->blocks[block->predecessors[p]];
		uint64_t grew = 0;
		for (unsigned i = 0; i < words; i++) {
			uint64_t added = news.words[i] & ~before->live_out.words[i];
			before->live_out.words[i] |= added;
			before->fresh.words[i] |= added;
			grew |= added;
		}
		before->has_fresh |= grew != 0;
		if (grew && !before->is_queued) {
			before->is_queued = true;
			slice->stack[slice->stack_size++] = block->predecessors[p];
		}
	}
}

/* Carries back what is newly wanted after the block, and `demands`, which lie inside it. */
static void slice_block(struct wl_slice *slice, uint32_t index, const struct wl_demand *demands,
			size_t count)
{
	const struct wl_block *block = &slice->code->blocks[index];
	struct walk walk = { .block = &slice->blocks[index] };
	walk.block->has_fresh = false;
	for (unsigned i = 0; i < slice->words; i++) {
		uint64_t fresh = walk.block->fresh.words[i];
		if (!fresh)
			continue;
		walk.block->fresh.words[i] = 0;
		walk.sought.words[i] = fresh & walk.block->written.words[i];
		walk.at_start.words[i] = fresh & ~walk.block->written.words[i];
		unsigned added = (unsigned)__builtin_popcountll(walk.sought.words[i]);
		walk.sought_count += added;
		walk.vector_count += i >= WL_VGPR0 / 64 ? added : 0;
	}
	uint32_t at = block->end;
	while (count--) {
		if (walk.sought_count && at != demands[count].inst)
			walk_back(slice, &walk, at, demands[count].inst);
		at = demands[count].inst;
		seek(slice, &walk, demands[count].reg, demands[count].count);
	}
	walk_back(slice, &walk, at, block->first);
	pass_to_predecessors(slice, index, &walk);
}

static void finish_round(struct wl_slice *slice)
{
	while (slice->stack_size) {
		uint32_t block = slice->stack[--slice->stack_size];
		slice->blocks[block].is_queued = false;
		if (slice->blocks[block].has_fresh)
			slice_block(slice, block, NULL, 0);
	}
	if (slice->rounds++ == 0)
		for (uint32_t block = 0; block < slice->code->block_count; block++)
			slice->blocks[block].primary = slice->blocks[block].live_in;
}

size_t wl_count_below(const void *items, size_t count, size_t size, uint32_t inst)
{
	/* Halving without a branch, as none could be predicted. */
	size_t low = 0;
	while (count) {
		size_t half = count / 2;
		bool is_below =
			*(const uint32_t *)((const char *)items + (low + half) * size) < inst;
		low += (count - half) & -(size_t)is_below;
		count = half;
	}
	return low;
}

void wl_slice_demand(struct wl_slice *slice, const struct wl_demand *demands, size_t count)
{
	const struct wl_code *code = slice->code;
	for (uint32_t rank = code->block_count; count && rank--;) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		size_t first = wl_count_below(demands, count, sizeof(*demands), block->first);
		size_t end = wl_count_below(demands, count, sizeof(*demands), block->end);
		if (end != first || slice->blocks[code->order[rank]].has_fresh)
			slice_block(slice, code->order[rank], demands + first, end - first);
	}
	finish_round(slice);
}

unsigned wl_tested_register(const struct wl_code *code, const struct wl_block *block)
{
	if (block->successor_count != 2)
		return 0;
	switch (code->insts[block->end - 1].op) {
	case WL_OP_S_CBRANCH_SCC0:
	case WL_OP_S_CBRANCH_SCC1:
		return WL_SCC;
	case WL_OP_S_CBRANCH_VCCZ:
	case WL_OP_S_CBRANCH_VCCNZ:
		return WL_VCC;
	case WL_OP_S_CBRANCH_EXECZ:
	case WL_OP_S_CBRANCH_EXECNZ:
		return WL_EXEC;
	default:
		return 0;
	}
}

const struct wl_operand *wl_choosing_register(const struct wl_code *code,
					      const struct wl_block *block)
{
	return block->successor_count > 1 && !block->callee
		       ? wl_jump_register(&code->insts[block->end - 1])
		       : NULL;
}

void wl_slice_demand_branches(struct wl_slice *slice)
{
	const struct wl_code *code = slice->code;
	for (uint32_t rank = code->block_count; rank--;) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		unsigned reg = wl_tested_register(code, block);
		struct wl_demand demand = {
			.inst = block->end - 1,
			.reg = (uint16_t)reg,
			.count = (uint16_t)(reg == WL_SCC ? 1 : wl_mask_words(code)),
		};
		const struct wl_operand *chooser = wl_choosing_register(code, block);
		if (chooser)
			demand = (struct wl_demand){ .inst = demand.inst,
						     .reg = chooser->reg,
						     .count = 1 };
		if (reg || chooser || slice->blocks[code->order[rank]].has_fresh)
			slice_block(slice, code->order[rank], &demand, reg || chooser);
	}
	finish_round(slice);
}

uint32_t wl_close_slice(struct wl_slice *slice)
{
	uint32_t words = slice->code->inst_count / 64 + 1;
	slice->live = WL_ZEROED(slice->arena, struct wl_live_list, slice->code->block_count);
	slice->members_before = WL_NEW(slice->arena, uint32_t, words);
	uint32_t count = 0;
	for (uint32_t word = 0; word < words; word++) {
		slice->members_before[word] = count;
		count += (uint32_t)__builtin_popcountll(slice->members[word]);
	}
	return count;
}

const struct wl_registers *wl_live_set(const struct wl_slice *slice, uint32_t block)
{
	return &slice->blocks[block].live_in;
}

const struct wl_registers *wl_written_set(const struct wl_slice *slice, uint32_t block)
{
	return &slice->blocks[block].written;
}

void wl_list_live_registers(struct wl_slice *slice, uint32_t block)
{
	const struct wl_sliced_block *sliced = &slice->blocks[block];
	struct wl_live_register found[WL_REGISTER_END];
	size_t count = 0;
	for (unsigned i = 0; i < slice->words; i++)
		for (uint64_t bits = sliced->live_in.words[i]; bits; bits &= bits - 1) {
			unsigned bit = (unsigned)__builtin_ctzll(bits);
			found[count++] =
				(struct wl_live_register){ (uint16_t)(i * 64 + bit),
							   sliced->primary.words[i] >> bit & 1 };
		}
	struct wl_live_register *items = WL_NEW(slice->arena, struct wl_live_register, count);
	memcpy(items, found, count * sizeof(*items));
	slice->live[block] = (struct wl_live_list){ items, count };
}
