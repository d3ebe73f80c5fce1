/* Hazards ended by an event in which a scalar register is read before its write has landed. */
#include "analyzer/isa/hwreg.h"
#include "hazards/events/events.h"
#include "hazards/rules/llvm22.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"

#define VCC_BITS wl_sgpr_bits(WL_VCC, 2)
/* M0 and EXEC have interlocks of their own. */
#define TRACKED_BITS (((wl_bits)1 << WL_M0) - 1)

/* The pending sets of mask-write and sgpr-read: by the depctr field that clears them. */
enum {
	BY_SALU,
	BY_VALU,
	VCC_BY_VALU
};

static const uint8_t clearing_counter[WL_PENDING_SETS] = { WL_SA_SDST, WL_VA_SDST, WL_VA_VCC };

static void apply_depctr(const struct wl_code *code, const struct wl_inst *inst,
			 struct wl_event_state *state)
{
	if (!(inst->classes & WL_MAY_WAIT) ||
	    !(state->pending[BY_SALU] | state->pending[BY_VALU] | state->pending[VCC_BY_VALU]))
		return;
	unsigned drains = wl_drains_of(code->processor, inst);
	for (unsigned set = 0; set < WL_PENDING_SETS; set++)
		if (drains & WL_DRAIN(clearing_counter[set]))
			state->pending[set] = 0;
}

static void make_pending(const struct wl_inst *inst, wl_bits written, struct wl_event_state *state)
{
	if (inst->classes & WL_SALU) {
		state->pending[BY_SALU] |= written;
	} else {
		state->pending[BY_VALU] |= written & ~VCC_BITS;
		state->pending[VCC_BY_VALU] |= written & VCC_BITS;
	}
}

/* An SALU waits for a VALU's result by itself. */
static void sources_at_risk(const struct wl_code *code, const struct wl_inst *inst,
			    wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	/* The other side of a call or return cannot know what was written. */
	bool leaves = inst->classes & WL_LEAVES;
	pending[BY_SALU] = leaves ? WL_ALL_BITS : wl_sgprs_read(inst);
	pending[BY_VALU] = pending[VCC_BY_VALU] =
		leaves || inst->classes & WL_VALU ? pending[BY_SALU] : 0;
}

static bool choose_depctr(const struct wl_code *code, struct wl_conflict *conflict)
{
	(void)code;
	for (unsigned set = 0; set < WL_PENDING_SETS; set++)
		conflict->guard.drains |=
			conflict->pending[set] ? WL_DRAIN(clearing_counter[set]) : 0;
	return true;
}

static wl_bits masks_read(const struct wl_inst *inst)
{
	wl_bits masks = 0;
	WL_FOR_USES(use, inst)
		if (use->role == WL_LANE_MASK || use->role == WL_CARRY_IN)
			masks |= wl_sgpr_bits(use->reg, use->count);
	return masks;
}

/* Such a VALU takes the place of the last one that read a mask. */
static bool is_valu_reading_sgpr(const struct wl_inst *inst)
{
	return inst->classes & WL_VALU && wl_sgprs_read(inst) & ~wl_sgpr_bits(WL_EXEC, 2);
}

static void step_mask_write(const struct wl_code *code, const struct wl_inst *inst,
			    struct wl_event_state *state)
{
	apply_depctr(code, inst, state);
	if (!(inst->classes & (WL_SALU | WL_VALU)))
		return;
	/* A read gets the newest write, and an SALU waits for the VALU results that it reads. */
	wl_bits written = wl_sgprs_written(inst) & TRACKED_BITS;
	wl_bits landed = written | (inst->classes & WL_SALU ? wl_sgprs_read(inst) : 0);
	state->pending[BY_SALU] &= ~written;
	state->pending[BY_VALU] &= ~landed;
	state->pending[VCC_BY_VALU] &= ~landed;
	make_pending(inst, written & state->marked, state);
	if (is_valu_reading_sgpr(inst))
		state->marked = masks_read(inst);
}

/* Whether some path leads from a mask read to the cause with no write that was waited for. */
static bool is_first_write(const struct wl_code *code, const struct wl_conflict *conflict)
{
	const unsigned settling = WL_DRAIN(WL_SA_SDST) | WL_DRAIN(WL_VA_SDST) | WL_DRAIN(WL_VA_VCC);
	const wl_bits *pending = conflict->pending;
	wl_bits sgprs = pending[BY_SALU] | pending[BY_VALU] | pending[VCC_BY_VALU];
	struct wl_path_walk *walk = conflict->spare_walk;
	wl_start_walk(walk, conflict->cause_block, (uint32_t)(conflict->cause - code->insts));
	for (struct wl_span span; wl_next_span(walk, &span);) {
		bool ended = false;
		for (uint32_t i = span.end; !ended && i-- > span.first;) {
			const struct wl_inst *inst = &code->insts[i];
			if (masks_read(inst) & sgprs)
				return true;
			/* The state is whether a wait was passed. */
			ended = is_valu_reading_sgpr(inst) ||
				(span.state && wl_sgprs_written(inst) & sgprs);
			span.state |= (wl_drains_of(code->processor, inst) & settling) != 0;
		}
		if (!ended)
			wl_walk_on(walk, &span);
	}
	return false;
}

static bool assess_mask_write(const struct wl_code *code, struct wl_conflict *conflict)
{
	bool is_first = is_first_write(code, conflict);
	if (is_valu_reading_sgpr(conflict->cause)) {
		conflict->severity = WL_NOTE;
		conflict->excuse = "the writer reads an SGPR itself, which ends the hazard";
		return is_first && choose_depctr(code, conflict);
	}
	if (!is_first)
		conflict->severity = WL_WARNING;
	return choose_depctr(code, conflict);
}

static uint64_t pairs_in_word(uint64_t bits)
{
	return ((bits | bits >> 1) & UINT64_MAX / 3) * 3;
}

static wl_bits whole_pairs(wl_bits bits)
{
	return (wl_bits)pairs_in_word((uint64_t)(bits >> 64)) << 64 | pairs_in_word((uint64_t)bits);
}

static bool ends_run_of_ds_nops(const struct wl_code *code, const struct wl_inst *inst)
{
	ptrdiff_t needed = code->wave32 ? 4 : 8;
	for (ptrdiff_t back = 0; back < needed; back++)
		if (inst - code->insts < back || inst[-back].op != WL_OP_DS_NOP)
			return false;
	return true;
}

static void mark_all_in_callee(const struct wl_code *code, struct wl_event_state *state)
{
	state->marked = code->is_kernel ? 0 : TRACKED_BITS;
}

static void step_sgpr_read(const struct wl_code *code, const struct wl_inst *inst,
			   struct wl_event_state *state)
{
	if (!(inst->classes & (WL_SALU | WL_VALU))) {
		if (inst->classes & (WL_SMEM | WL_BUFFER | WL_IMAGE))
			wl_end_hazard(state);
		else if (inst->op == WL_OP_DS_NOP && ends_run_of_ds_nops(code, inst))
			state->marked = 0;
		return;
	}
	if (inst->classes & WL_WAIT) {
		apply_depctr(code, inst, state);
		return;
	}
	if (inst->classes & WL_VALU) {
		state->marked |= whole_pairs(wl_sgprs_read(inst) & TRACKED_BITS);
	} else if (state->pending[BY_VALU] | state->pending[VCC_BY_VALU]) {
		wl_bits read = wl_sgprs_read(inst) & TRACKED_BITS;
		state->pending[BY_VALU] &= read & state->marked & ~VCC_BITS ? 0 : WL_ALL_BITS;
		state->pending[VCC_BY_VALU] &= read & VCC_BITS ? 0 : WL_ALL_BITS;
	}
	if (inst->classes & WL_LEAVES)
		state->marked = TRACKED_BITS;
	if (!(inst->classes & WL_WRITES_SGPR))
		return;
	wl_bits written = wl_sgprs_written(inst) & state->marked & TRACKED_BITS;
	/* VCC has one write in flight at a time. */
	if (written & VCC_BITS) {
		state->pending[BY_SALU] &= ~VCC_BITS;
		state->pending[VCC_BY_VALU] = 0;
	}
	if (!(inst->classes & WL_LEAVES))
		make_pending(inst, written, state);
}

/* ACO lets an SALU's write expire after 10 more SALUs, or 11 before a VALU reads it. */
static bool assess_sgpr_read(const struct wl_code *code, struct wl_conflict *conflict)
{
	unsigned enough = conflict->inst->classes & WL_VALU ? 11 : 10;
	if (conflict->pending[BY_SALU] && conflict->salu_between >= enough) {
		conflict->severity = WL_NOTE;
		conflict->excuse = "the SALUs between them take that long";
	}
	return choose_depctr(code, conflict);
}

/* Each set has a bit for every SGPR write that may still pass before the new base is visible. */
enum {
	SCRATCH_BASE_SGPR = 102,
	SCRATCH_BASE_WRITES = 10
};

static bool names_scratch_base_sgprs(const struct wl_code *code)
{
	/* The widest operand that reaches them starts at s88. */
	return wl_names_register(code, 88, SCRATCH_BASE_SGPR + 2 - 88);
}

static void step_scratch_base(const struct wl_code *code, const struct wl_inst *inst,
			      struct wl_event_state *state)
{
	const unsigned both = WL_DRAIN(WL_SA_SDST) | WL_DRAIN(WL_VA_SDST);
	bool settled = (wl_drains_of(code->processor, inst) & both) == both;
	bool counts = inst->classes & (WL_SALU | WL_VALU) && inst->classes & WL_WRITES_SGPR;
	for (unsigned half = 0; half < 2; half++) {
		state->pending[half] = settled ? 0 : state->pending[half] >> counts;
		if (wl_writes(inst, SCRATCH_BASE_SGPR + half, 1))
			state->pending[half] = (1U << SCRATCH_BASE_WRITES) - 1;
	}
}

static void scratch_base_read(const struct wl_code *code, const struct wl_inst *inst,
			      wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	for (unsigned half = 0; half < 2; half++)
		if (wl_reads(inst, WL_FLAT_SCRATCH_BASE + half, 1) ||
		    (inst->op == WL_OP_S_GETREG_B32 &&
		     wl_hwreg_of(inst).id == WL_HWREG_FLAT_SCR_LO + half))
			pending[half] = WL_ALL_BITS;
}

static void step_partial_vcc(const struct wl_code *code, const struct wl_inst *inst,
			     struct wl_event_state *state)
{
	(void)code;
	wl_bits written = wl_sgprs_written(inst) & VCC_BITS;
	if (written)
		state->pending[0] = written != VCC_BITS;
}

#define SCALAR_OPERANDS (WL_READS_SGPR | WL_WRITES_SGPR)
#define ALU_READS_SGPR                                                                             \
	{                                                                                          \
		.any = WL_READS_SGPR | WL_LEAVES,                                                  \
		.none = WL_SMEM | WL_VMEM | WL_DS | WL_TENSOR | WL_LDSDIR                          \
	}

static const struct wl_event_row rows[] = {
	{
		.rule.name = "mask-write",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_forgets_mask,
		.rule.summary =
			"in wave64, an SGPR pair that was a lane mask is rewritten and read again",
		.rule.why =
			"After a VALU has taken the pair as its mask or carry, writes to it are "
			"not interlocked until another VALU reads an SGPR. LLVM waits after the "
			"write; the hazard needs the read, and an SALU may read what a VALU wrote. "
			"A second write, after the first was waited for, is a warning: ACO guards "
			"it and LLVM does not. Where the writer is itself a VALU that reads an "
			"SGPR it is a note: LLVM guards it and ACO does not.",
		.rule.sources = { LLVM_HAZARDS("fixVALUMaskWriteHazard"), LLVM_THREAD(138663),
				  ACO },
		.rule.example = { "gfx1100", "// wave64\n"
					     "v_cndmask_b32 v1, 0, v0, s[6:7]\n"
					     "s_mov_b64 s[6:7], 48\n"
					     "+s_waitcnt_depctr depctr_sa_sdst(0)\n"
					     "s_bcnt1_i32_b64 s8, s[6:7]" },
		.first = { .any = SCALAR_OPERANDS },
		.second = ALU_READS_SGPR,
		.concerns = SCALAR_OPERANDS | WL_LEAVES | WL_MAY_WAIT,
		.can_occur = wl_is_wave64,
		.step = step_mask_write,
		.needs = sources_at_risk,
		.assess = assess_mask_write,
		.pending_are_sgprs = true,
		.message = "$r is read before its write has landed, having been a lane mask",
		.cause_label = "writes it",
	},
	{
		.rule.name = "sgpr-read",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_0,
		.rule.in_llvm22 = true,
		.rule.summary = "an SGPR that a VALU has ever read is rewritten and read again "
				"with no wait",
		.rule.why = "Once a VALU has read an aligned pair, later writes to it are not "
			    "interlocked. The mark outlives waits; four ds_nop in a row (eight in "
			    "wave64) erase it. A callee starts with every pair marked, and writes "
			    "must have landed before a call or return. A scalar, buffer or image "
			    "access also ends the hazard. With 10 SALUs after an SALU's write, or "
			    "11 before a VALU reads it, this is a note: ACO lets it expire then, "
			    "and LLVM never does.",
		.rule.sources = { LLVM_SGPR_HAZARDS, ACO },
		.rule.example = { "gfx1200", "v_add_nc_u32 v1, s6, v0\n"
					     "s_mov_b32 s6, 9\n"
					     "+s_wait_alu depctr_sa_sdst(0)\n"
					     "v_add_nc_u32 v1, s6, v1" },
		.first = { .any = SCALAR_OPERANDS | WL_LEAVES, .ops = { WL_OP_DS_NOP } },
		.second = ALU_READS_SGPR,
		.concerns = SCALAR_OPERANDS | WL_LEAVES | WL_WAIT | WL_SMEM | WL_BUFFER | WL_IMAGE |
			    WL_DS,
		.enter = mark_all_in_callee,
		.step = step_sgpr_read,
		.needs = sources_at_risk,
		.assess = assess_sgpr_read,
		.pending_are_sgprs = true,
		.message = "$r is used before its write has landed, and a VALU has read it before",
		.cause_label = "writes it",
	},
	{
		.rule.name = "scratch-base",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary = "the flat scratch base is read soon after a write of s102 or s103",
		.rule.why = "The read can be forwarded the SGPR instead, until ten more SGPR "
			    "writes have passed.",
		.rule.sources = { LLVM_HAZARDS("fixScratchBaseForwardingHazard") },
		.rule.example = { "gfx1250", "s_mov_b32 s102, 1\n"
					     "+s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)\n"
					     "s_mov_b32 s6, src_flat_scratch_base_lo" },
		.first = { .all = WL_WRITES_SGPR },
		.second = { .any = WL_READS_SGPR, .ops = { WL_OP_S_GETREG_B32 } },
		.can_occur = names_scratch_base_sgprs,
		.step = step_scratch_base,
		.needs = scratch_base_read,
		.guard = { .drains = WL_DRAIN(WL_SA_SDST) | WL_DRAIN(WL_VA_SDST) },
		.message =
			"the flat scratch base is read while a write of s102 or s103 is in flight",
		.cause_label = "writes that SGPR",
	},
	{
		.rule.name = "vccz-stale",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "a branch on VCC follows a write of only half of VCC",
		.rule.why =
			"The branch tests the vccz bit, which only a write of all of VCC updates.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx900", "s_mov_b32 vcc_lo, 0\n"
					    "+s_mov_b64 vcc, vcc\n"
					    "s_cbranch_vccz 1f\n"
					    "1:" },
		.first = { .writes = WL_WRITES_HALF_OF_VCC },
		.second = { .ops = { WL_OP_S_CBRANCH_VCCZ, WL_OP_S_CBRANCH_VCCNZ } },
		.step = step_partial_vcc,
		.guard = { .text = "s_mov_b64 vcc, vcc" },
		.message = "the branch tests a vccz bit that does not reflect VCC",
		.cause_label = "writes half of VCC",
	},
};

WL_DEFINE_ROWS(wl_sgpr_event_rows, rows);
