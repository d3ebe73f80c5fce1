/* Distances from gfx10 on, in wait states or in VALU instructions, apart from WMMA. */
#include "analyzer/isa/hwreg.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

enum {
	LONG_NSA_BYTES = 16
};

static unsigned long_nsa_then_unaligned(struct wl_pair *pair)
{
	return pair->first->size >= LONG_NSA_BYTES &&
	       wl_field(pair->second, WL_FIELD_OFFSET, 0) & 6;
}

static unsigned before_long_nsa(struct wl_pair *pair)
{
	return pair->second->size >= LONG_NSA_BYTES;
}

static int follow_until_valu_or_wait(const struct wl_pair *pair)
{
	const struct wl_inst *inst = pair->first;
	bool counter_wait = inst->classes & WL_WAIT && inst->op != WL_OP_S_WAITCNT_DEPCTR;
	return inst->classes & WL_VALU || counter_wait ? WL_PATH_ENDS : 0;
}

static unsigned sets_mode(struct wl_pair *pair)
{
	return wl_hwreg_of(pair->first).id == WL_HWREG_MODE;
}

static unsigned not_covered_by_next(struct wl_pair *pair)
{
	uint64_t classes = pair->second->classes;
	bool slow = classes & WL_F64 || (classes & WL_WMMA && !(classes & WL_XDL)) ||
		    pair->second->op == WL_OP_V_PERM_PK16_B4_U4 ||
		    pair->second->op == WL_OP_V_PERM_PK16_B6_U4 ||
		    pair->second->op == WL_OP_V_PERM_PK16_B8_U4;
	return !(classes & WL_VALU) || slow;
}

/* These wait for every earlier VALU to finish. */
static bool drains_valu(const struct wl_pair *pair)
{
	return pair->first->classes & (WL_VMEM | WL_DS | WL_EXPORT) ||
	       wl_drains_of(pair->code->processor, pair->first) & WL_DRAIN(WL_VA_VDST);
}

static int follow_until_drain(const struct wl_pair *pair)
{
	return drains_valu(pair) ? WL_PATH_ENDS : 0;
}

/* The path is the number of TRANS passed. */
static int follow_trans(const struct wl_pair *pair)
{
	unsigned passed = pair->path + ((pair->first->classes & WL_TRANS) != 0);
	return drains_valu(pair) || passed > 1 ? WL_PATH_ENDS : (int)passed;
}

/* The path is whether a TRANS was passed. */
static int follow_any_trans(const struct wl_pair *pair)
{
	return drains_valu(pair) ? WL_PATH_ENDS : pair->path || pair->first->classes & WL_TRANS;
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

static bool is_wave64(const struct wl_code *code)
{
	return !code->wave32;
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

static unsigned shares_parity(struct wl_pair *pair)
{
	return shares_port(pair->second, pair->second_operand) ? pair->window : 0;
}

static unsigned result_read_or_source_written(struct wl_pair *pair)
{
	if (pair->second_operand->role != WL_DST)
		return pair->first_operand->role == WL_DST;
	return pair->first_operand->role != WL_DST && !(pair->second->classes & WL_VOPD);
}

#define VALU_WRITES                                                                                \
	{                                                                                          \
		.all = WL_VALU, .operands = WL_WRITES                                              \
	}
#define DRAIN_VALU                                                                                 \
	{                                                                                          \
		.drains = WL_DRAIN(WL_VA_VDST)                                                     \
	}
#define LONG_NSA                                                                                   \
	"image_sample_d v[0:3], [v4, v6, v8, v10, v12, v14], s[0:7], s[8:11] dmask:0xf "           \
	"dim:SQ_RSRC_IMG_2D\n"

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "nsa-buffer",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary = "a buffer instruction with offset bit 1 or 2 directly follows a "
				"long NSA image",
		.rule.why =
			"After an image instruction of 16 bytes or more, those bits are misread.",
		.rule.sources = { LLVM_HAZARDS("checkNSAtoVMEMHazard"), ACO },
		.rule.example = { "gfx1010",
				  LONG_NSA "+s_nop 0\n"
					   "buffer_load_dword v16, off, s[0:3], 0 offset:4" },
		.first = { .all = WL_NSA },
		.second = { .all = WL_BUFFER },
		.distance = 1,
		.need = long_nsa_then_unaligned,
		.message =
			"the buffer instruction issues $n too soon after an NSA image instruction",
	},
	{
		.rule.name = "writelane-nsa",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = false,
		.rule.summary = "an NSA image instruction directly follows v_writelane",
		.rule.why = "ACO keeps the two apart. No other source has this rule.",
		.rule.sources = { ACO },
		.rule.example = { "gfx1010", "v_writelane_b32 v20, s0, 1\n"
					     "+s_nop 0\n" LONG_NSA },
		.first = { .ops = { WL_OP_V_WRITELANE_B32 } },
		.second = { .all = WL_NSA },
		.distance = 1,
		.message = "an NSA image instruction issues $n too soon after v_writelane",
	},
	{
		.rule.name = "exec-nsa",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX10,
		.rule.in_llvm22 = false,
		.rule.summary =
			"a long NSA image instruction directly follows an SALU write of EXEC",
		.rule.why = "ACO reports hangs for image instructions of 16 bytes or more. No "
			    "other source has this rule.",
		.rule.sources = { ACO },
		.rule.example = { "gfx1030", "s_mov_b32 exec_lo, s12\n"
					     "+s_nop 0\n" LONG_NSA },
		.first = { .all = WL_SALU, .writes = WL_WRITES_EXEC },
		.second = { .all = WL_NSA },
		.distance = 1,
		.need = before_long_nsa,
		.message = "an NSA image instruction issues $n too soon after a write of EXEC",
	},
	{
		.rule.name = "fp-atomic-denorm",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10,
		.rule.in_llvm22 = true,
		.rule.summary = "s_denorm_mode closely follows a floating-point atomic",
		.rule.why = "The atomic can run in the new mode. A VALU or a counter wait between "
			    "them also ends the hazard.",
		.rule.sources = { LLVM_HAZARDS("checkFPAtomicToDenormModeHazard"), ACO },
		.rule.example = { "gfx1030", "global_atomic_fmax v0, v1, s[0:1]\n"
					     "-s_nop 1\n"
					     "+s_nop 2\n"
					     "s_denorm_mode 0" },
		.first = { .any = WL_VMEM, .all = WL_FLOAT_ATOMIC },
		.second = { .ops = { WL_OP_S_DENORM_MODE } },
		.distance = 3,
		.follow = follow_until_valu_or_wait,
		.message = "the denormal mode changes $n before the atomic has taken it",
	},
	{
		.rule.name = "setreg-vgpr-msb",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "s_set_vgpr_msb directly follows an immediate write of MODE",
		.rule.why = "The bank switch is dropped. This is known of gfx1250, and assumed of "
			    "gfx1251.",
		.rule.sources = { LLVM_THREAD(184904) },
		.rule.example = { "gfx1250",
				  "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n"
				  "+s_nop 0\n"
				  "s_set_vgpr_msb 0x40" },
		.first = { .ops = { WL_OP_S_SETREG_IMM32_B32 } },
		.second = { .ops = { WL_OP_S_SET_VGPR_MSB } },
		.distance = 1,
		.need = sets_mode,
		.message = "the VGPR banks are switched $n too soon after a write of MODE",
	},
	{
		.rule.name = "perm-pk16",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "v_perm_pk16 is not directly followed by a single-cycle VALU",
		.rule.why = "LLVM after 22 requires a single-cycle VALU, a 32-bit transcendental "
			    "or an XDL instruction next. No other source has this rule.",
		.rule.sources = { LLVM_THREAD(214406) },
		.rule.example = { "gfx1250", "v_perm_pk16_b4_u4 v[0:1], v2, v3, v[4:5]\n"
					     "+v_nop\n"
					     "s_mov_b32 s0, 0" },
		.first = { .ops = { WL_OP_V_PERM_PK16_B4_U4, WL_OP_V_PERM_PK16_B6_U4,
				    WL_OP_V_PERM_PK16_B8_U4 } },
		.distance = 1,
		.need = not_covered_by_next,
		.cure = { .valu_slots = 1 },
		.message = "v_perm_pk16 needs a single-cycle VALU directly after it",
	},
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
		.clock = WL_VALU_SLOTS,
		.first = { .all = WL_TRANS, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_VALU, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = 6,
		.follow = follow_trans,
		.cure = DRAIN_VALU,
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
		.clock = WL_VALU_SLOTS,
		.first = VALU_WRITES,
		.second = { .all = WL_VALU, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = LATEST_WRITER + LONGEST_GAP + 2,
		.need = across_exec_write,
		.follow = follow_exec_between_writers,
		.can_occur = is_wave64,
		.cure = DRAIN_VALU,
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
			    "since that one, and 0 if any of them is transcendental.",
		.rule.sources = { LLVM_HAZARDS("fixLdsDirectVALUHazard"), ACO },
		.rule.example = { "gfx1100", "v_add_f32 v1, v0, v0\n"
					     "v_nop\n"
					     "-lds_direct_load v0 wait_vdst:2\n"
					     "+lds_direct_load v0 wait_vdst:1" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = WL_VALU, .operands = WL_READS | WL_WRITES },
		.second = { .all = WL_LDSDIR, .operands = WL_DEF(WL_DST) },
		.distance = 15,
		.need = until_va_vdst_covers,
		.follow = follow_any_trans,
		.cure = DRAIN_VALU,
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
			    "lose the interlock on one of them. The source gives no distance; a "
			    "result counts as in flight for the 4 VALUs that s_delay_alu can span. "
			    "LLVM after 22 no longer forms such pairs.",
		.rule.sources = { LLVM_THREAD(220348) },
		.rule.example = { "gfx1100",
				  "v_mul_f32 v2, v0, v0\n"
				  "+s_waitcnt_depctr depctr_va_vdst(0)\n"
				  "v_dual_mul_f32 v6, v2, v0 :: v_dual_mul_f32 v7, v4, v1" },
		.clock = WL_VALU_SLOTS,
		.first = VALU_WRITES,
		.second = { .all = WL_VOPD, .operands = WL_USE(WL_SRC0) | WL_USE(WL_SRC1) },
		.lowest_register = WL_VGPR0,
		.distance = 4,
		.need = shares_parity,
		.meets = has_shared_port,
		.follow = follow_until_drain,
		.cure = DRAIN_VALU,
		.message =
			"$r may be read early, because the other half reads a VGPR of its parity",
	},
	{
		.rule.name = "trans-coexec",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary =
			"the VALU after a transcendental reads its result or overwrites its source",
		.rule.why = "LLVM puts a VALU between the two, since they execute side by side. "
			    "stinkytofu holds that the hardware covers this case.",
		.rule.sources = { LLVM_HAZARDS("fixVALUTransCoexecutionHazards"), STINKYTOFU },
		.rule.example = { "gfx1250", "v_exp_f32 v0, v1\n"
					     "+v_nop\n"
					     "v_mov_b32 v1, 0" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = WL_TRANS, .operands = WL_READS | WL_DEF(WL_DST) },
		.second = { .all = WL_VALU,
			    .none = WL_TRANS,
			    .operands = WL_READS | WL_DEF(WL_DST) },
		.distance = 1,
		.need = result_read_or_source_written,
		.message = "$r is used $n too soon, while the transcendental still runs",
	},
	{
		.rule.name = "trans-coexec-vopd",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "the VOPD pair after a transcendental overwrites its source",
		.rule.why = "This is trans-coexec for the writes that LLVM 22 leaves out: it does "
			    "not see the results of a VOPD pair, here or after a WMMA.",
		.rule.sources = { LLVM_HAZARDS("fixVALUTransCoexecutionHazards"),
				  LLVM_THREAD(183573) },
		.rule.example = { "gfx1250", "v_exp_f32 v0, v1\n"
					     "+v_nop\n"
					     "v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 0" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = WL_TRANS, .operands = WL_READS },
		.second = { .all = WL_VOPD, .operands = WL_DEF(WL_DST) },
		.distance = 1,
		.message = "$r is written $n too soon, while the transcendental still runs",
	},
	{
		.rule.name = "trans-trans",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a transcendental directly uses the result of another",
		.rule.why = "stinkytofu puts a VALU between the two. LLVM does not.",
		.rule.sources = { STINKYTOFU },
		.rule.example = { "gfx1250", "v_exp_f32 v0, v1\n"
					     "+v_nop\n"
					     "v_rcp_f32 v2, v0" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = WL_TRANS, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_TRANS, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = 1,
		.message = "$r is read $n before the transcendental result is ready",
	},
};

const struct wl_rule_table wl_rdna_spacing_rows = WL_RULE_TABLE(rows);
