/* Wait states after a VALU writes a scalar register, on gfx8 and gfx9. */
#include "hazards/rules/rewrites.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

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

#define VALU_WRITES_SGPR                                                                           \
	{                                                                                          \
		.all = WL_VALU | WL_WRITES_SGPR, .operands = WL_WRITES                             \
	}
#define SOURCES (WL_USE(WL_SRC0) | WL_USE(WL_SRC1) | WL_USE(WL_SRC2))

static const struct wl_spacing_row rows[] = {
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
		.has_rare_second = true,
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
		.has_rare_second = true,
		.distance = 5,
		.need = wl_from_newest_writer,
		.follow = wl_follow_scalar_rewrites,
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
		.has_rare_second = true,
		.distance = 4,
		.need = wl_from_newest_writer,
		.follow = wl_follow_scalar_rewrites,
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
		.has_rare_second = true,
		.distance = 4,
		.need = wl_from_newest_writer,
		.follow = wl_follow_scalar_rewrites,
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
		.need = wl_from_newest_writer,
		.follow = wl_follow_scalar_rewrites,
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
		.need = wl_from_newest_writer,
		.follow = wl_follow_scalar_rewrites,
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
		.need = wl_from_newest_writer,
		.follow = wl_follow_scalar_rewrites,
		.message = "$r is read $n before the VALU has written it",
	},
	{
		.rule.name = "valu-exec-lane",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a lane read or write closely follows a VALU that wrote EXEC",
		.rule.why = "v_readlane, v_readfirstlane and v_writelane can see the old "
			    "mask." WL_WHY_EXEC_REPLACED,
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n"
					    "v_readfirstlane_b32 s4, v2" },
		.first = VALU_WRITES_EXEC,
		.second = { .ops = { WL_OP_V_READLANE_B32, WL_OP_V_READFIRSTLANE_B32,
				     WL_OP_V_WRITELANE_B32 } },
		.distance = 4,
		.need = wl_unless_exec_replaced,
		.follow = wl_follow_exec_rewrites,
		.message = "a lane is accessed $n before the VALU has written EXEC",
	},
};

WL_DEFINE_ROWS(wl_scalar_spacing_rows, rows);
