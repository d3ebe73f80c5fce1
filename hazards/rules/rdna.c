/* Wait states from gfx10 on. */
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
		.has_rare_second = true,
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
		.guard = { .valu_slots = 1 },
		.message = "v_perm_pk16 needs a single-cycle VALU directly after it",
	},
};

WL_DEFINE_ROWS(wl_rdna_spacing_rows, rows);
