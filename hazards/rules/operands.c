/* Instructions that are wrong by themselves on some processors. No guard helps with these. */
#include "analyzer/flow/walk.h"
#include "analyzer/isa/decode.h"
#include "hazards/errata/errata.h"
#include "hazards/rules/llvm22.h"
#include "hazards/rules/sources.h"

static void flag_operand(const struct wl_site *site, const struct wl_operand *operand)
{
	struct wl_hazard *hazard = wl_flag(site, site->inst);
	hazard->reg = operand->reg;
	hazard->count = operand->count;
}

static void name_missing_feature(const struct wl_site *site)
{
	struct wl_arena *arena = site->analysis->arena;
	const struct wl_processor *processor = site->code->processor;
	const char *others = NULL;
	for (size_t n = 0; n < wl_processor_count; n++) {
		const struct wl_processor *other = &wl_processors[n];
		if (!other->generic && wl_same_encoding_family(processor, other) &&
		    wl_processor_has_inst(other, site->inst))
			others = others ? wl_arena_printf(arena, "%s, %s", others, other->name)
					: other->name;
	}
	struct wl_hazard *hazard = wl_flag(site, site->inst);
	hazard->message = wl_arena_printf(
		arena, "%s does not have this instruction, which needs the feature %s",
		processor->name, wl_feature_name(wl_missing_feature(processor, site->inst)));
	if (others)
		hazard->help = wl_arena_printf(arena, "it exists on %s", others);
}

/* One past the wave's last VGPR, or 0 where that depends on a caller. */
static unsigned vgpr_end(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	if (!kernel)
		return 0;
	return WL_VGPR0 + (kernel->accum_offset ? (kernel->accum_offset + 7) & ~7U : kernel->vgprs);
}

static void check_shift_amount(const struct wl_site *site)
{
	const struct wl_operand *amount = wl_operand(site->inst, WL_SRC0);
	if (amount && amount->reg + 1U == vgpr_end(site->code))
		flag_operand(site, amount);
}

static void check_inline_c(const struct wl_site *site)
{
	if (!wl_operand(site->inst, WL_SRC2))
		wl_flag(site, site->inst);
}

static void check_dot_op_sel(const struct wl_site *site)
{
	/* Where the accumulator and result are 16 bits wide, selecting their halves is fine. */
	bool packed = wl_field(site->inst, WL_FIELD_OP_SEL_HI, -1) >= 0;
	if (wl_field(site->inst, WL_FIELD_OP_SEL, 0) & (packed ? 7 : 3))
		wl_flag(site, site->inst);
}

static void check_packed_op_sel(const struct wl_site *site)
{
	if (wl_field(site->inst, WL_FIELD_OP_SEL, 0) == 2)
		wl_flag(site, site->inst);
}

static void check_branch_offset(const struct wl_site *site)
{
	if (wl_field(site->inst, WL_FIELD_SIMM16, 0) == 0x3f)
		wl_flag(site, site->inst);
}

enum {
	/* A half that nothing reads in so many instructions counts as unused. */
	MOST_SEARCHED_FOR_READER = 1024
};

/* The high half of another such instruction's addend only goes into its own high half. */
static bool depends_on_high_half(const struct wl_inst *inst, unsigned reg)
{
	bool is_mad = inst->op == WL_OP_V_MAD_U64_U32 || inst->op == WL_OP_V_MAD_I64_I32;
	WL_FOR_USES(use, inst)
		if (wl_overlaps(use, reg, 1) && use->role != WL_OLD &&
		    !(is_mad && use->role == WL_SRC2 && use->reg != reg))
			return true;
	return false;
}

static bool is_high_half_used(const struct wl_site *site, unsigned reg)
{
	const struct wl_code *code = site->code;
	unsigned searched = 0;
	wl_start_walk(site->forward_walk, (uint32_t)(site->block - code->blocks),
		      (uint32_t)(site->inst - code->insts));
	for (struct wl_span span; wl_next_span(site->forward_walk, &span);) {
		bool ended = false;
		for (uint32_t i = span.first; !ended && i < span.end; i++) {
			const struct wl_inst *inst = &code->insts[i];
			if (depends_on_high_half(inst, reg))
				return true;
			ended = wl_writes(inst, reg, 1) || ++searched > MOST_SEARCHED_FOR_READER;
		}
		if (!ended)
			wl_walk_on(site->forward_walk, &span);
	}
	return false;
}

static void check_addend_overlap(const struct wl_site *site)
{
	const struct wl_operand *result = wl_operand(site->inst, WL_DST);
	const struct wl_operand *addend = wl_operand(site->inst, WL_SRC2);
	if (!result || !addend || addend->reg == result->reg ||
	    !wl_overlaps(addend, result->reg, result->count))
		return;
	bool only_high_half_suffers = result->reg == addend->reg + 1;
	if (!only_high_half_suffers || is_high_half_used(site, result->reg + 1U))
		flag_operand(site, result);
}

static void check_last_vgpr_in_second_half(const struct wl_site *site)
{
	const struct wl_operand *result = wl_operand(site->inst, WL_DST);
	WL_FOR_USES(use, site->inst) {
		if (result && result->count == 2 && use->flags & WL_SECOND_HALF &&
		    use->reg + 1U == vgpr_end(site->code)) {
			flag_operand(site, use);
			return;
		}
	}
}

static void check_wide_scratch_base(const struct wl_site *site)
{
	WL_FOR_USES(use, site->inst) {
		if (use->reg == WL_FLAT_SCRATCH_BASE + 1 && use->count == 2) {
			wl_flag(site, site->inst);
			return;
		}
	}
}

static const struct wl_erratum_row rows[] = {
	{
		.rule.name = "unavailable-instruction",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = false,
		.rule.summary = "the processor does not have this instruction",
		.rule.why = "Other processors with the same encoding have it, but this one lacks "
			    "the feature, and traps or does something else. With --target, this "
			    "shows what would break on another processor.",
		.rule.sources = { "LLVM 22, AMDGPU.td, the FeatureISAVersion lists" },
		.rule.example = { "gfx900",
				  "-.long 0xd3a34000, 0x1c020501 // v_dot2_f32_f16 v0, v1, v2, v0\n"
				  "+v_mad_mix_f32 v0, v1, v2, v0 op_sel_hi:[1,1,0]" },
		.pattern = { .all = WL_UNAVAILABLE },
		.check = name_missing_feature,
	},
	{
		.rule.name = "shift64-last-vgpr",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_trusts_shift,
		.rule.summary = "a 64-bit shift takes its amount from the wave's last VGPR",
		.rule.why = "The shift is wrong when the VGPR after its amount is not allocated. "
			    "LLVM 22 knows this only of gfx90a.",
		.rule.sources = { LLVM_HAZARDS("fixShift64HighRegBug"), LLVM_THREAD(183839) },
		.rule.example = { "gfx90a", "// The kernel owns 128 VGPRs.\n"
					    "-v_lshlrev_b64 v[0:1], v127, v[2:3]\n"
					    "+v_lshlrev_b64 v[0:1], v126, v[2:3]" },
		.pattern = { .ops = { WL_OP_V_LSHLREV_B64, WL_OP_V_LSHRREV_B64,
				      WL_OP_V_ASHRREV_I64 } },
		.check = check_shift_amount,
		.message = "the shift amount is in $r, the last VGPR that the wave owns",
		.help = "copy the amount to another VGPR, or allocate one more",
	},
	{
		.rule.name = "mfma-inline-c",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = false,
		.rule.summary = "an MFMA has an inline constant as C",
		.rule.why = "gfx908 mishandles the constant. LLVM avoids the form when it selects "
			    "instructions.",
		.rule.sources = { LLVM_FEATURE("mfma-inline-literal-bug") },
		.rule.example = { "gfx908", "-.long 0xd3c50000, 0x02020300 // "
					    "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, 0\n"
					    "+v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7]" },
		.pattern = { .all = WL_MFMA },
		.check = check_inline_c,
		.message = "C is an inline constant",
		.help = "write the constant to accumulation registers first",
	},
	{
		.rule.name = "dot-op-sel",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP | WL_GFX11,
		.rule.in_llvm22 = false,
		.rule.summary = "a DOT instruction uses op_sel",
		.rule.why = "These processors mishandle it. LLVM avoids the form when it selects "
			    "instructions.",
		.rule.sources = { "LLVM 22, GCNSubtarget::hasDOTOpSelHazard" },
		.rule.example = { "gfx1100", "-v_dot2_f32_f16 v0, v1, v2, v0 op_sel:[1,0,0]\n"
					     "+v_dot2_f32_f16 v0, v1, v2, v0" },
		.pattern = { .all = WL_DOT | WL_VOP3 },
		.check = check_dot_op_sel,
		.message = "op_sel does not work on a DOT instruction",
		.help = "arrange the halves with a separate instruction",
	},
	{
		.rule.name = "pk-f32-op-sel",
		.rule.group = "errata",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX950,
		.rule.in_llvm22 = false,
		.rule.summary = "v_pk_fma_f32 has op_sel:[0,1,0]",
		.rule.why = "The low result is sometimes lost. Other forms may be affected too; "
			    "only this one has been reported.",
		.rule.sources = { "ROCm/rocMLIR pull request 2459" },
		.rule.example = { "gfx950",
				  "-v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[0:1] op_sel:[0,1,0]\n"
				  "+v_fma_f32 v0, v2, v5, v0\n"
				  "+v_fma_f32 v1, v3, v5, v1" },
		.pattern = { .ops = { WL_OP_V_PK_FMA_F32 } },
		.check = check_packed_op_sel,
		.message = "with op_sel:[0,1,0] the low result is sometimes lost",
		.help = "use two v_fma_f32",
	},
	{
		.rule.name = "branch-3f",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = false,
		.rule.summary = "a branch has the offset 0x3f",
		.rule.why = "gfx10.1 mishandles that one offset. LLVM's assembler pads a branch to "
			    "a label, but not one to a number.",
		.rule.sources = { LLVM_FEATURE("offset-3f-bug"), ACO },
		.rule.example = { "gfx1010", "-s_branch 63\n"
					     "+s_branch 64\n"
					     ".rept 64\n"
					     "s_nop 0\n"
					     ".endr" },
		.pattern = { .all = WL_BRANCH | WL_SOPP },
		.check = check_branch_offset,
		.message = "the branch offset is 0x3f",
		.help = "put an `s_nop 0` after the branch",
	},
	{
		.rule.name = "inst-prefetch",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = false,
		.rule.summary = "s_inst_prefetch is used",
		.rule.why = "It can hang gfx10.1.",
		.rule.sources = { LLVM_FEATURE("inst-fwd-prefetch-bug"), ACO },
		.rule.example = { "gfx1010", "-s_inst_prefetch 1\n"
					     "+s_nop 0" },
		.pattern = { .ops = { WL_OP_S_INST_PREFETCH } },
		.message = "s_inst_prefetch can hang this processor",
		.help = "remove it",
	},
	{
		.rule.name = "mad64-overlap",
		.rule.group = "errata",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX11_0,
		.rule.in_llvm22 = false,
		.rule.summary = "the result of a 64-bit multiply-add overlaps half of its addend",
		.rule.why =
			"One half of the result can be forwarded into the instruction's own second "
			"pass. The very same pair is safe, and MIOpen's kernels also overlap the "
			"factors in every run. Where the low result lies on the high half of the "
			"addend only the high result is at risk, so nothing is reported unless "
			"that is read: LLVM emits this form for 32-bit multiply-adds.",
		.rule.sources = { LLVM_FEATURE("mad-intra-fwd-bug"),
				  "LLVM, test/CodeGen/AMDGPU/mad_64_32.ll",
				  "llvm-project #57610 and #79460" },
		.rule.example = { "gfx1100", "-v_mad_u64_u32 v[5:6], null, v0, v2, v[4:5]\n"
					     "+v_mad_u64_u32 v[5:6], null, v0, v2, v[8:9]\n"
					     "global_store_b64 v1, v[5:6], s[0:1]" },
		.pattern = { .ops = { WL_OP_V_MAD_U64_U32, WL_OP_V_MAD_I64_I32 } },
		.check = check_addend_overlap,
		.message = "the result $r overlaps half of the addend",
		.help = "give the result registers of its own, or exactly the addend's",
	},
	{
		.rule.name = "vopd3-last-vgpr",
		.rule.group = "errata",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "the second half of a 64-bit VOPD3 pair reads the wave's last VGPR",
		.rule.why =
			"LLVM after 22 avoids forming such a pair. No other source has this rule.",
		.rule.sources = { LLVM_THREAD(224741) },
		.rule.example = { "gfx1250", "// The kernel owns 256 VGPRs.\n"
					     "-v_dual_add_f64 v[8:9], v[4:5], v[2:3] :: "
					     "v_dual_mov_b32 v10, v255\n"
					     "+v_dual_add_f64 v[8:9], v[4:5], v[2:3] :: "
					     "v_dual_mov_b32 v10, v251" },
		.pattern = { .all = WL_VOPD3 },
		.check = check_last_vgpr_in_second_half,
		.message = "the second half reads $r, the last VGPR that the wave owns",
		.help = "split the pair, or allocate more VGPRs",
	},
	{
		.rule.name = "scratch-base-hi",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a 64-bit SALU reads src_flat_scratch_base_hi",
		.rule.why = "The operand is misread at that width. LLVM avoids the form when it "
			    "selects instructions.",
		.rule.sources = { "LLVM 22, GCNSubtarget::hasFlatScratchHiInB64InstHazard" },
		.rule.example = { "gfx1250", "-.long 0xbe8001e7 // s_mov_b64 s[0:1], "
					     "src_flat_scratch_base_hi\n"
					     "+s_mov_b32 s0, src_flat_scratch_base_hi" },
		.pattern = { .all = WL_SALU | WL_READS_SGPR },
		.check = check_wide_scratch_base,
		.message = "src_flat_scratch_base_hi is read as a 64-bit operand",
		.help = "read it with a 32-bit instruction",
	},
};

WL_DEFINE_ROWS(wl_operand_errata, rows);
