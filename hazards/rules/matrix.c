/*
 * Wait states around MFMA and DOT instructions from gfx90a. P is the first one's passes. The
 * gfx942 figures are in the CDNA3 guide and in LLVM; those of gfx90a and gfx950 are LLVM's.
 */
#include "hazards/rules/llvm22.h"
#include "hazards/rules/rewrites.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

static bool is_small_dgemm(const struct wl_kind *kind)
{
	return kind->classes & WL_DGEMM && kind->passes <= 4;
}

/* gfx950 takes one state more than gfx942 for all but the shortest XDL instructions. */
static unsigned gfx950_extra(const struct wl_processor *processor, unsigned passes)
{
	return wl_is(processor, WL_GFX950) && passes > 2;
}

static unsigned until_single_result(const struct wl_processor *processor,
				    const struct wl_kind *mfma)
{
	return mfma->classes & WL_XDL ? mfma->passes + 3 + gfx950_extra(processor, mfma->passes)
				      : mfma->passes + 2U;
}

static unsigned until_read(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	if (!(mfma->classes & WL_DGEMM))
		return until_single_result(processor, mfma);
	return is_small_dgemm(mfma) ? 6 : wl_is(processor, WL_GFX950) ? 19 : 11;
}

static unsigned until_written(const struct wl_processor *processor, const struct wl_kind *first)
{
	if (first->classes & WL_DOT)
		return 3;
	if (!(first->classes & WL_DGEMM))
		return until_single_result(processor, first);
	return is_small_dgemm(first) ? 6 : 11;
}

static unsigned until_read_by_memory(const struct wl_processor *processor,
				     const struct wl_kind *mfma)
{
	if (!(mfma->classes & WL_DGEMM))
		return until_single_result(processor, mfma);
	return is_small_dgemm(mfma) ? 9 : 18;
}

static unsigned until_forwarded(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	if (is_small_dgemm(mfma))
		return 4;
	return wl_is(processor, WL_GFX942_UP) && mfma->passes == 2 ? 2 : 0;
}

static unsigned onto_same_tuple(struct wl_pair *pair)
{
	bool both_small_dgemm = pair->second->classes & WL_DGEMM && pair->second->passes <= 4;
	bool chains = !(pair->first->classes & WL_DGEMM) || both_small_dgemm;
	return wl_meet_in_same_tuple(pair) && chains ? pair->window : 0;
}

/* The longest wait for a result that is not forwarded as C. */
static unsigned until_accumulated(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	if (mfma->classes & WL_DGEMM)
		return is_small_dgemm(mfma) ? 4 : wl_is(processor, WL_GFX950) ? 17 : 9;
	return mfma->passes + (mfma->classes & WL_XDL ? 1U + wl_is(processor, WL_GFX950) : 0U);
}

static unsigned without_forwarding(struct wl_pair *pair)
{
	const struct wl_processor *processor = pair->code->processor;
	const struct wl_inst *first = pair->first;
	bool same_tuple = wl_meet_in_same_tuple(pair);
	bool to_xdl = pair->second->classes & WL_XDL;
	bool from_sgemm = !(first->classes & (WL_XDL | WL_DGEMM));
	if (same_tuple && wl_is(processor, WL_GFX90A))
		return 0;
	/* The sources disagree on these two; see the rule. */
	if (same_tuple ? first->passes == pair->second->passes : from_sgemm && to_xdl)
		pair->severity = WL_WARNING;

	if (!(first->classes & WL_XDL))
		return first->classes & WL_DGEMM && to_xdl ? 0 : pair->window;
	if (wl_is(processor, WL_GFX90A))
		return first->passes + (unsigned)!to_xdl;
	return to_xdl ? pair->window : first->passes + 1 + gfx950_extra(processor, first->passes);
}

static unsigned until_c_is_read(const struct wl_processor *processor, const struct wl_kind *mfma)
{
	(void)processor;
	return mfma->passes - 1U;
}

static unsigned as_for_valu_write(struct wl_pair *pair)
{
	if (pair->first_operand->role == WL_DST)
		return pair->window;
	return pair->first->classes & WL_XDL ? pair->first->passes - 1U : 0;
}

static unsigned dot_result(struct wl_pair *pair)
{
	unsigned role = pair->second_operand->role;
	if (pair->second->classes & WL_MFMA)
		pair->severity = WL_WARNING;
	/* A load or an MFMA writes its result long after. */
	if (role == WL_DST && (pair->second->classes & (WL_VALU | WL_MFMA)) != WL_VALU)
		return 0;
	bool accumulates = role == WL_SRC2 || role == WL_DST || role == WL_OLD;
	return pair->first->op == pair->second->op && accumulates ? 0 : pair->window;
}

static int follow_dgemm(const struct wl_pair *pair)
{
	return pair->first->classes & WL_DGEMM ? 1 : WL_PATH_ENDS;
}

static unsigned behind_dgemm(struct wl_pair *pair)
{
	return pair->path ? 2 : 0;
}

static bool has_dgemm(const struct wl_code *code)
{
	return code->classes & WL_DGEMM;
}

#define MEMORY (WL_VMEM | WL_DS | WL_EXPORT)
#define MFMA_4_PASSES "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"
#define MFMA_4_PASSES_OTHER_C "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[8:11]\n"

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "mfma-valu-read",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_beyond_llvm22_lookback,
		.rule.summary = "a VALU reads an MFMA result before it is ready",
		.rule.why = "Nothing interlocks the matrix pipe with the VALU, so the reader gets "
			    "the old value. It takes P+3 wait states after an XDL instruction of P "
			    "passes (P+4 on gfx950 above 2 passes), P+2 after an f32 one from "
			    "gfx942, and 6 or 11 (19 on gfx950) after an f64 one. LLVM 22 looks "
			    "back only 19 wait states, one too few for 16 passes on gfx950.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards"),
				  LLVM_THREAD(222040) },
		.rule.example = { "gfx942", MFMA_4_PASSES "-s_nop 5\n"
							  "+s_nop 6\n"
							  "v_add_f32 v8, v4, v9" },
		.first = MFMA_RESULT,
		.second = { .all = WL_VALU, .none = WL_MFMA, .operands = WL_READS },
		.distance = 20,
		.window = until_read,
		.message = "$r is read $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-valu-write",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_beyond_llvm22_lookback,
		.rule.summary = "a VALU writes a register that an MFMA has yet to write",
		.rule.why = "The MFMA result lands later and replaces the new value. The distances "
			    "are those of mfma-valu-read, but LLVM keeps 11 after a 16x16 f64 MFMA "
			    "on gfx950.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx942", MFMA_4_PASSES_OTHER_C "-s_nop 5\n"
								  "+s_nop 6\n"
								  "v_mov_b32 v4, 0" },
		.first = MFMA_RESULT,
		.second = { .all = WL_VALU, .none = WL_MFMA, .operands = WL_WRITES },
		.distance = 20,
		.window = until_written,
		.message = "$r is written $n before the MFMA has written it",
	},
	{
		.rule.name = "mfma-memory-read",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_beyond_llvm22_lookback,
		.rule.summary = "a memory instruction reads an MFMA result before it is ready",
		.rule.why = "The old value is stored, or used as the address. The distances are "
			    "those of mfma-valu-read, but 9 or 18 after an f64 MFMA.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx942", MFMA_4_PASSES "-s_nop 5\n"
							  "+s_nop 6\n"
							  "ds_write_b128 v8, v[4:7]" },
		.first = MFMA_RESULT,
		.second = { .any = MEMORY, .operands = WL_READS },
		.distance = 20,
		.window = until_read_by_memory,
		.message = "$r is read $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-ab",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_beyond_llvm22_lookback,
		.rule.summary =
			"an MFMA takes another's result as A, B or index before it is ready",
		.rule.why = "Only C is forwarded within the matrix pipe. The distances are those "
			    "of mfma-valu-read.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A") },
		.rule.example = { "gfx942", MFMA_4_PASSES
				  "-s_nop 5\n"
				  "+s_nop 6\n"
				  "v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[2:3], 0" },
		.first = MFMA_RESULT,
		.second = { .all = WL_MFMA, .operands = WL_READS & ~WL_USE(WL_SRC2) },
		.distance = 20,
		.window = until_read,
		.message = "$r is read as an input matrix $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-same-c",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a 4x4 MFMA accumulates onto the previous one too soon",
		.rule.why = "A result is forwarded to the same registers as C, but the shortest "
			    "MFMAs end before that path is ready: they need 2 wait states from "
			    "gfx942, and 4 for f64.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A") },
		.rule.example = { "gfx942",
				  "v_mfma_f32_4x4x4_16b_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"
				  "-s_nop 0\n"
				  "+s_nop 1\n"
				  "v_mfma_f32_4x4x4_16b_f16 v[4:7], v[0:1], v[2:3], v[4:7]" },
		.first = MFMA_RESULT,
		.second = MFMA_READS_C,
		.distance = 4,
		.window = until_forwarded,
		.need = onto_same_tuple,
		.message = "$r is accumulated $n before the MFMA result can be forwarded",
	},
	{
		.rule.name = "mfma-overlap-c",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_assumes_forwarding,
		.rule.summary =
			"an MFMA takes another's result as C too soon, where it is not forwarded",
		.rule.why = "A result is forwarded only to the very same registers, and from "
			    "gfx942 only to the same opcode. Otherwise it takes P to P+2 wait "
			    "states after an MFMA of P passes, by target and pipe, and 4 or 9 (17 "
			    "on gfx950) after an f64 one. Two cases are warnings, because the "
			    "sources disagree. For another opcode with as many passes the guide "
			    "grants forwarding, and LLVM after 22 does not. From an f32 MFMA to an "
			    "XDL instruction the guide asks for P wait states, and LLVM for none.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A"),
				  LLVM_THREAD(218363) },
		.rule.example = { "gfx942", MFMA_4_PASSES
				  "-s_nop 3\n"
				  "+s_nop 4\n"
				  "v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[6:9]" },
		.first = MFMA_RESULT,
		.second = MFMA_READS_C,
		.distance = 18,
		.spares_accumulation = true,
		.window = until_accumulated,
		.need = without_forwarding,
		.message = "$r is read as C $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-c-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU overwrites the C of an MFMA that is still reading it",
		.rule.why =
			"An XDL instruction of P passes reads C pass by pass, for P-1 wait states.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx942", MFMA_4_PASSES_OTHER_C "-s_nop 1\n"
								  "+s_nop 2\n"
								  "v_mov_b32 v8, 0" },
		.first = { .all = WL_MFMA | WL_XDL, .operands = WL_USE(WL_SRC2) },
		.second = { .all = WL_VALU, .none = WL_MFMA, .operands = WL_WRITES },
		.distance = 15,
		.window = until_c_is_read,
		.message = "$r is overwritten $n before the MFMA has read it",
	},
	{
		.rule.name = "mfma-load-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_beyond_llvm22_lookback,
		.rule.summary =
			"a load targets the result or C of an MFMA or DOT that is still running",
		.rule.why = "LLVM pads as for a VALU write. The guide names only VALU writers, and "
			    "a load returns later.",
		.rule.sources = { LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx942", MFMA_4_PASSES_OTHER_C "-s_nop 1\n"
								  "+s_nop 2\n"
								  "ds_read_b32 v8, v12" },
		.first = { .any = WL_MFMA | WL_DOT, .operands = WL_DEF(WL_DST) | WL_USE(WL_SRC2) },
		.second = { .any = MEMORY, .operands = WL_WRITES },
		.lowest_register = WL_VGPR0,
		.distance = 20,
		.window = until_written,
		.need = as_for_valu_write,
		.message = "LLVM would wait $n more before a load targets $r",
	},
	{
		.rule.name = "valu-mfma",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "an MFMA reads a register soon after a VALU wrote it",
		.rule.why = "The VALU does not forward to the matrix pipe, so the MFMA can get the "
			    "old value.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A") },
		.rule.example = { "gfx942", "v_mov_b32 v0, 0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n" MFMA_4_PASSES },
		.first = { .all = WL_VALU, .none = WL_MFMA | WL_DOT, .operands = WL_WRITES },
		.second = { .all = WL_MFMA, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 2,
		.message = "the MFMA reads $r $n before the VALU has written it",
	},
	{
		.rule.name = "exec-mfma",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_CDNA,
		.rule.in_llvm22 = true,
		.rule.summary = "an MFMA closely follows a VALU that wrote EXEC",
		.rule.why = "The MFMA can issue under the old mask." WL_WHY_EXEC_REPLACED,
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A") },
		.rule.example = { "gfx942", "v_cmpx_eq_u32 vcc, v8, v9\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n" MFMA_4_PASSES },
		.first = VALU_WRITES_EXEC,
		.second = { .all = WL_MFMA },
		.distance = 4,
		.need = wl_unless_exec_replaced,
		.follow = wl_follow_exec_rewrites,
		.message = "the MFMA issues $n before the VALU has written EXEC",
	},
	{
		.rule.name = "dot-result",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_overlooks_dot,
		.rule.summary = "a DOT result is used before it is ready",
		.rule.why =
			"A DOT result is forwarded only to the accumulator of the same opcode. Any "
			"other reader can get the old value. Where the reader is an MFMA this is a "
			"warning: the guide asks for the wait states, and LLVM makes an exception.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx90a", "v_dot2_f32_f16 v0, v1, v2, v0\n"
					    "-s_nop 1\n"
					    "+s_nop 2\n"
					    "v_mul_f32 v3, v0, v0" },
		.first = { .all = WL_DOT, .operands = WL_DEF(WL_DST) },
		.second = { .any = WL_VALU | MEMORY, .operands = WL_READS | WL_WRITES },
		.distance = 3,
		.need = dot_result,
		.message = "$r is used $n before the DOT result is ready",
	},
	{
		.rule.name = "dgemm-fma64",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "v_fma_f64 or v_fmac_f64 closely follows an f64 MFMA",
		.rule.why = "LLVM keeps the two apart whatever their registers. No guide has this "
			    "rule.",
		.rule.sources = { LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx90a", "v_mfma_f64_4x4x4f64 v[4:5], v[0:1], v[2:3], 0\n"
					    "-s_nop 0\n"
					    "+s_nop 1\n"
					    "v_fma_f64 v[6:7], v[8:9], v[8:9], v[6:7]" },
		.first = { .all = WL_DGEMM },
		.second = { .ops = { WL_OP_V_FMA_F64, WL_OP_V_FMAC_F64 } },
		.distance = 2,
		.message = "an f64 FMA issues $n too soon after an f64 MFMA",
	},
	{
		.rule.name = "dgemm-hides-valu",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A,
		.rule.in_llvm22 = true,
		.rule.summary = "an f64 MFMA stands between a VALU and the memory instruction that "
				"reads it",
		.rule.why = "The hardware then omits the two wait states that it normally inserts.",
		.rule.sources = { LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx90a", "v_mov_b32 v8, 0\n"
					    "v_mfma_f64_4x4x4f64 v[4:5], v[0:1], v[2:3], 0\n"
					    "+s_nop 0\n"
					    "ds_write_b32 v9, v8" },
		.first = VALU_WRITES,
		.second = MEMORY_READS,
		.lowest_register = WL_VGPR0,
		.has_rare_second = true,
		.distance = 2,
		.need = behind_dgemm,
		.follow = follow_dgemm,
		.can_occur = has_dgemm,
		.message = "$r is read $n before the VALU has written it",
	},
};

WL_DEFINE_ROWS(wl_matrix_spacing_rows, rows);
