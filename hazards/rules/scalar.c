/* Wait states around scalar registers, M0 and hardware registers, on gfx8 and gfx9. */
#include "analyzer/isa/hwreg.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

enum {
	MODE_VSKIP = 1 << 28
};

static unsigned same_hwreg(struct wl_pair *pair)
{
	return wl_hwreg_of(pair->first).id == wl_hwreg_of(pair->second).id ? 2 : 0;
}

static unsigned sets_trap_status(struct wl_pair *pair)
{
	return wl_hwreg_of(pair->first).id == WL_HWREG_TRAPSTS;
}

static unsigned gets_mode(struct wl_pair *pair)
{
	return wl_hwreg_of(pair->second).id == WL_HWREG_MODE ? 2 : 0;
}

static unsigned sets_vskip(struct wl_pair *pair)
{
	struct wl_hwreg field = wl_hwreg_of(pair->first);
	return field.id == WL_HWREG_MODE && field.mask & MODE_VSKIP ? 2 : 0;
}

/* VCC lives in the last pair of the wave's SGPRs, which come in blocks of 16. 0 if unnameable. */
static unsigned vcc_alias(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	unsigned allocated = kernel ? (kernel->sgprs + 15) & ~15U : 0;
	return allocated && allocated <= 96 ? allocated - 2 : 0;
}

static bool names_vcc_alias(const struct wl_code *code)
{
	unsigned alias = vcc_alias(code);
	return alias && wl_names_register(code, alias, 2);
}

static unsigned reads_vcc_by_other_name(struct wl_pair *pair)
{
	unsigned alias = vcc_alias(pair->code);
	WL_FOR_USES(use, pair->second)
		if (use->role != WL_CARRY_IN &&
		    ((wl_overlaps(use, alias, 2) && wl_writes(pair->first, WL_VCC, 2)) ||
		     (wl_overlaps(use, WL_VCC, 2) && wl_writes(pair->first, alias, 2))))
			return 1;
	return 0;
}

/* Numbers the scalar registers that `reader` reads, and gives those that `writer` writes. */
static unsigned scalar_sources_written(const struct wl_inst *reader, const struct wl_inst *writer,
				       const struct wl_operand *only)
{
	unsigned written = 0;
	unsigned bit = 1;
	WL_FOR_USES(use, reader)
		for (unsigned n = 0; use->reg < WL_SGPR_END && n < use->count; n++, bit <<= 1)
			if ((!only || use == only) && wl_writes(writer, use->reg + n, 1))
				written |= bit;
	return written & UINT16_MAX;
}

/* The path is those of the second's scalar sources that an SALU has written since. */
static int follow_scalar_rewrites(const struct wl_pair *pair)
{
	if (!(pair->first->classes & WL_SALU))
		return (int)pair->path;
	return (int)(pair->path | scalar_sources_written(pair->second, pair->first, NULL));
}

/* LLVM counts from the VALU even where an SALU has replaced the value; ACO does not. */
static unsigned from_newest_writer(struct wl_pair *pair)
{
	unsigned written = scalar_sources_written(pair->second, pair->first, pair->second_operand);
	return written & ~pair->path ? pair->window : 0;
}

static unsigned reads_lds_direct(struct wl_pair *pair)
{
	return wl_reads(pair->second, WL_LDS_DIRECT, 1);
}

#define SETREG                                                                                     \
	{                                                                                          \
		.ops = { WL_OP_S_SETREG_B32, WL_OP_S_SETREG_IMM32_B32 }                            \
	}
#define GETREG                                                                                     \
	{                                                                                          \
		.ops = { WL_OP_S_GETREG_B32 }                                                      \
	}
#define SALU_WRITES_M0                                                                             \
	{                                                                                          \
		.all = WL_SALU, .writes = WL_WRITES_M0                                             \
	}
#define VALU_WRITES_SGPR                                                                           \
	{                                                                                          \
		.all = WL_VALU | WL_WRITES_SGPR, .operands = WL_WRITES                             \
	}
#define VALU_WRITES_EXEC                                                                           \
	{                                                                                          \
		.all = WL_VALU, .writes = WL_WRITES_EXEC                                           \
	}
#define SOURCES (WL_USE(WL_SRC0) | WL_USE(WL_SRC1) | WL_USE(WL_SRC2))

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "setreg-getreg",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "s_getreg reads a hardware register just after s_setreg wrote it",
		.rule.why = "The write takes effect late, so the read can return the old value.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkGetRegHazards"), ACO },
		.rule.example = { "gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "s_getreg_b32 s1, hwreg(HW_REG_MODE)" },
		.first = SETREG,
		.second = GETREG,
		.distance = 2,
		.need = same_hwreg,
		.message = "a hardware register is read $n before s_setreg has written it",
	},
	{
		.rule.name = "setreg-setreg",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "two s_setreg to one hardware register follow too closely",
		.rule.why =
			"The second write can merge its field into the old value of the register.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkSetRegHazards"), ACO },
		.rule.example = { "gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s1" },
		.first = SETREG,
		.second = SETREG,
		.distance = 2,
		.need = same_hwreg,
		.message = "a hardware register is written again $n too soon",
	},
	{
		.rule.name = "setreg-rfe",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "s_rfe directly follows a write of TRAPSTS",
		.rule.why = "The return from the trap handler can see the old trap status.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkRFEHazards") },
		.rule.example = { "gfx900", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0\n"
					    "+s_nop 0\n"
					    "s_rfe_b64 s[2:3]" },
		.first = SETREG,
		.second = { .ops = { WL_OP_S_RFE_B64, WL_OP_S_RFE_RESTORE_B64 } },
		.distance = 1,
		.need = sets_trap_status,
		.message = "the trap handler returns $n before TRAPSTS is written",
	},
	{
		.rule.name = "setvskip-getreg",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = false,
		.rule.summary = "s_getreg reads MODE just after s_setvskip",
		.rule.why = "The read can return the old VSKIP bit. Only the CDNA3 and CDNA4 "
			    "guides were consulted; earlier processors are assumed to be the same.",
		.rule.sources = { GUIDE_WAIT_STATES },
		.rule.example = { "gfx942", "s_setvskip s0, 0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "s_getreg_b32 s1, hwreg(HW_REG_MODE)" },
		.first = { .ops = { WL_OP_S_SETVSKIP } },
		.second = GETREG,
		.distance = 2,
		.need = gets_mode,
		.message = "MODE is read $n before s_setvskip has written it",
	},
	{
		.rule.name = "setreg-vskip-vector",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = false,
		.rule.summary =
			"a vector instruction closely follows an s_setreg that covers MODE.VSKIP",
		.rule.why = "Whether the instruction is skipped can be decided by the old bit.",
		.rule.sources = { GUIDE_WAIT_STATES, ACO },
		.rule.example = { "gfx942", "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_mov_b32 v0, 0" },
		.first = SETREG,
		.second = { .any = WL_VALU | WL_VMEM | WL_DS | WL_EXPORT },
		.distance = 2,
		.need = sets_vskip,
		.message = "a vector instruction issues $n before MODE.VSKIP is written",
	},
	{
		.rule.name = "valu-vccz-execz",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = false,
		.rule.summary = "a VALU reads vccz or execz soon after a VALU wrote VCC or EXEC",
		.rule.why = "The flag is derived from the mask some cycles after the write. Only "
			    "the CDNA3 and CDNA4 guides were consulted; earlier processors are "
			    "assumed to be the same.",
		.rule.sources = { GUIDE_WAIT_STATES },
		.rule.example = { "gfx942", "v_cmp_eq_u32 vcc, v0, v1\n"
					    "-s_nop 3\n"
					    "+s_nop 4\n"
					    "v_mov_b32 v2, src_vccz" },
		.first = { .all = WL_VALU, .writes = WL_WRITES_VCC | WL_WRITES_EXEC },
		.second = { .all = WL_VALU | WL_READS_ZERO_FLAG },
		.distance = 5,
		.message = "vccz or execz is read $n before it reflects the new mask",
	},
	{
		.rule.name = "vcc-alias",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = false,
		.rule.summary =
			"a VALU reads VCC under another name than the VALU before it wrote it",
		.rule.why = "VCC is also the last pair of the SGPRs that the wave owns, and the "
			    "interlock does not know that the two names are one register. Only the "
			    "CDNA3 and CDNA4 guides were consulted.",
		.rule.sources = { GUIDE_WAIT_STATES },
		.rule.example = { "gfx906", "// The kernel owns 96 SGPRs.\n"
					    "v_cmp_eq_u32 vcc, v0, v1\n"
					    "+s_nop 0\n"
					    "v_mov_b32 v2, s94" },
		.first = { .all = WL_VALU | WL_WRITES_SGPR },
		.second = { .all = WL_VALU | WL_READS_SGPR },
		.distance = 1,
		.need = reads_vcc_by_other_name,
		.can_occur = names_vcc_alias,
		.message = "VCC is read under its other name $n too soon",
	},
	{
		.rule.name = "valu-sgpr-vmem",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "a memory instruction reads an SGPR soon after a VALU wrote it",
		.rule.why = "The memory instruction can read the old descriptor, base or offset.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVMEMHazards"), ACO },
		.rule.example = { "gfx942", "v_readfirstlane_b32 s4, v0\n"
					    "-s_nop 3\n"
					    "+s_nop 4\n"
					    "global_load_dword v1, v2, s[4:5]" },
		.first = VALU_WRITES_SGPR,
		.second = { .any = WL_VMEM, .all = WL_READS_SGPR, .operands = WL_READS },
		.distance = 5,
		.need = from_newest_writer,
		.follow = follow_scalar_rewrites,
		.message = "$r is read $n before the VALU has written it",
	},
	{
		.rule.name = "valu-exec-vmem",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "a memory instruction closely follows a VALU that wrote EXEC",
		.rule.why = "LLVM counts EXEC among the SGPRs that a memory instruction reads. The "
			    "guides name only its operands, and AMD's assembly kernels do not pad "
			    "here.",
		.rule.sources = { LLVM_HAZARDS("checkVMEMHazards") },
		.rule.example = { "gfx942", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 3\n"
					    "+s_nop 4\n"
					    "global_load_dword v1, v2, s[4:5]" },
		.first = VALU_WRITES_EXEC,
		.second = { .any = WL_VMEM, .all = WL_READS_EXEC },
		.distance = 5,
		.message = "LLVM would wait $n more after a VALU writes EXEC",
	},
	{
		.rule.name = "valu-lane-select",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary =
			"v_readlane or v_writelane selects its lane with an SGPR fresh from a VALU",
		.rule.why = "The lane number is read early, so the wrong lane can be used.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkRWLaneHazards"), ACO },
		.rule.example = { "gfx900", "v_readfirstlane_b32 s4, v0\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n"
					    "v_readlane_b32 s5, v1, s4" },
		.first = VALU_WRITES_SGPR,
		.second = { .ops = { WL_OP_V_READLANE_B32, WL_OP_V_WRITELANE_B32 },
			    .operands = WL_USE(WL_SRC1) },
		.distance = 4,
		.need = from_newest_writer,
		.follow = follow_scalar_rewrites,
		.message = "$r selects a lane $n before the VALU has written it",
	},
	{
		.rule.name = "valu-vcc-div-fmas",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "v_div_fmas closely follows a VALU that wrote VCC",
		.rule.why = "v_div_fmas reads VCC early, and can scale the wrong lanes.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkDivFMasHazards"), ACO },
		.rule.example = { "gfx900", "v_div_scale_f32 v0, vcc, v1, v2, v1\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n"
					    "v_div_fmas_f32 v3, v4, v5, v6" },
		.first = { .all = WL_VALU, .writes = WL_WRITES_VCC, .operands = WL_WRITES },
		.second = { .ops = { WL_OP_V_DIV_FMAS_F32, WL_OP_V_DIV_FMAS_F64 },
			    .operands = WL_USE(WL_LANE_MASK) },
		.distance = 4,
		.need = from_newest_writer,
		.follow = follow_scalar_rewrites,
		.message = "v_div_fmas reads $r $n before the VALU has written it",
	},
	{
		.rule.name = "valu-sgpr-valu",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU reads an SGPR as data soon after a VALU wrote it",
		.rule.why =
			"The guides ask for 2 wait states, and none for a carry-in. A few of AMD's "
			"assembly kernels ship with none after v_readlane, so this is a warning.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_readlane_b32 s4, v0, 3\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_add_u32 v1, s4, v1" },
		.first = VALU_WRITES_SGPR,
		.second = { .all = WL_VALU | WL_READS_SGPR,
			    .operands = SOURCES | WL_USE(WL_SCALE) },
		.register_end = WL_EXEC,
		.distance = 2,
		.need = from_newest_writer,
		.follow = follow_scalar_rewrites,
		.message = "$r is read $n before the VALU has written it",
	},
	{
		.rule.name = "valu-mask-valu",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "v_cndmask takes its mask soon after a VALU wrote it",
		.rule.why =
			"LLVM treats the mask as data. The guides do not class it, and AMD's "
			"assembly kernels use it at once by the thousand, as they may a carry-in.",
		.rule.sources = { LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_cmp_eq_u32 vcc, v0, v1\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_cndmask_b32 v2, v3, v4, vcc" },
		.first = VALU_WRITES_SGPR,
		.second = { .all = WL_VALU | WL_READS_SGPR, .operands = WL_USE(WL_LANE_MASK) },
		.distance = 2,
		.need = from_newest_writer,
		.follow = follow_scalar_rewrites,
		.message = "LLVM would wait $n more before $r is used as a lane mask",
	},
	{
		.rule.name = "valu-exec-valu",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU reads EXEC as data soon after a VALU wrote it",
		.rule.why = "The operand can be the old mask.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_mbcnt_lo_u32_b32 v2, exec_lo, 0" },
		.first = { .all = WL_VALU, .writes = WL_WRITES_EXEC, .operands = WL_WRITES },
		.second = { .all = WL_VALU | WL_READS_SGPR, .operands = SOURCES },
		.lowest_register = WL_EXEC,
		.register_end = WL_SGPR_END,
		.distance = 2,
		.need = from_newest_writer,
		.follow = follow_scalar_rewrites,
		.message = "$r is read $n before the VALU has written it",
	},
	{
		.rule.name = "valu-exec-lane",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a lane read or write closely follows a VALU that wrote EXEC",
		.rule.why = "v_readlane, v_readfirstlane and v_writelane can see the old mask.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n"
					    "v_readfirstlane_b32 s4, v2" },
		.first = VALU_WRITES_EXEC,
		.second = { .ops = { WL_OP_V_READLANE_B32, WL_OP_V_READFIRSTLANE_B32,
				     WL_OP_V_WRITELANE_B32 } },
		.distance = 4,
		.message = "a lane is accessed $n before the VALU has written EXEC",
	},
	{
		.rule.name = "m0-message",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary =
			"a message, trace or GDS instruction directly follows a write of M0",
		.rule.why = "The instruction can take the old M0.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards"), ACO },
		.rule.example = { "gfx900", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "s_sendmsg sendmsg(MSG_INTERRUPT)" },
		.first = SALU_WRITES_M0,
		.second = { .any = WL_GDS,
			    .ops = { WL_OP_S_SENDMSG, WL_OP_S_SENDMSGHALT, WL_OP_S_TTRACEDATA } },
		.distance = 1,
		.message = "m0 is read $n before it is written",
	},
	{
		.rule.name = "m0-movrel",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "s_movrels or s_movreld directly follows a write of M0",
		.rule.why = "The move can be indexed by the old M0.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards"), ACO },
		.rule.example = { "gfx900", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "s_movrels_b32 s1, s4" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_SALU | WL_MOVREL },
		.distance = 1,
		.message = "m0 is used as an index $n before it is written",
	},
	{
		.rule.name = "m0-lds",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "an instruction that addresses LDS through M0 directly follows a "
				"write of M0",
		.rule.why = "The add-TID instructions, buffer_store_lds_dword and v_interp can "
			    "take the old M0.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards"), ACO },
		.rule.example = { "gfx942", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "ds_write_addtid_b32 v0" },
		.first = SALU_WRITES_M0,
		.second = { .any = WL_INTERP,
			    .ops = { WL_OP_DS_READ_ADDTID_B32, WL_OP_DS_WRITE_ADDTID_B32,
				     WL_OP_BUFFER_STORE_LDS_DWORD } },
		.distance = 1,
		.message = "m0 is used as an LDS address $n before it is written",
	},
	{
		.rule.name = "m0-lds-direct",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "an lds_direct operand directly follows a write of M0",
		.rule.why = "The operand can be read from the old address.",
		.rule.sources = { LLVM_HAZARDS("checkReadM0Hazards") },
		.rule.example = { "gfx900", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "v_mov_b32 v0, src_lds_direct" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_VALU | WL_READS_SGPR },
		.distance = 1,
		.need = reads_lds_direct,
		.message = "m0 is used as an LDS address $n before it is written",
	},
	{
		.rule.name = "m0-lds-dma",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "a global or scratch load into LDS directly follows a write of M0",
		.rule.why =
			"The guides ask for a wait state, or the data can land at the old address. "
			"A few of AMD's assembly kernels ship without it, so this is a warning.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards") },
		.rule.example = { "gfx942", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "global_load_lds_dword v0, s[2:3]" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_LDS_DMA, .none = WL_BUFFER },
		.distance = 1,
		.message = "m0 is used as an LDS address $n before it is written",
	},
	{
		.rule.name = "m0-buffer-load-lds",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "a buffer load into LDS directly follows a write of M0",
		.rule.why = "LLVM pads here. The guides and ACO list every other user of M0 but "
			    "not this one, and most of AMD's assembly kernels do not pad.",
		.rule.sources = { LLVM_HAZARDS("checkReadM0Hazards") },
		.rule.example = { "gfx942", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "buffer_load_dword v0, s[4:7], 0 offen lds" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_LDS_DMA | WL_BUFFER | WL_LOAD },
		.distance = 1,
		.message = "LLVM would wait $n between the write of m0 and a load into LDS",
	},
};

const struct wl_rule_table wl_scalar_spacing_rows = WL_RULE_TABLE(rows);
