/* VALU slots around WMMA and SWMMAC. Scalar instructions and s_nop do not count. */
#include "analyzer/isa/decode.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

enum {
	FORMAT_FP4 = 4
};

enum shape {
	OTHER_SHAPE,
	BYTES_K64,
	BYTES_K128,
	FP4_32X16,
	MIXED_FORMATS,
	INTEGER
};

static enum shape shape_of(const struct wl_inst *inst)
{
	switch (inst->op) {
	case WL_OP_V_WMMA_F32_16X16X64_FP8_FP8:
	case WL_OP_V_WMMA_F32_16X16X64_FP8_BF8:
	case WL_OP_V_WMMA_F32_16X16X64_BF8_FP8:
	case WL_OP_V_WMMA_F32_16X16X64_BF8_BF8:
	case WL_OP_V_WMMA_F16_16X16X64_FP8_FP8:
	case WL_OP_V_WMMA_F16_16X16X64_FP8_BF8:
	case WL_OP_V_WMMA_F16_16X16X64_BF8_FP8:
	case WL_OP_V_WMMA_F16_16X16X64_BF8_BF8:
		return BYTES_K64;
	case WL_OP_V_WMMA_F32_16X16X128_FP8_FP8:
	case WL_OP_V_WMMA_F32_16X16X128_FP8_BF8:
	case WL_OP_V_WMMA_F32_16X16X128_BF8_FP8:
	case WL_OP_V_WMMA_F32_16X16X128_BF8_BF8:
	case WL_OP_V_WMMA_F16_16X16X128_FP8_FP8:
	case WL_OP_V_WMMA_F16_16X16X128_FP8_BF8:
	case WL_OP_V_WMMA_F16_16X16X128_BF8_FP8:
	case WL_OP_V_WMMA_F16_16X16X128_BF8_BF8:
		return BYTES_K128;
	case WL_OP_V_WMMA_F32_32X16X128_F4:
	case WL_OP_V_WMMA_SCALE_F32_32X16X128_F4:
	case WL_OP_V_WMMA_SCALE16_F32_32X16X128_F4:
		return FP4_32X16;
	case WL_OP_V_WMMA_F32_16X16X128_F8F6F4:
	case WL_OP_V_WMMA_SCALE_F32_16X16X128_F8F6F4:
	case WL_OP_V_WMMA_SCALE16_F32_16X16X128_F8F6F4:
		return MIXED_FORMATS;
	case WL_OP_V_WMMA_I32_16X16X64_IU8:
	case WL_OP_V_SWMMAC_I32_16X16X128_IU8:
		return INTEGER;
	default:
		return OTHER_SHAPE;
	}
}

static bool is_all_fp4(const struct wl_inst *inst)
{
	return shape_of(inst) == MIXED_FORMATS &&
	       wl_field(inst, WL_FIELD_FORMAT_A, 0) == FORMAT_FP4 &&
	       wl_field(inst, WL_FIELD_FORMAT_B, 0) == FORMAT_FP4;
}

/* The slots in which VALUs run beside an XDL WMMA. The figures are those of LLVM after 22. */
static unsigned gfx1250_slots(const struct wl_inst *inst)
{
	enum shape shape = shape_of(inst);
	if (inst->classes & WL_SPARSE)
		return shape == INTEGER ? 4 : 2;
	return shape == INTEGER ? 8 : shape == BYTES_K64 || is_all_fp4(inst) ? 1 : 4;
}

static unsigned gfx1251_slots(const struct wl_inst *inst)
{
	enum shape shape = shape_of(inst);
	return shape == OTHER_SHAPE || shape == BYTES_K64 || is_all_fp4(inst) ? 8 : 16;
}

static unsigned slots_of(const struct wl_pair *pair)
{
	return wl_is(pair->code->processor, WL_GFX1251) ? gfx1251_slots(pair->first)
							: gfx1250_slots(pair->first);
}

static bool is_write_or_of_result(const struct wl_pair *pair)
{
	return pair->first_operand->role == WL_DST || pair->second_operand->role == WL_DST;
}

/* LLVM 22 has gfx1250's figures for gfx1251 too; gfx1251_extra() reports what lies beyond. */
static unsigned before_wmma(struct wl_pair *pair)
{
	return pair->distance <= gfx1250_slots(pair->first) ? slots_of(pair) + 1 : 0;
}

/* LLVM 22 does not see the results of a VOPD pair. */
static bool is_write_by_pair(const struct wl_pair *pair)
{
	return pair->second->classes & WL_VOPD && pair->second_operand->role == WL_DST;
}

static unsigned before_valu(struct wl_pair *pair)
{
	bool known = pair->distance < gfx1250_slots(pair->first) && !is_write_by_pair(pair);
	return known && is_write_or_of_result(pair) ? slots_of(pair) : 0;
}

static unsigned before_any_valu(struct wl_pair *pair)
{
	return is_write_or_of_result(pair) ? slots_of(pair) : 0;
}

static unsigned gfx1251_extra(struct wl_pair *pair)
{
	unsigned role = pair->second_operand->role;
	if (!(pair->second->classes & WL_WMMA))
		return pair->distance >= gfx1250_slots(pair->first) ? before_any_valu(pair) : 0;
	bool feeds_input = pair->first_operand->role == WL_DST && role != WL_SRC2 && role != WL_DST;
	return feeds_input && pair->distance > gfx1250_slots(pair->first) ? slots_of(pair) + 1 : 0;
}

static unsigned from_other_pipe(struct wl_pair *pair)
{
	return is_write_or_of_result(pair);
}

#define INPUTS (WL_USE(WL_SRC0) | WL_USE(WL_SRC1) | WL_USE(WL_INDEX))
#define XDL_WMMA (WL_WMMA | WL_XDL)
#define WMMA_4_SLOTS "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]\n"
#define THREE_SLOTS "v_nop\nv_nop\nv_nop\n"

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "wmma-ab",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11 | WL_GFX12,
		.rule.in_llvm22 = true,
		.rule.summary = "a WMMA takes the previous one's result as A, B or index",
		.rule.why = "Only C is interlocked between neighbouring WMMAs. Any VALU between "
			    "them is enough; s_nop is not.",
		.rule.sources = { LLVM_HAZARDS("fixWMMAHazards"), ACO },
		.rule.example = { "gfx1100",
				  "v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]\n"
				  "-s_nop 0\n"
				  "+v_nop\n"
				  "v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31]" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = WL_WMMA, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_WMMA, .operands = INPUTS },
		.distance = 1,
		.message = "$r is read as an input matrix $n before the WMMA result is ready",
	},
	{
		.rule.name = "wmma-coexec-wmma",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary =
			"an XDL WMMA takes another's result as A, B or index before it is ready",
		.rule.why = "It takes one VALU more than wmma-coexec-valu asks for.",
		.rule.sources = { LLVM_HAZARDS("fixWMMACoexecutionHazards"), STINKYTOFU },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS
				  "v_nop\n"
				  "+v_nop\n"
				  "v_wmma_f32_16x16x32_f16 v[32:39], v[16:23], v[8:15], 0" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = XDL_WMMA, .operands = WL_DEF(WL_DST) },
		.second = { .all = XDL_WMMA, .operands = INPUTS },
		.distance = 17,
		.need = before_wmma,
		.earns_matrix_credit = true,
		.message = "$r is read as an input matrix $n before the WMMA result is ready",
	},
	{
		.rule.name = "wmma-coexec-valu",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary =
			"a VALU reads the result of a running WMMA, or writes its result or inputs",
		.rule.why = "VALUs execute beside an XDL WMMA with no interlock. On gfx1250 that "
			    "lasts for 4 VALUs; 1 for 16x16x64 fp8 and for f8f6f4 with two f4 "
			    "inputs; 8 for iu8; and 2 for SWMMAC, 4 with iu8. Scalar instructions "
			    "and s_nop do not count.",
		.rule.sources = { LLVM_HAZARDS("fixWMMACoexecutionHazards"), LLVM_AFTER_22,
				  STINKYTOFU },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS "+v_nop\n"
								      "v_mov_b32 v32, v16" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = XDL_WMMA, .operands = INPUTS | WL_DEF(WL_DST) },
		.second = { .all = WL_VALU,
			    .none = WL_WMMA | WL_TRANS,
			    .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 16,
		.need = before_valu,
		.earns_matrix_credit = true,
		.message = "$r is used $n too soon, while the WMMA still runs",
	},
	{
		.rule.name = "wmma-coexec-trans",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a transcendental reads the result of a running WMMA, or writes it "
				"or its inputs",
		.rule.why =
			"This is wmma-coexec-valu for the instructions that LLVM 22 leaves out.",
		.rule.sources = { LLVM_THREAD(186269), STINKYTOFU },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS "+v_nop\n"
								      "v_exp_f32 v32, v16" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = XDL_WMMA, .operands = INPUTS | WL_DEF(WL_DST) },
		.second = { .all = WL_TRANS, .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 16,
		.need = before_any_valu,
		.earns_matrix_credit = true,
		.message = "$r is used $n too soon, while the WMMA still runs",
	},
	{
		.rule.name = "wmma-coexec-vopd",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a VOPD pair writes the result or inputs of a running WMMA",
		.rule.why = "This is wmma-coexec-valu for the writes that LLVM 22 leaves out.",
		.rule.sources = { LLVM_THREAD(183573) },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS
				  "+v_nop\n"
				  "v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = XDL_WMMA, .operands = INPUTS | WL_DEF(WL_DST) },
		.second = { .all = WL_VOPD, .operands = WL_DEF(WL_DST) },
		.distance = 16,
		.need = before_any_valu,
		.earns_matrix_credit = true,
		.message = "$r is written $n too soon, while the WMMA still runs",
	},
	{
		.rule.name = "wmma-c-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a VALU overwrites the C of a running WMMA",
		.rule.why = "This is wmma-coexec-valu for the operand that LLVM 22 leaves out.",
		.rule.sources = { LLVM_THREAD(222932), STINKYTOFU },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS "+v_nop\n"
								      "v_mov_b32 v31, 0" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = XDL_WMMA, .operands = WL_USE(WL_SRC2) },
		.second = { .all = WL_VALU, .none = WL_WMMA, .operands = WL_DEF(WL_DST) },
		.lowest_register = WL_VGPR0,
		.distance = 16,
		.need = before_any_valu,
		.earns_matrix_credit = true,
		.message = "$r is overwritten $n before the WMMA has read it",
	},
	{
		.rule.name = "wmma-coexec-gfx1251",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX1251,
		.rule.in_llvm22 = false,
		.rule.summary =
			"a use of a running WMMA's registers is spaced for gfx1250, not gfx1251",
		.rule.why = "gfx1251 runs a WMMA for 8 VALUs, and for 16 with iu8, 16x16x128 fp8, "
			    "32x16x128 f4, or f8f6f4 that is not all f4. LLVM 22 uses the figures "
			    "of gfx1250.",
		.rule.sources = { LLVM_AFTER_22 },
		.rule.example = { "gfx1251",
				  WMMA_4_SLOTS THREE_SLOTS THREE_SLOTS "v_nop\n"
								       "+v_nop\n"
								       "v_mov_b32 v32, v16" },
		.clock = WL_VALU_SLOTS,
		.first = { .all = XDL_WMMA, .operands = INPUTS | WL_DEF(WL_DST) },
		.second = { .all = WL_VALU, .none = WL_TRANS, .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 17,
		.need = gfx1251_extra,
		.earns_matrix_credit = true,
		.message = "$r is used $n too soon, while the WMMA still runs",
	},
	{
		.rule.name = "fp64-wmma",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary =
			"an XDL WMMA depends on the f64 VALU or f32 WMMA directly before it",
		.rule.why =
			"stinkytofu puts a VALU between the two. No other source has this rule.",
		.rule.sources = { STINKYTOFU },
		.rule.example = { "gfx1250", "v_add_f64 v[0:1], v[32:33], v[32:33]\n"
					     "+v_nop\n" WMMA_4_SLOTS },
		.clock = WL_VALU_SLOTS,
		.first = { .any = WL_F64 | WL_WMMA,
			   .none = WL_XDL,
			   .operands = WL_READS | WL_WRITES },
		.second = { .all = XDL_WMMA, .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 1,
		.need = from_other_pipe,
		.message = "the WMMA uses $r $n too soon after an instruction in another pipe",
	},
};

const struct wl_rule_table wl_wmma_spacing_rows = WL_RULE_TABLE(rows);
