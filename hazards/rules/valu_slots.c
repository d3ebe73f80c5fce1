/* Distances in VALU instructions, from gfx11 on, apart from WMMA. */
#include "analyzer/isa/decode.h"
#include "hazards/rules/completion.h"
#include "hazards/rules/llvm22.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

/* These wait for every earlier VALU to finish. */
static bool drains_valu(const struct wl_pair *pair)
{
	return pair->first->classes & (WL_VMEM | WL_DS | WL_EXPORT) ||
	       wl_drains_of(pair->code->processor, pair->first) & WL_DRAIN(WL_VA_VDST);
}

/* The path is the number of TRANS passed. */
static int follow_trans(const struct wl_pair *pair)
{
	unsigned passed = pair->path + ((pair->first->classes & WL_TRANS) != 0);
	return drains_valu(pair) || passed > 1 ? WL_PATH_ENDS : (int)passed;
}

/* The path is whether a TRANS was passed. It ends at the last VALU that used the register. */
static int follow_to_last_user(const struct wl_pair *pair)
{
	const struct wl_inst *inst = pair->first;
	const struct wl_operand *result = wl_operand(pair->second, WL_DST);
	bool is_user = result && inst->classes & WL_VALU &&
		       (wl_reads(inst, result->reg, 1) || wl_writes(inst, result->reg, 1));
	return is_user || drains_valu(pair) ? WL_PATH_ENDS : pair->path || inst->classes & WL_TRANS;
}

/* TRANS instructions finish out of order with the others, so a count then proves nothing. */
static unsigned until_va_vdst_covers(struct wl_pair *pair)
{
	int64_t waits_for = wl_field(pair->second, WL_FIELD_WAIT_VDST, 15);
	bool in_order = !pair->path && !(pair->first->classes & WL_TRANS);
	return waits_for <= (in_order ? pair->distance : 0) ? 0 : 15;
}

/*
 * Partial forwarding, read backward: the second's later source is written, EXEC is written, its
 * earlier source is written. The path holds which sources have met their writer, whether EXEC was
 * passed, and how many VALUs have gone by since the last such writer.
 */
enum {
	SOURCES_SEEN = 0xff,
	EXEC_SEEN = 1 << 8,
	GAP_SHIFT = 9,
	LONGEST_GAP = 2,
	LATEST_WRITER = 4
};

static unsigned vector_sources_written(const struct wl_pair *pair)
{
	unsigned written = 0;
	unsigned bit = 1;
	WL_FOR_USES(use, pair->second) {
		if (use->reg >= WL_VGPR0 && wl_writes(pair->first, use->reg, use->count))
			written |= bit;
		bit <<= 1;
	}
	return written & SOURCES_SEEN;
}

static int follow_exec_between_writers(const struct wl_pair *pair)
{
	unsigned path = pair->path;
	bool after_writer = path & SOURCES_SEEN;
	if (drains_valu(pair))
		return WL_PATH_ENDS;
	if (pair->first->classes & WL_SALU && after_writer && wl_writes(pair->first, WL_EXEC, 2))
		return path >> GAP_SHIFT > LONGEST_GAP ? WL_PATH_ENDS : (int)(path | EXEC_SEEN);
	if (!(pair->first->classes & WL_VALU))
		return (int)path;
	unsigned fresh = vector_sources_written(pair) & ~path;
	if (fresh && !(path & EXEC_SEEN) && pair->distance <= LATEST_WRITER)
		return (int)((path & SOURCES_SEEN) | fresh);
	if (!after_writer)
		return pair->distance < LATEST_WRITER ? 0 : WL_PATH_ENDS;
	return (int)((path | fresh) + (1U << GAP_SHIFT));
}

static unsigned across_exec_write(struct wl_pair *pair)
{
	bool hazard = pair->path & EXEC_SEEN && pair->path >> GAP_SHIFT <= LONGEST_GAP &&
		      vector_sources_written(pair) & ~pair->path;
	return hazard ? LATEST_WRITER + LONGEST_GAP + 2 : 0;
}

/* The two halves fetch a source through one port for each parity. */
static bool shares_port(const struct wl_inst *inst, const struct wl_operand *source)
{
	WL_FOR_USES(other, inst)
		if (other->role == source->role && other->reg >= WL_VGPR0 &&
		    other->reg != source->reg && (other->reg ^ source->reg) % 2 == 0)
			return true;
	return false;
}

static bool has_shared_port(const struct wl_inst *inst)
{
	WL_FOR_USES(source, inst)
		if (source->role <= WL_SRC1 && source->reg >= WL_VGPR0 && shares_port(inst, source))
			return true;
	return false;
}

static int follow_completion(const struct wl_pair *pair)
{
	return drains_valu(pair) ? WL_PATH_ENDS : wl_follow_completion(pair);
}

static unsigned shares_parity(struct wl_pair *pair)
{
	wl_excuse_if_complete(pair);
	return shares_port(pair->second, pair->second_operand) ? pair->window : 0;
}

static unsigned result_read_or_source_written(struct wl_pair *pair)
{
	return (pair->first_operand->role == WL_DST) != (pair->second_operand->role == WL_DST);
}

#define DRAIN_VALU                                                                                 \
	{                                                                                          \
		.drains = WL_DRAIN(WL_VA_VDST)                                                     \
	}

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "trans-use",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11_0,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU reads a recent transcendental result with no va_vdst wait",
		.rule.why = "The interlock fails while at most 5 VALUs, of which at most 1 is "
			    "transcendental, lie between. s_delay_alu does not help. A memory or "
			    "export instruction between them does.",
		.rule.sources = { LLVM_HAZARDS("fixVALUTransUseHazard"), ACO },
		.rule.example = { "gfx1100", "v_sqrt_f32 v0, v1\n"
					     "v_nop\n"
					     "v_nop\n"
					     "v_nop\n"
					     "v_nop\n"
					     "v_nop\n"
					     "+s_waitcnt_depctr depctr_va_vdst(0)\n"
					     "v_add_f32 v2, v0, v0" },
		.first = { .all = WL_TRANS, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_VALU, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = 6,
		.follow = follow_trans,
		.guard = DRAIN_VALU,
		.message = "$r is read while the transcendental result may not be ready",
	},
	{
		.rule.name = "partial-forwarding",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11,
		.rule.in_llvm22 = true,
		.rule.summary = "in wave64, a VALU reads two recent results with a write of EXEC "
				"between them",
		.rule.why = "The earlier result is forwarded under the wrong mask, if at most 2 "
			    "VALUs lie between the writes and at most 4 after the later one.",
		.rule.sources = { LLVM_HAZARDS("fixVALUPartialForwardingHazard"), ACO },
		.rule.example = { "gfx1100", "// wave64\n"
					     "v_mov_b32 v0, 0\n"
					     "s_mov_b64 exec, s[0:1]\n"
					     "v_mov_b32 v1, 0\n"
					     "+s_waitcnt_depctr depctr_va_vdst(0)\n"
					     "v_add_f32 v2, v0, v1" },
		.first = VALU_WRITES,
		.second = { .all = WL_VALU, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = LATEST_WRITER + LONGEST_GAP + 2,
		.need = across_exec_write,
		.follow = follow_exec_between_writers,
		.can_occur = wl_is_wave64,
		.guard = DRAIN_VALU,
		.message = "$r is forwarded across a write of EXEC, together with a later result",
	},
	{
		.rule.name = "lds-direct-valu",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11 | WL_GFX12_0,
		.rule.in_llvm22 = true,
		.rule.summary = "an LDS direct or parameter load overwrites a VGPR that a VALU may "
				"still use",
		.rule.why = "The load's own va_vdst field must be at most the number of VALUs "
			    "since the last one that used the register, and 0 if that or any of "
			    "them is transcendental. Earlier users have read the register by then.",
		.rule.sources = { LLVM_HAZARDS("fixLdsDirectVALUHazard"), ACO },
		.rule.example = { "gfx1100", "v_add_f32 v1, v0, v0\n"
					     "v_nop\n"
					     "-lds_direct_load v0 wait_vdst:2\n"
					     "+lds_direct_load v0 wait_vdst:1" },
		.first = { .all = WL_VALU, .operands = WL_READS | WL_WRITES },
		.second = { .all = WL_LDSDIR, .operands = WL_DEF(WL_DST) },
		.distance = 15,
		.need = until_va_vdst_covers,
		.follow = follow_to_last_user,
		.guard = DRAIN_VALU,
		.message = "$r is overwritten while a VALU may still use it",
	},
	{
		.rule.name = "vopd-parity",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX11,
		.rule.in_llvm22 = false,
		.rule.summary = "both halves of a VOPD pair read VGPRs of one parity, and one is "
				"still in flight",
		.rule.why = "Two different VGPRs of equal parity as source 0, or as source 1, can "
			    "lose the interlock on one of them. The sources give no distance; a "
			    "result counts as in flight for the 4 VALUs that s_delay_alu can span. "
			    "Where an s_delay_alu waits for the result, or four instructions of "
			    "any kind cover the latency of a plain 32-bit VALU, the pair does not "
			    "rest on the interlock, and this is a note. LLVM's review turned down "
			    "s_delay_alu as the workaround because the pass that adds it is "
			    "optional; versions after 22 avoid such pairs.",
		.rule.sources = { LLVM_THREAD(220348), "ROCm/aotriton issue 183" },
		.rule.example = { "gfx1100",
				  "v_mul_f32 v2, v0, v0\n"
				  "+s_waitcnt_depctr depctr_va_vdst(0)\n"
				  "v_dual_mul_f32 v6, v2, v0 :: v_dual_mul_f32 v7, v4, v1" },
		.first = VALU_WRITES,
		.second = { .all = WL_VOPD, .operands = WL_USE(WL_SRC0) | WL_USE(WL_SRC1) },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 4,
		.need = shares_parity,
		.is_second = has_shared_port,
		.follow = follow_completion,
		.guard = DRAIN_VALU,
		.message =
			"$r may be read early, because the other half reads a VGPR of its parity",
	},
	{
		.rule.name = "trans-coexec",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_overlooks_vopd_write,
		.rule.summary =
			"the VALU after a transcendental reads its result or overwrites its source",
		.rule.why = "LLVM puts a VALU between the two, since they execute side by side; "
			    "version 22 overlooks the results of a VOPD pair. stinkytofu holds "
			    "that the hardware covers this case.",
		.rule.sources = { LLVM_HAZARDS("fixVALUTransCoexecutionHazards"),
				  LLVM_THREAD(149024), STINKYTOFU_COEXEC },
		.rule.example = { "gfx1250", "v_exp_f32 v0, v1\n"
					     "+v_nop\n"
					     "v_mov_b32 v1, 0" },
		.first = { .all = WL_TRANS, .operands = WL_READS | WL_DEF(WL_DST) },
		.second = { .all = WL_VALU,
			    .none = WL_TRANS,
			    .operands = WL_READS | WL_DEF(WL_DST) },
		.distance = 1,
		.need = result_read_or_source_written,
		.message = "$r is used $n too soon, while the transcendental still runs",
	},
	{
		.rule.name = "trans-trans",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a transcendental directly uses the result of another",
		.rule.why = "stinkytofu puts a VALU between the two. LLVM does not.",
		.rule.sources = { STINKYTOFU_COEXEC },
		.rule.example = { "gfx1250", "v_exp_f32 v0, v1\n"
					     "+v_nop\n"
					     "v_rcp_f32 v2, v0" },
		.first = { .all = WL_TRANS, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_TRANS, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = 1,
		.message = "$r is read $n before the transcendental result is ready",
	},
};

WL_DEFINE_ROWS(wl_valu_slot_rows, rows);
