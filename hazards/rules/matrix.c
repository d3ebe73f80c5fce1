/*
 * Wait states around MFMA and DOT instructions from gfx90a. P is the first one's passes. The
 * gfx942 figures are in the CDNA3 guide and in LLVM; those of gfx90a and gfx950 are LLVM's.
 */
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

/* LLVM 22 stops looking at this distance, one short of what gfx950's longest MFMA needs. */
enum {
	LLVM22_HORIZON = 19
};

static bool on(const struct wl_pair *pair, unsigned archs)
{
	return wl_is(pair->code->processor, archs);
}

static bool is_small_dgemm(const struct wl_inst *inst)
{
	return inst->classes & WL_DGEMM && inst->passes <= 4;
}

/* gfx950 takes one state more than gfx942 for all but the shortest XDL instructions. */
static unsigned gfx950_extra(const struct wl_pair *pair)
{
	return on(pair, WL_GFX950) && pair->first->passes > 2;
}

static unsigned until_single_result(const struct wl_pair *pair)
{
	unsigned passes = pair->first->passes;
	return pair->first->classes & WL_XDL ? passes + 3 + gfx950_extra(pair) : passes + 2;
}

static unsigned within_horizon(const struct wl_pair *pair, unsigned need)
{
	return pair->distance < LLVM22_HORIZON ? need : 0;
}

static unsigned until_read(struct wl_pair *pair)
{
	if (!(pair->first->classes & WL_DGEMM))
		return within_horizon(pair, until_single_result(pair));
	return is_small_dgemm(pair->first) ? 6 : on(pair, WL_GFX950) ? 19 : 11;
}

static unsigned until_written(struct wl_pair *pair)
{
	if (!(pair->first->classes & WL_DGEMM))
		return within_horizon(pair, until_single_result(pair));
	return is_small_dgemm(pair->first) ? 6 : 11;
}

static unsigned until_read_by_memory(struct wl_pair *pair)
{
	if (!(pair->first->classes & WL_DGEMM))
		return within_horizon(pair, until_single_result(pair));
	return is_small_dgemm(pair->first) ? 9 : 18;
}

static unsigned beyond_horizon(struct wl_pair *pair)
{
	unsigned role = pair->second_operand->role;
	bool accumulates = pair->second->classes & WL_MFMA && (role == WL_SRC2 || role == WL_DST);
	bool loads_over = !(pair->second->classes & WL_VALU) && role == WL_DST;
	if (pair->distance < LLVM22_HORIZON || accumulates || loads_over)
		return 0;
	return until_single_result(pair);
}

static bool same_tuple(const struct wl_pair *pair)
{
	return pair->first_operand->reg == pair->second_operand->reg &&
	       pair->first_operand->count == pair->second_operand->count;
}

static unsigned until_forwarded(struct wl_pair *pair)
{
	if (!same_tuple(pair))
		return 0;
	if (is_small_dgemm(pair->first))
		return is_small_dgemm(pair->second) ? 4 : 0;
	return on(pair, WL_GFX942_UP) && pair->first->passes == 2 ? 2 : 0;
}

/* Where the result is not forwarded as C. */
static unsigned until_accumulated(const struct wl_pair *pair)
{
	unsigned passes = pair->first->passes;
	bool to_xdl = pair->second->classes & WL_XDL;
	if (pair->first->classes & WL_DGEMM)
		return to_xdl ? 0 : is_small_dgemm(pair->first) ? 4 : on(pair, WL_GFX950) ? 17 : 9;
	if (!(pair->first->classes & WL_XDL))
		return passes;
	if (on(pair, WL_GFX90A))
		return passes + !to_xdl;
	return passes + 1 + (to_xdl ? on(pair, WL_GFX950) : gfx950_extra(pair));
}

static bool from_sgemm_to_xdl(const struct wl_pair *pair)
{
	return !(pair->first->classes & (WL_XDL | WL_DGEMM)) && pair->second->classes & WL_XDL;
}

static unsigned overlapping_c(struct wl_pair *pair)
{
	return same_tuple(pair) || from_sgemm_to_xdl(pair) ? 0 : until_accumulated(pair);
}

static unsigned overlapping_c_from_sgemm(struct wl_pair *pair)
{
	return same_tuple(pair) ? 0 : until_accumulated(pair);
}

static unsigned changing_opcode(struct wl_pair *pair)
{
	if (!same_tuple(pair) || pair->first->op == pair->second->op)
		return 0;
	if (pair->first->passes == pair->second->passes)
		pair->severity = WL_WARNING;
	return until_accumulated(pair);
}

static unsigned until_c_is_read(struct wl_pair *pair)
{
	return pair->first->passes - 1U;
}

static unsigned as_for_valu_write(struct wl_pair *pair)
{
	if (pair->first->classes & WL_DOT)
		return pair->first_operand->role == WL_DST ? 3 : 0;
	if (pair->first_operand->role == WL_DST)
		return until_written(pair);
	return pair->first->classes & WL_XDL ? until_c_is_read(pair) : 0;
}

static unsigned dot_result(struct wl_pair *pair)
{
	unsigned role = pair->second_operand->role;
	if (role == WL_DST && !(pair->second->classes & WL_VALU))
		return 0;
	bool accumulates = role == WL_SRC2 || role == WL_DST || role == WL_OLD;
	return pair->first->op == pair->second->op && accumulates ? 0 : 3;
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

const struct wl_rule wl_matrix_credit_rule = {
	.name = "matrix-pipe-credit",
	.group = "spacing",
	.severity = WL_NOTE,
	.targets = WL_CDNA | WL_GFX12_5,
	.in_llvm22 = true,
	.summary = "a matrix result is used early by the count, but other matrix instructions lie "
		   "between",
	.why = "LLVM counts each instruction between as one. A matrix instruction cannot issue "
	       "until the pipe is free, and counting that time the result is ready. AMD's assembly "
	       "kernels rely on this; no guide states it.",
	.sources = { LLVM_HAZARDS("checkMAIVALUHazards"), STINKYTOFU, LLVM_THREAD(213201) },
	.example = { "gfx942", "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"
			       "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]\n"
			       "v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[12:15]\n"
			       "-s_nop 3\n"
			       "+s_nop 4\n"
			       "v_mov_b32 v16, v4" },
};

#define MFMA_RESULT                                                                                \
	{                                                                                          \
		.all = WL_MFMA, .operands = WL_DEF(WL_DST)                                         \
	}
#define MFMA_READS_C                                                                               \
	{                                                                                          \
		.all = WL_MFMA, .operands = WL_USE(WL_SRC2)                                        \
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
		.rule.summary = "a VALU reads an MFMA result before it is ready",
		.rule.why = "Nothing interlocks the matrix pipe with the VALU, so the reader gets "
			    "the old value. It takes P+3 wait states after an XDL instruction of P "
			    "passes (P+4 on gfx950 above 2 passes), P+2 after an f32 one from "
			    "gfx942, and 6 or 11 (19 on gfx950) after an f64 one.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx942", MFMA_4_PASSES "-s_nop 5\n"
							  "+s_nop 6\n"
							  "v_add_f32 v8, v4, v9" },
		.first = MFMA_RESULT,
		.second = { .all = WL_VALU, .none = WL_MFMA, .operands = WL_READS },
		.distance = 20,
		.need = until_read,
		.earns_matrix_credit = true,
		.message = "$r is read $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-valu-write",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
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
		.need = until_written,
		.earns_matrix_credit = true,
		.message = "$r is written $n before the MFMA has written it",
	},
	{
		.rule.name = "mfma-memory-read",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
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
		.need = until_read_by_memory,
		.earns_matrix_credit = true,
		.message = "$r is read $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-ab",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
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
		.need = until_read,
		.earns_matrix_credit = true,
		.message = "$r is read as an input matrix $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-last-state",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX950,
		.rule.in_llvm22 = false,
		.rule.summary = "the result of a 16-pass MFMA is used after 19 wait states, not 20",
		.rule.why = "LLVM 22 asks for 20 wait states, but looks back only 19, and so lets "
			    "this one distance through.",
		.rule.sources = { LLVM_THREAD(222040) },
		.rule.example = { "gfx950",
				  "v_mfma_f32_32x32x4_2b_f16 v[32:63], v[0:1], v[2:3], 0\n"
				  "s_nop 15\n"
				  "-s_nop 2\n"
				  "+s_nop 3\n"
				  "v_mov_b32 v4, v32" },
		.first = { .all = WL_MFMA | WL_XDL, .operands = WL_DEF(WL_DST) },
		.second = { .any = WL_VALU | MEMORY, .operands = WL_READS | WL_WRITES },
		.distance = 20,
		.need = beyond_horizon,
		.earns_matrix_credit = true,
		.message = "$r is used $n before the MFMA result is ready",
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
		.need = until_forwarded,
		.earns_matrix_credit = true,
		.message = "$r is accumulated $n before the MFMA result can be forwarded",
	},
	{
		.rule.name = "mfma-overlap-c",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.summary =
			"an MFMA's C overlaps another's result without being the same registers",
		.rule.why = "Only an identical tuple is forwarded. Otherwise it takes P to P+2 "
			    "wait states after an MFMA of P passes, by target and pipe, and 4 or 9 "
			    "(17 on gfx950) after an f64 one.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A") },
		.rule.example = { "gfx942", MFMA_4_PASSES
				  "-s_nop 3\n"
				  "+s_nop 4\n"
				  "v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[6:9]" },
		.first = MFMA_RESULT,
		.second = MFMA_READS_C,
		.distance = 18,
		.need = overlapping_c,
		.earns_matrix_credit = true,
		.message = "$r is read as C $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-sgemm-overlap-c",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = false,
		.rule.summary = "an XDL instruction's C overlaps the result of an f32 MFMA",
		.rule.why = "The guide asks for P wait states after an f32 MFMA of P passes. LLVM "
			    "asks for none.",
		.rule.sources = { GUIDE_MATRIX },
		.rule.example = { "gfx942",
				  "v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, 0\n"
				  "-s_nop 6\n"
				  "+s_nop 7\n"
				  "v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[6:9]" },
		.first = { .all = WL_MFMA, .none = WL_XDL | WL_DGEMM, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_MFMA | WL_XDL, .operands = WL_USE(WL_SRC2) },
		.distance = 16,
		.need = overlapping_c_from_sgemm,
		.message = "$r is read as C $n before the MFMA result is ready",
	},
	{
		.rule.name = "mfma-opcode-change",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX942_UP,
		.rule.in_llvm22 = false,
		.rule.summary =
			"two different MFMA opcodes chain through one accumulator too closely",
		.rule.why =
			"The result is not forwarded, so the distances of mfma-overlap-c apply. "
			"Where both take the same number of passes the guide still grants "
			"forwarding and LLVM after 22 does not, and the finding is a warning.",
		.rule.sources = { GUIDE_MATRIX, LLVM_THREAD(218363) },
		.rule.example = { "gfx942",
				  MFMA_4_PASSES "-s_nop 3\n"
						"+s_nop 4\n"
						"v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, v[4:7]" },
		.first = MFMA_RESULT,
		.second = MFMA_READS_C,
		.distance = 18,
		.need = changing_opcode,
		.earns_matrix_credit = true,
		.message = "another opcode accumulates onto $r $n before the MFMA result is ready",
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
		.need = until_c_is_read,
		.earns_matrix_credit = true,
		.message = "$r is overwritten $n before the MFMA has read it",
	},
	{
		.rule.name = "mfma-load-overwrite",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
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
		.rule.why = "The MFMA can issue under the old mask.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIHazards90A") },
		.rule.example = { "gfx942", "v_cmpx_eq_u32 vcc, v8, v9\n"
					    "-s_nop 2\n"
					    "+s_nop 3\n" MFMA_4_PASSES },
		.first = { .all = WL_VALU, .writes = WL_WRITES_EXEC },
		.second = { .all = WL_MFMA },
		.distance = 4,
		.message = "the MFMA issues $n before the VALU has written EXEC",
	},
	{
		.rule.name = "dot-result",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = true,
		.rule.summary = "a DOT result is used before it is ready",
		.rule.why = "A DOT result is forwarded only to the accumulator of the same opcode. "
			    "Any other reader can get the old value.",
		.rule.sources = { GUIDE_MATRIX, LLVM_HAZARDS("checkMAIVALUHazards") },
		.rule.example = { "gfx90a", "v_dot2_f32_f16 v0, v1, v2, v0\n"
					    "-s_nop 1\n"
					    "+s_nop 2\n"
					    "v_mul_f32 v3, v0, v0" },
		.first = { .all = WL_DOT, .operands = WL_DEF(WL_DST) },
		.second = { .any = WL_VALU | MEMORY,
			    .none = WL_MFMA,
			    .operands = WL_READS | WL_WRITES },
		.distance = 3,
		.need = dot_result,
		.message = "$r is used $n before the DOT result is ready",
	},
	{
		.rule.name = "dot-mfma",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX90A_UP,
		.rule.in_llvm22 = false,
		.rule.summary = "an MFMA reads a DOT result before it is ready",
		.rule.why = "The guide asks for 3 wait states before any other opcode. LLVM makes "
			    "an exception of MFMAs.",
		.rule.sources = { GUIDE_MATRIX },
		.rule.example = { "gfx942", "v_dot2_f32_f16 v0, v1, v2, v0\n"
					    "-s_nop 1\n"
					    "+s_nop 2\n" MFMA_4_PASSES },
		.first = { .all = WL_DOT, .operands = WL_DEF(WL_DST) },
		.second = { .all = WL_MFMA, .operands = WL_READS },
		.distance = 3,
		.message = "the MFMA reads $r $n before the DOT result is ready",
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
		.first = { .all = WL_VALU, .operands = WL_WRITES },
		.second = { .any = WL_VMEM | WL_DS, .operands = WL_READS },
		.lowest_register = WL_VGPR0,
		.distance = 2,
		.need = behind_dgemm,
		.follow = follow_dgemm,
		.can_occur = has_dgemm,
		.message = "$r is read $n before the VALU has written it",
	},
};

const struct wl_rule_table wl_matrix_spacing_rows = WL_RULE_TABLE(rows);
