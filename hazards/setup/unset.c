#include "hazards/setup/unset.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/hwreg.h"
#include "analyzer/isa/operands.h"
#include "analyzer/load/launch.h"
#include "hazards/setup/launch.h"

uint32_t wl_lane_of(const struct wl_inst *inst)
{
	uint64_t lane = 0;
	return wl_constant(inst, WL_SRC1, &lane) ? lane & 63 : WL_NONE;
}

/* Compilers start a lane mask from whatever is there, and merge the active lanes into it. */
static bool merges_lanes(const struct wl_inst *inst)
{
	return (inst->op == WL_OP_S_ANDN2_B32 || inst->op == WL_OP_S_ANDN2_B64 ||
		inst->op == WL_OP_S_OR_B32 || inst->op == WL_OP_S_OR_B64) &&
	       wl_reads(inst, WL_EXEC, 1);
}

static void find_unset_registers(struct wl_setup *setup, struct wl_registers *filled_by_lane)
{
	for (size_t n = 0; n < setup->survey.entry_reads.count; n++) {
		const struct wl_entry_read *read = &setup->survey.entry_reads.items[n];
		const struct wl_inst *inst = &setup->code->insts[read->inst];
		for (uint64_t left = read->unwritten; left; left &= left - 1) {
			unsigned reg = read->operand.reg + (unsigned)__builtin_ctzll(left);
			if (wl_is_set_at_launch(setup, reg) || merges_lanes(inst))
				continue;
			if (read->operand.role != WL_OLD)
				wl_add_origin(setup, WL_UNSET_REGISTER, read->inst, reg, 0);
			else if (inst->op == WL_OP_V_WRITELANE_B32)
				wl_include(filled_by_lane, reg);
		}
	}
}

static void find_unset_lanes(struct wl_setup *setup, const struct wl_registers *filled_by_lane)
{
	const struct wl_inst_indexes *moves = &setup->survey.lane_moves;
	unsigned count = moves->count ? wl_extent(filled_by_lane, WL_VGPR0, WL_AGPR0) : 0;
	uint64_t *filled = WL_ZEROED(setup->arena, uint64_t, count);
	for (size_t n = 0; count && n < moves->count; n++) {
		const struct wl_inst *inst = &setup->code->insts[moves->items[n]];
		bool writes = inst->op == WL_OP_V_WRITELANE_B32;
		const struct wl_operand *vector = wl_operand(inst, writes ? WL_DST : WL_SRC0);
		if (!vector || !wl_holds(filled_by_lane, vector->reg))
			continue;
		uint32_t lane = wl_lane_of(inst);
		uint64_t *lanes = &filled[vector->reg - WL_VGPR0];
		if (writes)
			*lanes |= lane == WL_NONE ? UINT64_MAX : UINT64_C(1) << lane;
		else if (lane != WL_NONE && inst->defs && !(*lanes >> lane & 1))
			wl_add_origin(setup, WL_UNSET_LANE, moves->items[n], inst->operands[0].reg,
				      lane);
	}
}

/* A bit for each word of scratch memory that may be stored to anywhere. Null if all may be. */
static const uint64_t *stored_words(const struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	uint32_t size = setup->kernel->scratch_bytes;
	if (code->classes & (WL_FLAT | WL_CALL) || size > 1 << 18 ||
	    setup->resolver.steps_left <= 0)
		return NULL;
	uint64_t *stored = WL_ZEROED(setup->arena, uint64_t, size / 256 + 1);
	for (size_t n = 0; n < setup->scratch.count; n++) {
		const struct wl_scratch_access *access = &setup->scratch.items[n];
		if (code->insts[access->inst].classes & WL_LOAD)
			continue;
		if (!wl_is_one_place(access))
			return NULL;
		for (uint32_t word = access->first / 4;
		     4 * word < access->first + access->bytes && 4 * word < size; word++)
			stored[word / 64] |= UINT64_C(1) << word % 64;
	}
	return stored;
}

static void find_unset_scratch(struct wl_setup *setup)
{
	const uint64_t *stored = stored_words(setup);
	for (size_t n = 0; stored && n < setup->scratch.count; n++) {
		const struct wl_scratch_access *access = &setup->scratch.items[n];
		const struct wl_inst *inst = &setup->code->insts[access->inst];
		if (!(inst->classes & WL_LOAD) || !inst->defs || !wl_is_one_place(access) ||
		    access->first + access->bytes > setup->kernel->scratch_bytes)
			continue;
		for (unsigned i = 0, word = access->first / 4; i < inst->operands[0].count;
		     i++, word++)
			if (!(stored[word / 64] >> word % 64 & 1))
				wl_add_origin(setup, WL_UNSET_SCRATCH, access->inst,
					      inst->operands[0].reg + i, 4 * word);
	}
}

/* Before gfx942 and gfx11, the kernel itself must tell scratch instructions where its memory is. */
static void check_flat_scratch(struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	if (!(code->classes & WL_SCRATCH) ||
	    !wl_is(code->processor, (WL_GFX9 & ~WL_GFX942_UP) | WL_GFX10) ||
	    (wl_is(code->processor, WL_GFX9) && wl_holds(&setup->survey.written, WL_FLAT_SCRATCH)))
		return;
	uint32_t use = WL_NONE;
	for (uint32_t i = code->own_inst_count; i--;) {
		const struct wl_inst *inst = &code->insts[i];
		if (wl_is_setreg(inst) && wl_hwreg_of(inst).id == WL_HWREG_FLAT_SCR_LO)
			return;
		use = inst->classes & WL_SCRATCH ? i : use;
	}
	if (use == WL_NONE)
		return;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_UNSET_VALUE, use, WL_NONE);
	hazard->message = "flat_scratch is never set, and is the base of a scratch access";
	hazard->label = "adds its address to flat_scratch";
	hazard->help = "set `.amdhsa_user_sgpr_flat_scratch_init 1`, and start the kernel by "
		       "adding the wave's scratch offset to that pair, into flat_scratch";
}

void wl_find_unset_reads(struct wl_setup *setup)
{
	if (setup->code->blind_jump != WL_NONE)
		return;
	struct wl_registers filled_by_lane = { 0 };
	find_unset_registers(setup, &filled_by_lane);
	find_unset_lanes(setup, &filled_by_lane);
	if (setup->scratch.count) {
		find_unset_scratch(setup);
		check_flat_scratch(setup);
	}
}

/* Whether some path to `inst` writes `reg`; or with a `lane`, that lane of it. */
static bool may_be_set(const struct wl_setup *setup, uint32_t inst, unsigned reg, uint32_t lane)
{
	const struct wl_code *code = setup->code;
	struct wl_path_walk walk = { .arena = setup->arena, .code = code };
	wl_start_walk(&walk, wl_block_index(code, inst), inst);
	for (struct wl_span span; wl_next_span(&walk, &span); wl_walk_on(&walk, &span))
		for (const struct wl_inst *other = code->insts + span.first;
		     other != code->insts + span.end; other++) {
			bool is_other_lane = other->op == WL_OP_V_WRITELANE_B32 &&
					     lane != WL_NONE && wl_lane_of(other) != WL_NONE &&
					     wl_lane_of(other) != lane;
			if (other->classes & WL_HIDES_OPERANDS ||
			    (wl_writes(other, reg, 1) && !is_other_lane))
				return true;
		}
	return false;
}

/*
 * Whether the origin is in a loop, and no branch in that can go round it on the first trip. While a
 * software pipeline fills, it may well put VGPRs into LDS that nothing goes on to read.
 */
static bool matters_on_first_trip(const struct wl_code *code, const struct wl_origin *origin,
				  uint32_t sink)
{
	uint32_t own = wl_block_of(code, origin->inst)->rank;
	uint32_t rank = code->main_rank;
	uint32_t end = 0;
	for (; rank <= own && (end = wl_end_of_loops(code, rank)) <= own;)
		rank = end > rank ? end : rank + 1;
	if (rank > own || (origin->reg >= WL_VGPR0 && code->insts[sink].classes & WL_DS &&
			   wl_block_of(code, sink)->rank < end))
		return false;
	for (; rank < own; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		if (block->successor_count > 1)
			return false;
	}
	return true;
}

bool wl_confirm_origin(struct wl_setup *setup, const struct wl_origin *origin, uint32_t sink)
{
	const struct wl_code *code = setup->code;
	if (origin->kind == WL_UNSET_REGISTER)
		return !may_be_set(setup, origin->inst, origin->reg, WL_NONE) ||
		       matters_on_first_trip(code, origin, sink);
	/* Where paths bring different values, that of the call's path may be undefined and unused.
	 */
	if (origin->kind == WL_CLOBBERED_REGISTER)
		return wl_has_one_writer(&setup->resolver, origin->inst, origin->reg);
	if (origin->kind == WL_UNSET_LANE)
		return !may_be_set(setup, origin->inst,
				   wl_operand(&code->insts[origin->inst], WL_SRC0)->reg,
				   origin->detail);
	/* An id that is not enabled reads as 0, which is right where the workgroup is flat. */
	return origin->kind != WL_DISABLED_ID ||
	       wl_launch_stated(code->object, code->function).size[origin->detail] != 1;
}
