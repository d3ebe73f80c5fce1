/* VALU slots around WMMA and SWMMAC. Scalar instructions and s_nop do not count. */
#include "hazards/rules/llvm22.h"
#include "hazards/rules/sources.h"
#include "hazards/rules/wmma_slots.h"
#include "hazards/spacing/spacing.h"

static bool meet_in_a_result(const struct wl_pair *pair)
{
	return pair->first_operand->role == WL_DST || pair->second_operand->role == WL_DST;
}

static unsigned most_before_wmma(const struct wl_processor *processor, const struct wl_kind *first)
{
	return wl_most_slots(processor, first) + 1;
}

static unsigned before_wmma(struct wl_pair *pair)
{
	return wl_wmma_slots(pair->code->processor, pair->first) + 1;
}

static unsigned before_valu(struct wl_pair *pair)
{
	return meet_in_a_result(pair) ? wl_wmma_slots(pair->code->processor, pair->first) : 0;
}

static unsigned from_other_pipe(struct wl_pair *pair)
{
	return meet_in_a_result(pair);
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
		.rule.escapes_llvm22 = wl_llvm22_misses_wmma_use,
		.rule.summary =
			"an XDL WMMA takes another's result as A, B or index before it is ready",
		.rule.why = "It takes one VALU more than wmma-coexec-valu asks for.",
		.rule.sources = { LLVM_HAZARDS("fixWMMACoexecutionHazards"), LLVM_THREAD(203145),
				  STINKYTOFU_COEXEC },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS
				  "v_nop\n"
				  "+v_nop\n"
				  "v_wmma_f32_16x16x32_f16 v[32:39], v[16:23], v[8:15], 0" },
		.first = { .all = XDL_WMMA, .operands = WL_DEF(WL_DST) },
		.second = { .all = XDL_WMMA, .operands = INPUTS },
		.distance = 17,
		.window = most_before_wmma,
		.need = before_wmma,
		.message = "$r is read as an input matrix $n before the WMMA result is ready",
	},
	{
		.rule.name = "wmma-coexec-valu",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_misses_wmma_use,
		.rule.summary =
			"a VALU reads the result of a running WMMA, or writes its result or inputs",
		.rule.why = "VALUs execute beside an XDL WMMA with no interlock. On gfx1250 that "
			    "lasts for 4 VALUs; 1 for 16x16x64 fp8 and for f8f6f4 with two f4 "
			    "inputs; 8 for iu8; and 2 for SWMMAC, 4 with iu8. On gfx1251 it lasts "
			    "for 8, and for 16 with iu8, 16x16x128 fp8, 32x16x128 f4, or f8f6f4 "
			    "that is not all f4. Scalar instructions and s_nop do not count. LLVM "
			    "22 overlooks transcendentals, the results of a VOPD pair and the "
			    "overwriting of C, and has the figures of gfx1250 for gfx1251.",
		.rule.sources = { LLVM_HAZARDS("fixWMMACoexecutionHazards"),
				  "llvm-project #183573, #186269, #203145 and #222932",
				  STINKYTOFU_COEXEC },
		.rule.example = { "gfx1250", WMMA_4_SLOTS THREE_SLOTS "+v_nop\n"
								      "v_mov_b32 v32, v16" },
		.first = { .all = XDL_WMMA, .operands = INPUTS | WL_USE(WL_SRC2) | WL_DEF(WL_DST) },
		.second = { .all = WL_VALU, .none = WL_WMMA, .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 16,
		.window = wl_most_slots,
		.need = before_valu,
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
		.rule.sources = { STINKYTOFU_COEXEC },
		.rule.example = { "gfx1250", "v_add_f64 v[0:1], v[32:33], v[32:33]\n"
					     "+v_nop\n" WMMA_4_SLOTS },
		.first = { .any = WL_F64 | WL_WMMA,
			   .none = WL_XDL,
			   .operands = WL_READS | WL_WRITES },
		.second = { .all = XDL_WMMA, .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 1,
		.need = from_other_pipe,
		.message = "the WMMA uses $r $n too soon after an instruction in another pipe",
	},
};

WL_DEFINE_ROWS(wl_wmma_spacing_rows, rows);
