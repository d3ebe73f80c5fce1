/*
 * Wait states around gfx908's accumulation registers, which only MFMAs and v_accvgpr_* reach.
 * All figures are LLVM's. P is the MFMA's passes.
 */
#include "hazards/rules/rewrites.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

static unsigned overlapping_c(struct wl_pair *pair)
{
	return wl_meet_in_same_tuple(pair) ? 0 : pair->window;
}

static unsigned until_read(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	(void)processor;
	return mfma->passes + 2U;
}

static unsigned until_written(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	(void)processor;
	return mfma->passes - 1U;
}

static unsigned until_c_is_read(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	(void)processor;
	return mfma->passes > 2 ? mfma->passes - 3U : 0;
}

/* A memory instruction takes its address first, and then its data one register at a time. */
static unsigned until_memory_reads(struct wl_pair *pair)
{
	const struct wl_operand *read = pair->second_operand;
	unsigned place = wl_intersection(*pair->first_operand, *read).reg - read->reg;
	if ((read->role == WL_DATA || read->role == WL_DATA1) &&
	    pair->distance + 1 + place >= pair->window)
		wl_excuse(pair, "data is read after the address, a register at a time");
	return pair->window;
}

static unsigned until_copied(struct wl_pair *pair)
{
	return pair->second_operand->role == WL_SRC2 ? 1 : 3;
}

static int follow_copy(const struct wl_pair *pair)
{
	return pair->first->classes & WL_ACCVGPR ? 1 : WL_PATH_ENDS;
}

static unsigned behind_copy(struct wl_pair *pair)
{
	return pair->path ? until_memory_reads(pair) : 0;
}

static bool has_copy(const struct wl_code *code)
{
	return code->classes & WL_ACCVGPR;
}

#define COPY_IN                                                                                    \
	{                                                                                          \
		.ops = { WL_OP_V_ACCVGPR_WRITE_B32 }, .operands = WL_DEF(WL_DST)                   \
	}
#define SOURCE LLVM_HAZARDS("checkMAIHazards908")
#define MFMA_8_PASSES "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7]\n"

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "acc-read",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "v_accvgpr_read copies an MFMA result before it is ready",
		.rule.why = "The copy gets the old value for P+2 wait states after an MFMA of P "
			    "passes.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908", MFMA_8_PASSES "-s_nop 8\n"
							  "+s_nop 9\n"
							  "v_accvgpr_read_b32 v2, a0" },
		.first = MFMA_RESULT,
		.second = { .ops = { WL_OP_V_ACCVGPR_READ_B32 }, .operands = WL_READS },
		.distance = 18,
		.window = until_read,
		.message = "$r is read $n before the MFMA result is ready",
	},
	{
		.rule.name = "acc-write",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "v_accvgpr_write targets a register that an MFMA has yet to write",
		.rule.why = "The MFMA result replaces the new value for P-1 wait states after an "
			    "MFMA of P passes.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908", MFMA_8_PASSES "-s_nop 5\n"
							  "+s_nop 6\n"
							  "v_accvgpr_write_b32 a0, v2" },
		.first = MFMA_RESULT,
		.second = COPY_IN,
		.distance = 15,
		.window = until_written,
		.message = "$r is written $n before the MFMA has written it",
	},
	{
		.rule.name = "acc-c-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary =
			"v_accvgpr_write overwrites the C of an MFMA that is still reading it",
		.rule.why = "An MFMA reads C for 5 wait states if it has 8 passes, and for 13 if "
			    "it has 16.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908", MFMA_8_PASSES "-s_nop 3\n"
							  "+s_nop 4\n"
							  "v_accvgpr_write_b32 a4, v2" },
		.first = MFMA_READS_C,
		.second = COPY_IN,
		.distance = 13,
		.window = until_c_is_read,
		.message = "$r is overwritten $n before the MFMA has read it",
	},
	{
		.rule.name = "acc-overlap-c",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary =
			"an MFMA's C overlaps another's result without being the same registers",
		.rule.why = "Only an identical tuple is forwarded.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908",
				  MFMA_8_PASSES "-s_nop 0\n"
						"+s_nop 1\n"
						"v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[2:5]" },
		.first = MFMA_RESULT,
		.second = MFMA_READS_C,
		.distance = 2,
		.need = overlapping_c,
		.spares_accumulation = true,
		.message = "$r is read as C $n before the MFMA result is ready",
	},
	{
		.rule.name = "acc-ab",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "an MFMA takes another's result as A or B before it is ready",
		.rule.why = "Only C is forwarded within the matrix pipe.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908",
				  MFMA_8_PASSES "-s_nop 2\n"
						"+s_nop 3\n"
						"v_mfma_f32_16x16x4f32 a[8:11], a0, v1, a[8:11]" },
		.first = MFMA_RESULT,
		.second = { .all = WL_MFMA, .operands = WL_USE(WL_SRC0) | WL_USE(WL_SRC1) },
		.distance = 4,
		.message = "$r is read as an input matrix $n before the MFMA result is ready",
	},
	{
		.rule.name = "acc-write-use",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "an accumulation register is read soon after v_accvgpr_write",
		.rule.why = "The value arrives after 1 wait state as C, and after 3 for any other "
			    "reader.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908", "v_accvgpr_write_b32 a0, v2\n"
					    "-s_nop 1\n"
					    "+s_nop 2\n"
					    "v_accvgpr_read_b32 v3, a0" },
		.first = COPY_IN,
		.second = { .any = WL_MFMA | WL_ACCVGPR, .operands = WL_READS },
		.distance = 3,
		.need = until_copied,
		.message = "$r is read $n before v_accvgpr_write has written it",
	},
	{
		.rule.name = "valu-acc",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary =
			"an MFMA or v_accvgpr_write reads a VGPR soon after a VALU wrote it",
		.rule.why = "The VALU does not forward to the matrix pipe, which can get the old "
			    "value.",
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908", "v_mov_b32 v2, 0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_accvgpr_write_b32 a0, v2" },
		.first = VALU_WRITES,
		.second = { .any = WL_MFMA,
			    .ops = { WL_OP_V_ACCVGPR_WRITE_B32 },
			    .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.register_end = WL_AGPR0,
		.has_rare_second = true,
		.distance = 2,
		.message = "the matrix pipe reads $r $n before the VALU has written it",
	},
	{
		.rule.name = "exec-acc-write",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "v_accvgpr_write closely follows a VALU that wrote EXEC",
		.rule.why = "The copy can run under the old mask." WL_WHY_EXEC_REPLACED,
		.rule.sources = { SOURCE },
		.rule.example = { "gfx908", "v_cmpx_eq_u32 vcc, v0, v1\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n"
					    "v_accvgpr_write_b32 a0, v2" },
		.first = VALU_WRITES_EXEC,
		.second = { .ops = { WL_OP_V_ACCVGPR_WRITE_B32 } },
		.distance = 4,
		.need = wl_unless_exec_replaced,
		.follow = wl_follow_exec_rewrites,
		.message = "v_accvgpr_write issues $n before the VALU has written EXEC",
	},
	{
		.rule.name = "acc-read-memory",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary =
			"a memory instruction reads a VGPR soon after v_accvgpr_read wrote it",
		.rule.why = "The old value is stored, or used as the address. LLVM has one figure "
			    "for all operands, but data is read after the address, a register at a "
			    "time. Where that makes up the distance, this is a note: MIOpen's and "
			    "hipBLASLt's kernels store their results so in every run.",
		.rule.sources = { LLVM_HAZARDS("checkMAILdStHazards") },
		.rule.example = { "gfx908", "v_accvgpr_read_b32 v2, a0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "ds_write_b32 v0, v2" },
		.first = { .ops = { WL_OP_V_ACCVGPR_READ_B32 }, .operands = WL_DEF(WL_DST) },
		.second = MEMORY_READS,
		.distance = 2,
		.need = until_memory_reads,
		.message = "$r is read $n before v_accvgpr_read has written it",
	},
	{
		.rule.name = "acc-hides-valu",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "v_accvgpr_* stands between a VALU and the memory instruction that "
				"reads it",
		.rule.why = "The hardware then omits the wait states that it normally inserts. As "
			    "for acc-read-memory, this is a note for data, which is read after the "
			    "address.",
		.rule.sources = { LLVM_HAZARDS("checkMAILdStHazards") },
		.rule.example = { "gfx908", "v_mov_b32 v2, 0\n"
					    "v_accvgpr_read_b32 v3, a0\n"
					    "+s_nop 0\n"
					    "ds_write_b32 v2, v0" },
		.first = { .all = WL_VALU, .none = WL_MFMA | WL_ACCVGPR, .operands = WL_WRITES },
		.second = MEMORY_READS,
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 2,
		.need = behind_copy,
		.follow = follow_copy,
		.can_occur = has_copy,
		.message = "$r is read $n before the VALU has written it",
	},
};

WL_DEFINE_ROWS(wl_gfx908_spacing_rows, rows);
