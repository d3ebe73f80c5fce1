/* Wait states around hardware registers, on gfx8 and gfx9. */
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

#define SETREG                                                                                     \
	{                                                                                          \
		.ops = { WL_OP_S_SETREG_B32, WL_OP_S_SETREG_IMM32_B32 }                            \
	}
#define GETREG                                                                                     \
	{                                                                                          \
		.ops = { WL_OP_S_GETREG_B32 }                                                      \
	}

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
};

WL_DEFINE_ROWS(wl_hwreg_spacing_rows, rows);
