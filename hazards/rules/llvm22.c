#include "hazards/rules/llvm22.h"

#include "analyzer/flow/walk.h"
#include "analyzer/isa/decode.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/wmma_slots.h"

enum {
	LONGEST_LOOKBACK = 19
};

/* It stops one short of what gfx950's longest MFMA needs (llvm-project #222040). */
bool wl_beyond_llvm22_lookback(struct wl_arena *arena, const struct wl_code *code,
			       const struct wl_hazard *hazard)
{
	(void)arena;
	(void)code;
	return hazard->have >= LONGEST_LOOKBACK;
}

/* To the same registers under any opcode (#218363), and from an f32 MFMA to an XDL one. */
bool wl_llvm22_assumes_forwarding(struct wl_arena *arena, const struct wl_code *code,
				  const struct wl_hazard *hazard)
{
	(void)arena;
	const struct wl_inst *first = &code->insts[hazard->cause];
	const struct wl_inst *second = &code->insts[hazard->inst];
	return wl_registers_of(*wl_operand(first, WL_DST)) ==
		       wl_registers_of(*wl_operand(second, WL_SRC2)) ||
	       (!(first->classes & (WL_XDL | WL_DGEMM)) && second->classes & WL_XDL);
}

/* It exempts MFMAs as readers, and takes the DPP form of a DOT for a plain VALU. */
bool wl_llvm22_overlooks_dot(struct wl_arena *arena, const struct wl_code *code,
			     const struct wl_hazard *hazard)
{
	(void)arena;
	const unsigned valu_to_mfma = 2;
	bool is_dpp = code->insts[hazard->cause].classes & WL_DPP;
	if (code->insts[hazard->inst].classes & WL_MFMA)
		return !is_dpp || hazard->have >= valu_to_mfma;
	return is_dpp;
}

/* It sees what a VOPD pair reads, but not what it writes (#183573). */
bool wl_llvm22_overlooks_vopd_write(struct wl_arena *arena, const struct wl_code *code,
				    const struct wl_hazard *hazard)
{
	(void)arena;
	const struct wl_inst *second = &code->insts[hazard->inst];
	const struct wl_operand *result = wl_operand(&code->insts[hazard->cause], WL_DST);
	return second->classes & WL_VOPD &&
	       !(result && wl_reads(second, result->reg, result->count));
}

static bool overwrites_only_c(const struct wl_inst *wmma, const struct wl_inst *valu)
{
	WL_FOR_OPERANDS(operand, wmma) {
		bool is_read =
			operand->role == WL_DST && wl_reads(valu, operand->reg, operand->count);
		if (is_read ||
		    (operand->role != WL_SRC2 && wl_writes(valu, operand->reg, operand->count)))
			return false;
	}
	return true;
}

/* It has gfx1250's figures for gfx1251 (#203145), and omits TRANS (#186269) and C (#222932). */
bool wl_llvm22_misses_wmma_use(struct wl_arena *arena, const struct wl_code *code,
			       const struct wl_hazard *hazard)
{
	const struct wl_inst *wmma = &code->insts[hazard->cause];
	const struct wl_inst *second = &code->insts[hazard->inst];
	if (second->classes & WL_WMMA)
		return hazard->have > wl_gfx1250_slots(wmma);
	return hazard->have >= wl_gfx1250_slots(wmma) || second->classes & WL_TRANS ||
	       overwrites_only_c(wmma, second) ||
	       wl_llvm22_overlooks_vopd_write(arena, code, hazard);
}

/* A buffer store with an SGPR offset (#197267). */
bool wl_llvm22_exempts_store(struct wl_arena *arena, const struct wl_code *code,
			     const struct wl_hazard *hazard)
{
	(void)arena;
	return wl_is_buffer_with_sgpr_offset(&code->insts[hazard->cause]);
}

/* It pads after these only by taking op_sel_hi of source 0 for a result's op_sel. */
bool wl_llvm22_overlooks_mix(struct wl_arena *arena, const struct wl_code *code,
			     const struct wl_hazard *hazard)
{
	(void)arena;
	const struct wl_inst *first = &code->insts[hazard->cause];
	return wl_is_half_mix(first) && !(wl_field(first, WL_FIELD_OP_SEL_HI, 0) & 1);
}

/* It looks only at named results. The rule makes a note of just the others. */
bool wl_llvm22_overlooks_saveexec(struct wl_arena *arena, const struct wl_code *code,
				  const struct wl_hazard *hazard)
{
	(void)arena;
	(void)code;
	return hazard->severity == WL_NOTE;
}

/* It guards only the first write of a former mask. The rule warns of just the later ones. */
bool wl_llvm22_forgets_mask(struct wl_arena *arena, const struct wl_code *code,
			    const struct wl_hazard *hazard)
{
	(void)arena;
	(void)code;
	return hazard->severity == WL_WARNING;
}

/* It knows the fault only of gfx90a (#183839). */
bool wl_llvm22_trusts_shift(struct wl_arena *arena, const struct wl_code *code,
			    const struct wl_hazard *hazard)
{
	(void)arena;
	(void)hazard;
	return !wl_is(code->processor, WL_GFX90A);
}

/* It counts a global load into LDS on lgkmcnt, and so takes an earlier LDS read to be older. */
bool wl_llvm22_miscounts(struct wl_arena *arena, const struct wl_code *code,
			 const struct wl_hazard *hazard)
{
	if (!(code->classes & WL_LDS_DMA) || hazard->guard.waits.count[WL_DSCNT] == WL_NO_WAIT ||
	    !(wl_queues_of(code->processor, &code->insts[hazard->cause]) >> WL_QUEUE_LDS & 1) ||
	    hazard->guard.waits.count[WL_LOADCNT] != WL_NO_WAIT)
		return false;
	struct wl_path_walk walk = { .arena = arena, .code = code, .is_forward = true };
	wl_start_walk(&walk, wl_block_index(code, hazard->cause), hazard->cause);
	bool passed_load = false;
	for (struct wl_span span; wl_next_span(&walk, &span);) {
		unsigned age = (unsigned)span.state;
		for (uint32_t i = span.first; i < span.end && age != WL_COMPLETE; i++) {
			const struct wl_inst *inst = &code->insts[i];
			if (i == hazard->inst)
				return false;
			bool is_load =
				(inst->classes & (WL_LDS_DMA | WL_BUFFER | WL_ASYNC | WL_TENSOR)) ==
				WL_LDS_DMA;
			passed_load |= is_load;
			age = wl_age_after(code->processor, WL_QUEUE_LDS, age + is_load, inst);
		}
		span.state = age;
		if (age != WL_COMPLETE)
			wl_walk_on(&walk, &span);
	}
	return passed_load;
}
