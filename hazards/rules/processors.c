/* What sets a processor apart from its family: gfx1250-strict's restrictions, and gfx13. */
#include "analyzer/isa/decode.h"
#include "hazards/errata/errata.h"
#include "hazards/rules/sources.h"

#define STRICT_ERRORS "LLVM after 23, llvm/test/MC/AMDGPU/gfx1250-strict_err.s"

enum {
	VGPRS_OF_128_FP8 = 16,
	/* The bit of scale_sel that asks for a scale for each 16 values, not each 32. */
	BLOCK16_OF_FP8 = 8,
	BLOCK16_OF_FP4_AND_FP6 = 4,
};

static void check_wmma_shape(const struct wl_site *site)
{
	const struct wl_inst *inst = site->inst;
	const struct wl_operand *a = wl_operand(inst, WL_SRC0);
	if (inst->op == WL_OP_V_WMMA_F32_32X16X128_F4 ||
	    inst->op == WL_OP_V_WMMA_SCALE_F32_32X16X128_F4 ||
	    inst->op == WL_OP_V_WMMA_SCALE16_F32_32X16X128_F4 ||
	    (wl_has_trait(inst, WL_FP8_INPUTS) && a && a->count == VGPRS_OF_128_FP8))
		wl_flag(site, inst);
}

static void check_block_size(const struct wl_site *site)
{
	int64_t scale_sel = wl_field(site->inst, WL_FIELD_SCALE_SEL, 0);
	if (scale_sel >=
	    (wl_has_trait(site->inst, WL_FP8_INPUTS) ? BLOCK16_OF_FP8 : BLOCK16_OF_FP4_AND_FP6))
		wl_flag(site, site->inst);
}

static void check_clamp(const struct wl_site *site)
{
	if (wl_field(site->inst, WL_FIELD_CLAMP, 0))
		wl_flag(site, site->inst);
}

/* Callees come after the function's own instructions, so it is these that are found first. */
static void flag_first_of_function(const struct wl_site *site)
{
	for (const struct wl_inst *inst = site->inst; inst != site->code->insts;)
		if ((--inst)->classes & site->row->pattern.any)
			return;
	wl_flag(site, site->inst);
}

static const struct wl_erratum_row rows[] = {
	{
		.rule.name = "strict-wmma-shape",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX1250_STRICT,
		.rule.in_llvm22 = false,
		.rule.summary = "gfx1250-strict does not have this WMMA",
		.rule.why =
			"The first silicon of gfx1250 lacks the 32x16x128 WMMAs of FP4, and the "
			"16x16x128 ones of FP8 and BF8.",
		.rule.sources = { LLVM_THREAD(222434), STRICT_ERRORS,
				  "ROCm/rocm-systems pull request 9438" },
		.rule.example = { "gfx1250-strict",
				  "-v_wmma_f32_16x16x128_fp8_fp8 v[0:7], v[8:23], v[24:39], "
				  "v[0:7]\n"
				  "+v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], "
				  "v[0:7], 0, 0" },
		.pattern = { .all = WL_WMMA, .none = WL_SPARSE },
		.check = check_wmma_shape,
		.message = "gfx1250-strict does not have a WMMA of this shape",
		.help = "use v_wmma_scale_f32_16x16x128_f8f6f4, twice for 32 rows; a scale of 0 "
			"leaves the values as they are",
	},
	{
		.rule.name = "strict-unscaled-wmma",
		.rule.group = "errata",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX1250_STRICT,
		.rule.in_llvm22 = false,
		.rule.summary = "a WMMA of mixed formats has no scales on gfx1250-strict",
		.rule.why = "LLVM after 23 replaces it with the scaled form on this processor, "
			    "though its assembler accepts it. What goes wrong is not published.",
		.rule.sources = { "LLVM after 23, AMDGPULowerIntrinsics.cpp, visitUnscaledWMMA" },
		.rule.example = { "gfx1250-strict",
				  "-v_wmma_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[0:7]\n"
				  "+v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], "
				  "v[0:7], 0, 0" },
		.pattern = { .ops = { WL_OP_V_WMMA_F32_16X16X128_F8F6F4 } },
		.message = "compilers avoid the unscaled form on gfx1250-strict",
		.help = "use v_wmma_scale_f32_16x16x128_f8f6f4 with scales of 0",
	},
	{
		.rule.name = "strict-block16-scale",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX1250_STRICT,
		.rule.in_llvm22 = false,
		.rule.summary = "a conversion has a scale for each 16 values on gfx1250-strict",
		.rule.why = "That processor scales only blocks of 32. So scale_sel is at most 7 "
			    "from FP8 and BF8, and at most 3 from FP4, FP6 and BF6.",
		.rule.sources = { LLVM_THREAD(222597), STRICT_ERRORS },
		.rule.example = { "gfx1250-strict",
				  "-v_cvt_scale_pk8_f16_fp4 v[0:3], v4, v5 scale_sel:4\n"
				  "+v_cvt_scale_pk8_f16_fp4 v[0:3], v4, v5 scale_sel:3" },
		.pattern = { .all = WL_VALU | WL_VOP3 },
		.check = check_block_size,
		.message = "scale_sel asks for blocks of 16, which gfx1250-strict lacks",
		.help = "scale blocks of 32, or convert first and multiply afterwards",
	},
	{
		.rule.name = "strict-e5m3",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX1250_STRICT,
		.rule.in_llvm22 = false,
		.rule.summary = "a conversion uses the format E5M3 on gfx1250-strict",
		.rule.why = "On these FP8 conversions, clamp selects E5M3, which that processor "
			    "lacks.",
		.rule.sources = { STRICT_ERRORS, LLVM_FEATURE("fp8e5m3-insts") },
		.rule.example = { "gfx1250-strict", "-v_cvt_f32_fp8 v0, v1 clamp\n"
						    "+v_cvt_f32_fp8 v0, v1" },
		.pattern = { .ops = { WL_OP_V_CVT_F32_FP8, WL_OP_V_CVT_PK_FP8_F32,
				      WL_OP_V_CVT_SR_FP8_F32 } },
		.check = check_clamp,
		.message = "clamp selects the format E5M3, which gfx1250-strict lacks",
		.help = "convert with integer and floating-point instructions",
	},
	{
		.rule.name = "hazards-unpublished",
		.rule.group = "errata",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX13,
		.rule.in_llvm22 = false,
		.rule.summary = "the hazards of this processor are not yet published",
		.rule.why =
			"gfx13 is known only from LLVM 23, which has its instructions and no "
			"hazard of its own for it. It is checked by the rules that all of gfx12 "
			"shares, so a function with no other finding may still be wrong. This is "
			"reported once, at the first instruction that is not scalar arithmetic.",
		.rule.sources = { "LLVM 23, AMDGPU.td, the features of gfx1310" },
		.rule.example = { "gfx1310", "-v_mov_b32 v0, 0\n"
					     "+s_nop 0" },
		.pattern = { .any = WL_VALU | WL_SMEM | WL_DS | WL_VMEM | WL_TENSOR | WL_EXPORT |
				    WL_LDSDIR },
		.check = flag_first_of_function,
		.message =
			"the hazards of gfx13 are not yet published, so this function is checked "
			"only by the rules that all of gfx12 shares",
		.help = "to accept that, disable this rule",
	},
};

WL_DEFINE_ROWS(wl_processor_errata, rows);
