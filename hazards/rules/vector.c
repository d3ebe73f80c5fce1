/* Wait states around vector registers on gfx8 and gfx9, apart from matrix instructions. */
#include "analyzer/isa/decode.h"
#include "hazards/rules/llvm22.h"
#include "hazards/rules/rewrites.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

enum {
	SDWA_DWORD = 6,
	OP_SEL_RESULT = 8,
	OP_SEL_SOURCE2 = 4
};

/* The dpp_ctrl values that shift lanes out, or fill only some rows. */
static bool leaves_lanes_without_source(int64_t control)
{
	enum {
		ROW_SHL1 = 0x101,
		ROW_SHR15 = 0x11f,
		WAVE_SHL1 = 0x130,
		WAVE_SHR1 = 0x138,
		ROW_BCAST15 = 0x142,
		ROW_BCAST31 = 0x143,
	};
	return (control >= ROW_SHL1 && control <= ROW_SHR15) || control == WAVE_SHL1 ||
	       control == WAVE_SHR1 || control == ROW_BCAST15 || control == ROW_BCAST31;
}

static unsigned keeps_old_lanes(struct wl_pair *pair)
{
	const struct wl_inst *dpp = pair->second;
	bool masked = (wl_field(dpp, WL_FIELD_ROW_MASK, 15) &
		       wl_field(dpp, WL_FIELD_BANK_MASK, 15)) != 15;
	bool unbounded = !wl_field(dpp, WL_FIELD_BOUND_CTRL, 0) &&
			 leaves_lanes_without_source(wl_field(dpp, WL_FIELD_DPP_CTRL, 0));
	return masked || unbounded ? 2 : 0;
}

static bool reads_data_late(const struct wl_inst *store)
{
	const struct wl_operand *data = wl_operand(store, WL_DATA);
	if (!data || data->count <= 2)
		return false;
	const struct wl_operand *resource = wl_operand(store, WL_RESOURCE);
	return !(resource && resource->count == 8);
}

static unsigned until_data_is_read(const struct wl_processor *processor,
				   const struct wl_kind *store)
{
	(void)store;
	return wl_is(processor, WL_GFX942_UP) ? 2 : 1;
}

static unsigned store_data_by_valu(struct wl_pair *pair)
{
	if (!wl_is_buffer_with_sgpr_offset(pair->first))
		return pair->window;
	pair->severity = WL_WARNING;
	return pair->window - 1;
}

static unsigned store_data_by_load(struct wl_pair *pair)
{
	return !wl_is_buffer_with_sgpr_offset(pair->first);
}

/* Whether the result is shifted into a part of its register after the forwarding point. */
static bool places_result_late(const struct wl_inst *inst)
{
	if (inst->classes & WL_SDWA)
		return wl_field(inst, WL_FIELD_DST_SEL, SDWA_DWORD) != SDWA_DWORD;
	if (wl_is_half_mix(inst) || inst->classes & WL_PACKED)
		return wl_is_half_mix(inst);
	int64_t op_sel = wl_field(inst, WL_FIELD_OP_SEL, 0);
	switch (inst->op) {
	case WL_OP_V_CVT_SCALEF32_PK_FP4_F32:
	case WL_OP_V_CVT_SCALEF32_PK_FP4_F16:
	case WL_OP_V_CVT_SCALEF32_PK_FP4_BF16:
	case WL_OP_V_CVT_SCALEF32_SR_PK_FP4_F32:
	case WL_OP_V_CVT_SCALEF32_SR_PK_FP4_F16:
	case WL_OP_V_CVT_SCALEF32_SR_PK_FP4_BF16:
		return true;
	case WL_OP_V_CVT_SR_FP8_F32:
	case WL_OP_V_CVT_SR_BF8_F32:
	case WL_OP_V_CVT_SCALEF32_SR_FP8_F32:
	case WL_OP_V_CVT_SCALEF32_SR_FP8_F16:
	case WL_OP_V_CVT_SCALEF32_SR_FP8_BF16:
	case WL_OP_V_CVT_SCALEF32_SR_BF8_F32:
	case WL_OP_V_CVT_SCALEF32_SR_BF8_F16:
	case WL_OP_V_CVT_SCALEF32_SR_BF8_BF16:
		return op_sel & (OP_SEL_RESULT | OP_SEL_SOURCE2);
	default:
		return op_sel & OP_SEL_RESULT;
	}
}

/* A partial write counts as a read, because ECC needs the rest of the register. */
static bool second_needs_old_value(const struct wl_pair *pair)
{
	const struct wl_operand *operand = pair->second_operand;
	return operand->role != WL_DST || operand->flags & WL_PARTIAL;
}

static unsigned late_result_used(struct wl_pair *pair)
{
	if (wl_is_half_mix(pair->first))
		pair->severity = WL_WARNING;
	return second_needs_old_value(pair);
}

static unsigned late_result_replaced(struct wl_pair *pair)
{
	return !wl_is_half_mix(pair->first);
}

#define STORE_READS_DATA                                                                           \
	{                                                                                          \
		.any = WL_STORE | WL_ATOMIC, .none = WL_DS | WL_SMEM, .operands = WL_USE(WL_DATA)  \
	}
#define MAY_PLACE_LATE                                                                             \
	{                                                                                          \
		.any = WL_SDWA | WL_VOP3, .none = WL_MFMA | WL_ACCVGPR, .operands = WL_DEF(WL_DST) \
	}
#define LANE_SWAPS WL_OP_V_PERMLANE16_SWAP_B32, WL_OP_V_PERMLANE32_SWAP_B32

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "valu-vgpr-dpp",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "DPP reads a VGPR soon after a VALU wrote it",
		.rule.why =
			"The source that crosses lanes bypasses forwarding, so it can be the old "
			"value. LLVM pads for the other sources too, which do not cross lanes.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkDPPHazards"), ACO },
		.rule.example = { "gfx942", "v_add_f32 v0, v1, v2\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_mov_b32_dpp v3, v0 quad_perm:[1,0,3,2]" },
		.first = VALU_WRITES,
		.second = { .all = WL_DPP, .operands = WL_USE(WL_SRC0) },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 2,
		.message = "DPP reads $r $n before the VALU has written it",
	},
	{
		.rule.name = "valu-dpp-old",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary =
			"DPP keeps some lanes of a result register that a VALU has just written",
		.rule.why =
			"LLVM counts the old value of the result as a DPP source. ACO does not, "
			"the guides do not say, and AMD's assembly kernels do not pad here.",
		.rule.sources = { LLVM_HAZARDS("checkDPPHazards") },
		.rule.example = { "gfx942", "v_mov_b32 v3, 0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_mov_b32_dpp v3, v0 row_shr:1" },
		.first = VALU_WRITES,
		.second = { .all = WL_DPP, .operands = WL_DEF(WL_DST) },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 2,
		.need = keeps_old_lanes,
		.message = "LLVM would wait $n more before DPP keeps lanes of $r",
	},
	{
		.rule.name = "valu-exec-dpp",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary = "DPP closely follows a VALU that wrote EXEC",
		.rule.why = "DPP can decide which source lanes are active by the old "
			    "mask." WL_WHY_EXEC_REPLACED,
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkDPPHazards"), ACO },
		.rule.example = { "gfx900", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 3\n"
					    "+s_nop 4\n"
					    "v_mov_b32_dpp v3, v2 row_shr:1" },
		.first = VALU_WRITES_EXEC,
		.second = { .all = WL_DPP },
		.distance = 5,
		.need = wl_unless_exec_replaced,
		.follow = wl_follow_exec_rewrites,
		.message = "DPP issues $n before the VALU has written EXEC",
	},
	{
		.rule.name = "store-data-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_exempts_store,
		.rule.summary = "a VALU overwrites the data of a store wider than 64 bits",
		.rule.why =
			"A wide store reads its data over several cycles, and can store the new "
			"value. It takes 1 wait state, and 2 from gfx942. A buffer store with an "
			"SGPR offset takes one fewer. The guides exempt that form altogether, but "
			"wrong data was measured on gfx950, so it is a warning.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("createsVALUHazard"),
				  LLVM_THREAD(197267) },
		.rule.example = { "gfx942", "global_store_dwordx4 v0, v[4:7], s[0:1]\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_mov_b32 v7, 0" },
		.first = STORE_READS_DATA,
		.second = VALU_WRITES,
		.lowest_register = WL_VGPR0,
		.distance = 2,
		.window = until_data_is_read,
		.need = store_data_by_valu,
		.is_first = reads_data_late,
		.message = "$r is overwritten $n before the store has read it",
	},
	{
		.rule.name = "store-data-load-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = false,
		.rule.summary = "a load directly after a wide store targets the store's data",
		.rule.why = "The wording of the guides covers any write, but a load returns long "
			    "after, and compilers have always emitted this.",
		.rule.sources = { GUIDE_WAIT_STATES },
		.rule.example = { "gfx942", "global_store_dwordx4 v0, v[4:7], s[0:1]\n"
					    "+s_nop 0\n"
					    "ds_read_b32 v4, v1" },
		.first = STORE_READS_DATA,
		.second = { .any = WL_VMEM | WL_DS, .operands = WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 1,
		.need = store_data_by_load,
		.is_first = reads_data_late,
		.message = "a load targets $r directly after a wide store of it",
	},
	{
		.rule.name = "valu-vgpr-readlane",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a lane read directly follows the VALU that wrote its VGPR",
		.rule.why = "v_readlane and v_readfirstlane can return the old value.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_add_u32 v0, v1, v2\n"
					    "+s_nop 0\n"
					    "v_readlane_b32 s0, v0, 5" },
		.first = VALU_WRITES,
		.second = { .ops = { WL_OP_V_READLANE_B32, WL_OP_V_READFIRSTLANE_B32 },
			    .operands = WL_USE(WL_SRC0) },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 1,
		.message = "a lane of $r is read $n before the VALU has written it",
	},
	{
		.rule.name = "trans-forward",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "another kind of VALU directly uses a transcendental result",
		.rule.why = "The transcendental unit does not forward to the main pipe, so the "
			    "reader can get the old value.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_exp_f32 v0, v1\n"
					    "+s_nop 0\n"
					    "v_add_f32 v2, v0, v2" },
		.first = { .all = WL_TRANS, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_VALU, .none = WL_TRANS, .operands = WL_READS },
		.distance = 1,
		.message = "$r is read $n before the transcendental result is ready",
	},
	{
		.rule.name = "dst-sel-forward",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_overlooks_mix,
		.rule.summary =
			"a VALU directly uses a result that was placed in a part of its register",
		.rule.why = "With an SDWA dst_sel, op_sel on the result, or a byte-writing "
			    "conversion, the value is forwarded before it is shifted into place. A "
			    "partial write counts as a use, since it reads the rest of the "
			    "register for ECC. After v_fma_mixlo and v_fma_mixhi this is a "
			    "warning: they write half a register too, but the guides do not name "
			    "them, and LLVM 22 pads only the forms whose first source is f16.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_THREAD(100276),
				  "llvm-project #117844 and #118589" },
		.rule.example = { "gfx942", "v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_1\n"
					    "+s_nop 0\n"
					    "v_or_b32 v2, v0, v2" },
		.first = MAY_PLACE_LATE,
		.second = { .all = WL_VALU, .operands = WL_READS | WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 1,
		.need = late_result_used,
		.is_first = places_result_late,
		.message = "$r is used $n before the partial result is in place",
	},
	{
		.rule.name = "dst-sel-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU directly replaces a result that was placed in a part of "
				"its register",
		.rule.why = "LLVM pads before any write of the register. A write of all of it does "
			    "not read the forwarded value.",
		.rule.sources = { LLVM_HAZARDS("checkVALUHazards") },
		.rule.example = { "gfx942", "v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_1\n"
					    "+s_nop 0\n"
					    "v_mov_b32 v0, 0" },
		.first = MAY_PLACE_LATE,
		.second = VALU_WRITES,
		.lowest_register = WL_VGPR0,
		.distance = 1,
		.need = late_result_replaced,
		.is_first = places_result_late,
		.message = "LLVM would wait $n before $r is written again",
	},
	{
		.rule.name = "cmpx-permlane-swap",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX950,
		.rule.in_llvm22 = true,
		.rule.summary = "a lane swap closely follows v_cmpx",
		.rule.why = "The swap can use the old EXEC." WL_WHY_EXEC_REPLACED,
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkPermlaneHazards") },
		.rule.example = { "gfx950", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n"
					    "v_permlane32_swap_b32 v2, v3" },
		.first = { .all = WL_COMPARE, .writes = WL_WRITES_EXEC },
		.second = { .ops = { LANE_SWAPS } },
		.distance = 4,
		.need = wl_unless_exec_replaced,
		.follow = wl_follow_exec_rewrites,
		.message = "lanes are swapped $n before the compare has written EXEC",
	},
	{
		.rule.name = "valu-permlane-swap",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX950,
		.rule.in_llvm22 = true,
		.rule.summary = "a lane swap uses a VGPR soon after a VALU wrote it",
		.rule.why =
			"Both operands cross lanes and bypass forwarding, so either can be old.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkPermlaneHazards") },
		.rule.example = { "gfx950", "v_add_f32 v2, v0, v1\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_permlane32_swap_b32 v2, v3" },
		.first = VALU_WRITES,
		.second = { .ops = { LANE_SWAPS }, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 2,
		.message = "lanes of $r are swapped $n before the VALU has written it",
	},
};

WL_DEFINE_ROWS(wl_vector_spacing_rows, rows);
