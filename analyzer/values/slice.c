/*
 * Liveness that counts only the uses which feed a demand. Each register's liveness is independent
 * of the others', so only what is new is carried backwards. A block is passed over until it writes
 * a wanted register, or its edges lead to different blocks that are kept: the weak control closure
 * of Danicic et al., "A unifying theory of control dependence" (2011).
 */
#include "analyzer/values/slice.h"

#include <string.h>

#include "analyzer/flow/jumps.h"
#include "analyzer/isa/operands.h"
#include "analyzer/values/forecast.h"

enum {
	/* Past so many for each block, all are kept. Loops nested very deeply would take more. */
	PASSINGS_PER_BLOCK = 32,
};

/* The backward walk through one block. */
struct walk {
	const struct wl_registers *written;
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
	uint64_t classes = 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct wl_inst *inst = &slice->code->insts[i];
		classes |= inst->classes;
		/* Most have one result or none, which takes no branch. */
		wl_put_run(&slice->written[index], inst->defs ? inst->operands[0].reg : 0,
			   inst->defs ? inst->operands[0].count : 0, true);
		for (unsigned n = 1; n < inst->defs; n++)
			wl_put_operand(&slice->written[index], inst->operands[n], true);
	}
	slice->blocks[index].classes = classes;
	for (uint32_t i = block->first; classes & WL_CLOBBERS && i < block->end; i++)
		if (slice->code->insts[i].classes & WL_CLOBBERS)
			add_member(slice, i);
}

static void look_again(struct wl_slice *slice, uint32_t block)
{
	uint32_t rank = slice->code->blocks[block].rank;
	slice->pending[rank / 64] |= UINT64_C(1) << rank % 64;
	if (rank / 64 >= slice->pending_end)
		slice->pending_end = rank / 64 + 1;
}

/* The highest rank first. */
static uint32_t next_pending(struct wl_slice *slice)
{
	for (; slice->pending_end; slice->pending_end--) {
		uint64_t *word = &slice->pending[slice->pending_end - 1];
		if (*word) {
			unsigned bit = 63 - (unsigned)__builtin_clzll(*word);
			*word ^= UINT64_C(1) << bit;
			return slice->code->order[(slice->pending_end - 1) * 64 + bit];
		}
	}
	return WL_NONE;
}

struct wl_slice *wl_slice_new(struct wl_arena *arena, const struct wl_code *code,
			      bool (*follows)(const struct wl_inst *inst))
{
	struct wl_slice *slice = WL_NEW(arena, struct wl_slice, 1);
	*slice = (struct wl_slice){
		.arena = arena,
		.code = code,
		.follows = follows,
		.blocks = WL_NEW(arena, struct wl_sliced_block, code->block_count),
		.written = WL_ZEROED(arena, struct wl_registers, code->block_count),
		.members = WL_ZEROED(arena, uint64_t, code->inst_count / 64 + 1),
		.needs = WL_ZEROED(arena, uint8_t, code->inst_count),
		.pending = WL_ZEROED(arena, uint64_t, code->block_count / 64 + 1),
		.nothing = WL_ZEROED(arena, struct wl_kept_block, 1),
		.passings_left = (int64_t)code->block_count * PASSINGS_PER_BLOCK,
	};
	slice->nothing->version = ++slice->versions;
	for (unsigned round = 0; round < WL_LATER_ROUND; round++)
		slice->nothing->live_after[round] = &slice->nothing->live_in;
	for (uint32_t block = 0; block < code->block_count; block++) {
		slice->blocks[block] = (struct wl_sliced_block){ .ahead = slice->nothing,
								 .lead = WL_NOTHING_AHEAD };
		find_writes(slice, block);
		look_again(slice, block);
		if (code->blocks[block].is_entry)
			wl_keep_block(slice, block);
	}
	return slice;
}

static void tell_predecessors(struct wl_slice *slice, uint32_t index)
{
	const struct wl_block *block = &slice->code->blocks[index];
	for (uint32_t p = 0; p < block->predecessor_count; p++)
		look_again(slice, block->predecessors[p]);
}

void wl_keep_block(struct wl_slice *slice, uint32_t block)
{
	struct wl_sliced_block *sliced = &slice->blocks[block];
	if (sliced->lead == block)
		return;
	struct wl_kept_block *kept = WL_ZEROED(slice->arena, struct wl_kept_block, 1);
	memcpy(kept->live_after, sliced->ahead->live_after, sizeof(kept->live_after));
	sliced->ahead = kept;
	sliced->lead = block;
	sliced->version = kept->version = ++slice->versions;
	sliced->is_tentative = false;
	look_again(slice, block);
	tell_predecessors(slice, block);
}

void wl_keep_all_blocks(struct wl_slice *slice)
{
	for (uint32_t block = 0; block < slice->code->block_count; block++)
		wl_keep_block(slice, block);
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
		if (!wl_holds(walk->written, reg)) {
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
		bool found = (inst->defs != 0) & wl_holds_operand(&walk->sought, inst->operands[0]);
		for (unsigned n = 1; n < inst->defs; n++)
			found |= wl_holds_operand(&walk->sought, inst->operands[n]);
		if (found)
			return (uint32_t)(inst - insts);
	}
	return WL_NONE;
}

static bool saves_exec(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_AND_SAVEEXEC_B32 || inst->op == WL_OP_S_AND_SAVEEXEC_B64;
}

static bool reads_exec(const struct wl_slice *slice, uint32_t member)
{
	return slice->code->insts[member].classes & (WL_VALU | WL_READS_EXEC) &&
	       (slice->needs[member] & (WL_IS_FOLLOWED | WL_RESTORES_EXEC)) == WL_IS_FOLLOWED;
}

static void step_back(struct wl_slice *slice, struct walk *walk, uint32_t index)
{
	const struct wl_inst *inst = &slice->code->insts[index];
	unsigned wanted = 0; /* a bit for each result */
	for (unsigned n = 0; n < inst->defs; n++) {
		struct wl_operand def = inst->operands[n];
		for (unsigned reg = def.reg; reg < end_of_run(def.reg, def.count); reg++) {
			if (!wl_holds(&walk->sought, reg))
				continue;
			wl_exclude(&walk->sought, reg);
			walk->sought_count--;
			walk->vector_count -= reg >= WL_VGPR0;
			wanted |= 1U << n;
			slice->needs[index] |= reg == WL_SCC ? WL_NEEDS_SCC : 0;
		}
	}
	add_member(slice, index);
	unsigned advice = slice->advice ? slice->advice[index] : 0;
	if (slice->tells_uniform && !(advice & (WL_TAKES_DATA | WL_RESTORES_EXEC)) &&
	    wl_varies_by_sources(inst))
		advice = 0;
	else if (!slice->follows(inst))
		return;
	for (unsigned n = 0; n < inst->uses; n++) {
		struct wl_operand use = inst->operands[inst->defs + n];
		/* The copy of EXEC does not depend on the condition. */
		bool is_idle = advice >> n & 1 || (slice->advice && wanted == 1 &&
						   saves_exec(inst) && use.reg != WL_EXEC);
		if (n < WL_FORECAST_USES && is_idle)
			continue;
		slice->needs[index] |= (uint8_t)(n < WL_FORECAST_USES ? 1 << n : 0);
		seek(slice, walk, use.reg, use.count);
	}
	slice->needs[index] |= (uint8_t)(WL_IS_FOLLOWED | (advice & WL_RESTORES_EXEC));
	if (!slice->puts_off_exec && reads_exec(slice, index))
		seek(slice, walk, WL_EXEC, wl_mask_words(slice->code));
}

static void walk_back(struct wl_slice *slice, struct walk *walk, uint32_t from, uint32_t to)
{
	while (walk->sought_count &&
	       (from = last_writer(slice->code->insts, walk, to, from)) != WL_NONE)
		step_back(slice, walk, from);
}

/* Where the edges of a block lead. */
struct way_on {
	const struct wl_sliced_block *next; /* a successor that shows it; null if none does yet */
	bool is_tentative, parts;
};

/* What comes round an idle loop is only an echo of its exit, and may be out of date. */
static struct way_on way_on(const struct wl_slice *slice, const struct wl_block *block)
{
	const struct wl_block *blocks = slice->code->blocks;
	struct way_on way = { .is_tentative = true };
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		const struct wl_sliced_block *next = &slice->blocks[block->successors[edge]];
		uint32_t rank = blocks[block->successors[edge]].rank;
		if (!next->version)
			continue;
		bool is_tentative = rank > block->rank
					    ? next->is_tentative
					    : next->lead == WL_NOTHING_AHEAD ||
						      blocks[next->lead].rank < rank ||
						      blocks[next->lead].rank > block->rank;
		if (!way.next || (way.is_tentative && !is_tentative))
			way = (struct way_on){ next, is_tentative, false };
		else if (!is_tentative)
			way.parts |= next->lead != way.next->lead;
	}
	return way;
}

static bool changes_any(const struct wl_slice *slice, uint32_t index,
			const struct wl_kept_block *ahead)
{
	const struct wl_callee *callee = slice->code->blocks[index].callee;
	uint64_t changed = 0;
	for (unsigned i = 0; i < slice->words; i++)
		changed |= slice->written[index].words[i] & ahead->live_in.words[i];
	uint64_t classes = slice->blocks[index].classes | (callee ? callee->classes : 0);
	return changed || (classes & WL_CLOBBERS && ahead != slice->nothing) ||
	       (callee && wl_share_any(&callee->written, &ahead->live_in));
}

/* False if the block has to be kept. */
static bool pass_over(struct wl_slice *slice, uint32_t index, struct way_on way)
{
	struct wl_sliced_block *sliced = &slice->blocks[index];
	if (!way.next && slice->code->blocks[index].successor_count)
		return true;
	struct wl_kept_block *ahead = way.next ? way.next->ahead : slice->nothing;
	bool is_tentative = way.next && way.is_tentative;
	if (way.parts || --slice->passings_left < 0)
		return false;
	if (sliced->version == ahead->version && sliced->is_tentative == is_tentative)
		return true;
	if (changes_any(slice, index, ahead))
		return false;
	sliced->ahead = ahead;
	sliced->lead = way.next ? way.next->lead : WL_NOTHING_AHEAD;
	sliced->version = ahead->version;
	sliced->is_tentative = is_tentative;
	tell_predecessors(slice, index);
	return true;
}

/* False if nothing is wanted after the block that was not before. */
static bool start_walk(struct wl_slice *slice, uint32_t index, struct walk *walk)
{
	const struct wl_block *block = &slice->code->blocks[index];
	struct wl_kept_block *kept = slice->blocks[index].ahead;
	*walk = (struct walk){ .written = &slice->written[index] };
	uint64_t any = 0;
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		const struct wl_kept_block *next = slice->blocks[block->successors[edge]].ahead;
		for (unsigned i = 0; i < slice->words; i++) {
			uint64_t fresh = next->live_in.words[i] & ~kept->live_out.words[i];
			uint64_t sought = fresh & walk->written->words[i];
			any |= fresh;
			kept->live_out.words[i] |= fresh;
			walk->sought.words[i] |= sought;
			walk->at_start.words[i] |= fresh ^ sought;
			unsigned added = (unsigned)__builtin_popcountll(sought);
			walk->sought_count += added;
			walk->vector_count += i >= WL_VGPR0 / 64 ? added : 0;
		}
	}
	return any;
}

static void seek_branch(struct wl_slice *slice, struct walk *walk, const struct wl_block *block)
{
	const struct wl_operand *chooser = wl_choosing_register(slice->code, block);
	unsigned reg = chooser ? chooser->reg : wl_tested_register(slice->code, block);
	if (reg || chooser)
		seek(slice, walk, reg, chooser || reg == WL_SCC ? 1 : wl_mask_words(slice->code));
}

/* Carries back what is newly wanted after a kept block, or in it. */
static void slice_block(struct wl_slice *slice, uint32_t index, bool parts)
{
	const struct wl_block *block = &slice->code->blocks[index];
	struct wl_sliced_block *sliced = &slice->blocks[index];
	struct wl_kept_block *kept = sliced->ahead;
	struct walk walk;
	bool has_news = start_walk(slice, index, &walk) || kept->demand_count;
	kept->parts |= parts;
	if (!kept->decides && (kept->is_test_demanded || (kept->parts && slice->wants_decisions))) {
		kept->decides = has_news = true;
		seek_branch(slice, &walk, block);
	}
	if (!has_news)
		return;
	uint32_t at = block->end;
	for (; kept->demand_count; kept->demand_count--) {
		const struct wl_demand *demand = &kept->demands[kept->demand_count - 1];
		if (walk.sought_count && at != demand->inst)
			walk_back(slice, &walk, at, demand->inst);
		at = demand->inst;
		seek(slice, &walk, demand->reg, demand->count);
	}
	walk_back(slice, &walk, at, block->first);

	uint64_t grew = 0;
	for (unsigned i = 0; i < slice->words; i++) {
		uint64_t live = walk.at_start.words[i] | walk.sought.words[i];
		grew |= live & ~kept->live_in.words[i];
		kept->live_in.words[i] |= live;
	}
	if (grew) {
		sliced->version = kept->version = ++slice->versions;
		tell_predecessors(slice, index);
	}
}

/* A tentative lead can stay wrong where loops are not nested plainly. True if one did. */
static bool mend_leads(struct wl_slice *slice)
{
	for (uint32_t index = 0; slice->code->has_cycle && index < slice->code->block_count;
	     index++) {
		const struct wl_block *block = &slice->code->blocks[index];
		for (uint32_t edge = 1; edge < block->successor_count; edge++) {
			if (wl_lead_of(slice, block->successors[edge]) ==
				    wl_lead_of(slice, block->successors[0]) ||
			    (wl_lead_of(slice, index) == index &&
			     slice->blocks[index].ahead->parts))
				continue;
			wl_keep_block(slice, index);
			slice->blocks[index].ahead->parts = true;
			look_again(slice, index);
		}
	}
	slice->passings_left -= slice->code->block_count;
	return slice->pending_end;
}

static void finish_round(struct wl_slice *slice)
{
	do {
		if (slice->passings_left < 0)
			wl_keep_all_blocks(slice);
		for (uint32_t index; (index = next_pending(slice)) != WL_NONE;) {
			struct way_on way = way_on(slice, &slice->code->blocks[index]);
			if (wl_lead_of(slice, index) != index && pass_over(slice, index, way))
				continue;
			wl_keep_block(slice, index);
			slice_block(slice, index, way.parts);
		}
	} while (mend_leads(slice));
	unsigned round = slice->rounds++;
	for (uint32_t index = 0; round < WL_LATER_ROUND && index < slice->code->block_count;
	     index++) {
		struct wl_kept_block *kept = slice->blocks[index].ahead;
		if (wl_lead_of(slice, index) == index)
			kept->live_after[round] =
				memcpy(WL_NEW(slice->arena, struct wl_registers, 1), &kept->live_in,
				       sizeof(kept->live_in));
	}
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
	size_t first = 0;
	for (uint32_t index = 0; index < code->block_count; index++) {
		const struct wl_block *block = &code->blocks[index];
		while (first < count && demands[first].inst < block->first)
			first++;
		size_t end = first;
		while (end < count && demands[end].inst < block->end)
			end++;
		if (end == first)
			continue;
		wl_keep_block(slice, index);
		slice->blocks[index].ahead->demands = demands + first;
		slice->blocks[index].ahead->demand_count = end - first;
		look_again(slice, index);
	}
	finish_round(slice);
}

void wl_slice_demand_exec(struct wl_slice *slice, const struct wl_demand *demands, size_t count)
{
	uint32_t end = slice->code->inst_count;
	WL_LIST(struct wl_demand) all = { 0 };
	for (uint32_t member = 0;; member++) {
		member = wl_next_in_slice(slice, member, end);
		for (; count && demands->inst <= member; count--)
			*WL_APPEND(slice->arena, &all) = *demands++;
		if (member == end)
			break;
		if (reads_exec(slice, member))
			*WL_APPEND(slice->arena, &all) =
				(struct wl_demand){ member, WL_EXEC,
						    (uint16_t)wl_mask_words(slice->code) };
	}
	slice->puts_off_exec = false;
	wl_slice_demand(slice, all.items, all.count);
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
	for (uint32_t index = 0; index < slice->code->block_count; index++) {
		if (slice->code->blocks[index].successor_count < 2)
			continue;
		wl_keep_block(slice, index);
		slice->blocks[index].ahead->is_test_demanded = true;
		look_again(slice, index);
	}
	finish_round(slice);
}

void wl_slice_demand_decisions(struct wl_slice *slice)
{
	slice->wants_decisions = true;
	for (uint32_t index = 0; index < slice->code->block_count; index++)
		if (wl_lead_of(slice, index) == index && slice->blocks[index].ahead->parts)
			look_again(slice, index);
	finish_round(slice);
}

uint32_t wl_close_slice(struct wl_slice *slice)
{
	uint32_t words = slice->code->inst_count / 64 + 1;
	slice->members_before = WL_NEW(slice->arena, uint32_t, words);
	uint32_t count = 0;
	for (uint32_t word = 0; word < words; word++) {
		slice->members_before[word] = count;
		count += (uint32_t)__builtin_popcountll(slice->members[word]);
	}
	return count;
}

void wl_list_live_registers(struct wl_slice *slice, struct wl_kept_block *kept)
{
	size_t count = 0;
	for (unsigned i = 0; i < slice->words; i++)
		count += (size_t)__builtin_popcountll(kept->live_in.words[i]);
	struct wl_live_register *item = WL_NEW(slice->arena, struct wl_live_register, count);
	kept->live = (struct wl_live_list){ item, count };
	for (unsigned i = 0; i < slice->words; i++)
		for (uint64_t bits = kept->live_in.words[i]; bits; bits &= bits - 1) {
			unsigned reg = i * 64 + (unsigned)__builtin_ctzll(bits);
			unsigned round = WL_LATER_ROUND;
			for (unsigned n = 0; n < WL_LATER_ROUND; n++)
				round -= wl_holds(kept->live_after[n], reg);
			*item++ = (struct wl_live_register){ (uint16_t)reg, (uint8_t)round };
		}
}
