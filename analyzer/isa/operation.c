#include "analyzer/isa/operation.h"

#include "analyzer/base/bytes.h"
#include "analyzer/isa/decode.h"

/* Where the sources a, b and c of an operation come from. */
enum layout {
	IN_ORDER,
	SWAPPED,	  /* src1, src0, src2 */
	WITH_ONES,	  /* src0, -1 */
	WITH_SIMM16,	  /* the register, then the signed immediate */
	WITH_UIMM16,	  /* the same, unsigned */
	SIMM16_FIRST,	  /* the signed immediate, then any register */
	UIMM16_FIRST,	  /* the same, unsigned */
	SCALED,		  /* src0, the row's constant, src1 */
	ENDS_IN_CONSTANT, /* src0, src1, the row's constant */
	FIELD_BY_SRC2,	  /* src0, src1, a mask as wide as the constant src2 says */
	FIELD_BY_SRC1,	  /* src0, and position and mask from the constant src1 */
	BY_SCC,		  /* src0, src1, SCC */
	OR_OLD_BY_SCC,	  /* src0 or the signed immediate, the result's register, SCC */
	BY_MASK,	  /* src1, src0, the lane mask */
	SOURCE_THEN_EXEC, /* src0, EXEC */
	EXEC_THEN_SOURCE, /* EXEC, src0 */
};

enum {
	WIDE = 1 << 0,
	SETS_SCC = 1 << 1,
	CARRIES = 1 << 2,
	BORROWS = 1 << 3,
};

/* What an SDWA form selects, after the four bytes. */
enum {
	SDWA_WORD_0 = 4,
	SDWA_DWORD = 6,
};

struct row {
	uint8_t shape, first, second, layout, flags, constant, dependence;
};

#define BOUNDS(op)                                                                                 \
	((op) == WL_MIN || (op) == WL_MIN_SIGNED || (op) == WL_SHIFT_RIGHT ||                      \
	 ((op) >= WL_SHIFT_RIGHT_SIGNED && (op) <= WL_OR_NOT && (op) != WL_XOR))
#define DEPENDENCE(shape, first, second)                                                           \
	((shape) == WL_COMPARES ? WL_NEEDS_NUMBERS                                                 \
	 : (shape) == WL_LOOKS_UP || (shape) == WL_SAVES_EXEC || BOUNDS(first) || BOUNDS(second)   \
		 ? WL_SETS_BOUNDS                                                                  \
	 : (shape) != WL_COMPUTES					    ? WL_PICKS             \
	 : (second) == WL_ADD || ((first) == WL_ADD && (second) == WL_KEEP) ? WL_ADDS              \
	 : (first) == WL_KEEP						    ? WL_MOVES             \
	 : (first) == WL_SUB						    ? WL_SUBTRACTS         \
									    : WL_NEEDS_BOUNDS)
#define ROW(op, shape, first, second, ...)                                                         \
	[WL_OP_##op] = { shape, first, second, __VA_ARGS__, DEPENDENCE(shape, first, second) }
#define BINARY(op, first, layout, flags) ROW(op, WL_COMPUTES, first, WL_KEEP, layout, flags, 0)
#define TERNARY(op, first, second) ROW(op, WL_COMPUTES, first, second, IN_ORDER, 0, 0)
#define BOTH_WIDTHS(op, shape, first, layout, flags)                                               \
	ROW(op##_B32, shape, first, WL_KEEP, layout, (flags), 0),                                  \
		ROW(op##_B64, shape, first, WL_KEEP, layout, WIDE | (flags), 0)
#define BITWISE(op, first) BOTH_WIDTHS(op, WL_COMPUTES, first, IN_ORDER, SETS_SCC)
#define SAVE_EXEC(op, first, layout) BOTH_WIDTHS(op, WL_SAVES_EXEC, first, layout, SETS_SCC)
#define SHIFT_AND_ADD(by)                                                                          \
	ROW(S_LSHL##by##_ADD_U32, WL_COMPUTES, WL_SHIFT_LEFT, WL_ADD, SCALED, 0, by)
#define COMPARE(op, first, layout) ROW(op, WL_COMPARES, first, WL_KEEP, layout, 0, 0)
#define RELATIONS(prefix, unequal, type, less, at_most, plain, swapped)                            \
	COMPARE(prefix##_EQ_##type, WL_EQUAL, plain),                                              \
		COMPARE(prefix##_##unequal##_##type, WL_UNEQUAL, plain),                           \
		COMPARE(prefix##_LT_##type, less, plain),                                          \
		COMPARE(prefix##_LE_##type, at_most, plain),                                       \
		COMPARE(prefix##_GT_##type, less, swapped),                                        \
		COMPARE(prefix##_GE_##type, at_most, swapped)
#define COMPARISONS(prefix, unequal)                                                               \
	RELATIONS(prefix, unequal, U32, WL_LESS, WL_AT_MOST, IN_ORDER, SWAPPED),                   \
		RELATIONS(prefix, unequal, I32, WL_LESS_SIGNED, WL_AT_MOST_SIGNED, IN_ORDER,       \
			  SWAPPED)

static const struct row rows[WL_OP_COUNT] = {
	BOTH_WIDTHS(S_MOV, WL_COMPUTES, WL_KEEP, IN_ORDER, 0),
	BINARY(S_MOVK_I32, WL_KEEP, SIMM16_FIRST, 0),
	BINARY(S_ADD_U32, WL_ADD, IN_ORDER, CARRIES),
	ROW(S_ADDC_U32, WL_COMPUTES, WL_ADD, WL_ADD, BY_SCC, 0, 0),
	BINARY(S_ADD_I32, WL_ADD, IN_ORDER, 0),
	BINARY(S_ADDK_I32, WL_ADD, WITH_SIMM16, 0),
	BINARY(S_SUB_U32, WL_SUB, IN_ORDER, BORROWS),
	ROW(S_SUBB_U32, WL_COMPUTES, WL_SUB, WL_SUB, BY_SCC, 0, 0),
	BINARY(S_ABS_I32, WL_ABS, WITH_ONES, SETS_SCC),
	BINARY(S_SUB_I32, WL_SUB, IN_ORDER, 0),
	BINARY(S_MUL_I32, WL_MUL, IN_ORDER, 0),
	BINARY(S_MULK_I32, WL_MUL, WITH_SIMM16, 0),
	BINARY(S_MUL_HI_U32, WL_MUL_HIGH, IN_ORDER, 0),
	BINARY(S_MIN_U32, WL_MIN, IN_ORDER, 0),
	BINARY(S_MAX_U32, WL_MAX, IN_ORDER, 0),
	BINARY(S_MIN_I32, WL_MIN_SIGNED, IN_ORDER, 0),
	BINARY(S_MAX_I32, WL_MAX_SIGNED, IN_ORDER, 0),
	BINARY(S_LSHL_B32, WL_SHIFT_LEFT, IN_ORDER, SETS_SCC),
	BINARY(S_LSHR_B32, WL_SHIFT_RIGHT, IN_ORDER, SETS_SCC),
	BINARY(S_ASHR_I32, WL_SHIFT_RIGHT_SIGNED, IN_ORDER, SETS_SCC),
	SHIFT_AND_ADD(1),
	SHIFT_AND_ADD(2),
	SHIFT_AND_ADD(3),
	SHIFT_AND_ADD(4),
	ROW(S_BFE_U32, WL_COMPUTES, WL_SHIFT_RIGHT, WL_AND, FIELD_BY_SRC1, SETS_SCC, 0),
	BITWISE(S_AND, WL_AND),
	BITWISE(S_OR, WL_OR),
	BITWISE(S_XOR, WL_XOR),
	BITWISE(S_ANDN2, WL_AND_NOT),
	BITWISE(S_ORN2, WL_OR_NOT),
	BOTH_WIDTHS(S_NOT, WL_COMPUTES, WL_XOR, WITH_ONES, SETS_SCC),
	BOTH_WIDTHS(S_CSELECT, WL_SELECTS, WL_KEEP, BY_SCC, 0),
	BOTH_WIDTHS(S_CMOV, WL_SELECTS, WL_KEEP, OR_OLD_BY_SCC, 0),
	ROW(S_CMOVK_I32, WL_SELECTS, WL_KEEP, WL_KEEP, OR_OLD_BY_SCC, 0, 0),
	SAVE_EXEC(S_AND_SAVEEXEC, WL_AND, SOURCE_THEN_EXEC),
	SAVE_EXEC(S_OR_SAVEEXEC, WL_OR, SOURCE_THEN_EXEC),
	SAVE_EXEC(S_XOR_SAVEEXEC, WL_XOR, SOURCE_THEN_EXEC),
	SAVE_EXEC(S_ANDN1_SAVEEXEC, WL_AND_NOT, EXEC_THEN_SOURCE),
	SAVE_EXEC(S_ANDN2_SAVEEXEC, WL_AND_NOT, SOURCE_THEN_EXEC),
	COMPARISONS(S_CMP, LG),
	RELATIONS(S_CMPK, LG, U32, WL_LESS, WL_AT_MOST, WITH_UIMM16, UIMM16_FIRST),
	RELATIONS(S_CMPK, LG, I32, WL_LESS_SIGNED, WL_AT_MOST_SIGNED, WITH_SIMM16, SIMM16_FIRST),
	ROW(S_CMP_EQ_U64, WL_COMPARES, WL_EQUAL, WL_KEEP, IN_ORDER, WIDE, 0),
	ROW(S_CMP_LG_U64, WL_COMPARES, WL_UNEQUAL, WL_KEEP, IN_ORDER, WIDE, 0),
	ROW(S_BITCMP1_B32, WL_COMPARES, WL_SHIFT_RIGHT, WL_AND, ENDS_IN_CONSTANT, 0, 1),
	ROW(S_BITCMP0_B32, WL_COMPARES, WL_SHIFT_RIGHT, WL_AND_NOT, ENDS_IN_CONSTANT, 0, 1),

	BOTH_WIDTHS(V_MOV, WL_COMPUTES, WL_KEEP, IN_ORDER, 0),
	BINARY(V_ACCVGPR_READ_B32, WL_KEEP, IN_ORDER, 0),
	BINARY(V_ACCVGPR_WRITE_B32, WL_KEEP, IN_ORDER, 0),
	BINARY(V_ACCVGPR_MOV_B32, WL_KEEP, IN_ORDER, 0),
	BINARY(V_ADD_U32, WL_ADD, IN_ORDER, 0),
	BINARY(V_ADD_I32, WL_ADD, IN_ORDER, 0),
	BINARY(V_ADD_CO_U32, WL_ADD, IN_ORDER, 0),
	BINARY(V_SUB_U32, WL_SUB, IN_ORDER, 0),
	BINARY(V_SUB_I32, WL_SUB, IN_ORDER, 0),
	BINARY(V_SUB_CO_U32, WL_SUB, IN_ORDER, 0),
	BINARY(V_SUBREV_U32, WL_SUB, SWAPPED, 0),
	BINARY(V_SUBREV_CO_U32, WL_SUB, SWAPPED, 0),
	BINARY(V_MUL_LO_U32, WL_MUL, IN_ORDER, 0),
	BINARY(V_MUL_LO_I32, WL_MUL, IN_ORDER, 0),
	BINARY(V_MUL_HI_U32, WL_MUL_HIGH, IN_ORDER, 0),
	BINARY(V_MUL_U32_U24, WL_MUL_U24, IN_ORDER, 0),
	BINARY(V_MUL_I32_I24, WL_MUL_I24, IN_ORDER, 0),
	BINARY(V_MIN_U32, WL_MIN, IN_ORDER, 0),
	BINARY(V_MAX_U32, WL_MAX, IN_ORDER, 0),
	BINARY(V_MIN_I32, WL_MIN_SIGNED, IN_ORDER, 0),
	BINARY(V_MAX_I32, WL_MAX_SIGNED, IN_ORDER, 0),
	BINARY(V_LSHLREV_B32, WL_SHIFT_LEFT, SWAPPED, 0),
	BINARY(V_LSHRREV_B32, WL_SHIFT_RIGHT, SWAPPED, 0),
	BINARY(V_ASHRREV_I32, WL_SHIFT_RIGHT_SIGNED, SWAPPED, 0),
	BINARY(V_AND_B32, WL_AND, IN_ORDER, 0),
	BINARY(V_OR_B32, WL_OR, IN_ORDER, 0),
	BINARY(V_XOR_B32, WL_XOR, IN_ORDER, 0),
	BINARY(V_NOT_B32, WL_XOR, WITH_ONES, 0),
	BINARY(V_CVT_F32_U32, WL_TO_FLOAT, WITH_ONES, 0),
	BINARY(V_CVT_U32_F32, WL_FROM_FLOAT, WITH_ONES, 0),
	BINARY(V_RCP_IFLAG_F32, WL_RECIPROCAL, WITH_ONES, 0),
	BINARY(V_MUL_F32, WL_MUL_FLOAT, IN_ORDER, 0),
	TERNARY(V_ADD3_U32, WL_ADD, WL_ADD),
	TERNARY(V_OR3_B32, WL_OR, WL_OR),
	TERNARY(V_XOR3_B32, WL_XOR, WL_XOR),
	TERNARY(V_XAD_U32, WL_XOR, WL_ADD),
	TERNARY(V_AND_OR_B32, WL_AND, WL_OR),
	TERNARY(V_LSHL_ADD_U32, WL_SHIFT_LEFT, WL_ADD),
	TERNARY(V_LSHL_OR_B32, WL_SHIFT_LEFT, WL_OR),
	TERNARY(V_ADD_LSHL_U32, WL_ADD, WL_SHIFT_LEFT),
	TERNARY(V_MAD_U32, WL_MUL, WL_ADD),
	TERNARY(V_MAD_U32_U24, WL_MUL_U24, WL_ADD),
	TERNARY(V_MAD_I32_I24, WL_MUL_I24, WL_ADD),
	/* Of these only the low word, which is all that an LDS address takes. */
	BINARY(V_ADD_U64, WL_ADD, IN_ORDER, 0),
	BINARY(S_ADD_U64, WL_ADD, IN_ORDER, 0),
	BINARY(S_SUB_U64, WL_SUB, IN_ORDER, 0),
	TERNARY(V_MAD_U64_U32, WL_MUL, WL_ADD),
	ROW(V_BFE_U32, WL_COMPUTES, WL_SHIFT_RIGHT, WL_AND, FIELD_BY_SRC2, 0, 0),
	ROW(V_BITOP3_B32, WL_LOOKS_UP, WL_KEEP, WL_KEEP, IN_ORDER, 0, 0),
	ROW(V_CNDMASK_B32, WL_SELECTS, WL_KEEP, WL_KEEP, BY_MASK, 0, 0),
	ROW(V_READFIRSTLANE_B32, WL_FIRST_LANE, WL_KEEP, WL_KEEP, IN_ORDER, 0, 0),
	ROW(V_MBCNT_LO_U32_B32, WL_LANES_BELOW, WL_KEEP, WL_KEEP, ENDS_IN_CONSTANT, 0, 0),
	ROW(V_MBCNT_HI_U32_B32, WL_LANES_BELOW, WL_KEEP, WL_KEEP, ENDS_IN_CONSTANT, 0, 1),
	COMPARISONS(V_CMP, NE),
	COMPARISONS(V_CMPX, NE),
};

/* Of the DPP forms, only a quad_perm that leaves no row or bank out is followed. */
static bool permutes_quads(const struct wl_inst *inst)
{
	return wl_field(inst, WL_FIELD_DPP_CTRL, 0x100) < 0x100 && inst->op == WL_OP_V_MOV_B32 &&
	       wl_field(inst, WL_FIELD_ROW_MASK, 0) == 0xf &&
	       wl_field(inst, WL_FIELD_BANK_MASK, 0) == 0xf;
}

static const struct row *row_of(const struct wl_inst *inst, bool second_half)
{
	static const struct row quad_permutation = { .shape = WL_PERMUTES };
	if (inst->classes & WL_DPP && !(inst->classes & WL_INDEXED) && permutes_quads(inst))
		return &quad_permutation;
	if (inst->classes & (WL_DPP | WL_SDWA | WL_INDEXED))
		return &rows[WL_OP_UNKNOWN];
	return &rows[second_half ? wl_field(inst, WL_FIELD_SECOND_OP, WL_OP_UNKNOWN) : inst->op];
}

/* An SDWA form bounds what it selects. Of the DPP forms, only a move is modelled. */
static enum wl_dependence dependence_of_variant(const struct wl_inst *inst, bool second_half)
{
	if (inst->classes & WL_VOPD)
		return row_of(inst, second_half)->dependence;
	if (!rows[inst->op].shape || (inst->classes & WL_DPP && inst->op != WL_OP_V_MOV_B32))
		return WL_GIVES_UNKNOWN;
	return rows[inst->op].shape == WL_COMPARES ? WL_NEEDS_NUMBERS : WL_SETS_BOUNDS;
}

enum wl_dependence wl_dependence_of(const struct wl_inst *inst, bool second_half)
{
	if (inst->classes & (WL_SDWA | WL_DPP | WL_VOPD))
		return dependence_of_variant(inst, second_half);
	return inst->op == WL_OP_V_LSHRREV_B64 ? WL_TAKES_PART : rows[inst->op].dependence;
}

bool wl_is_modelled(const struct wl_inst *inst)
{
	return row_of(inst, false)->shape || (inst->classes & WL_VOPD && row_of(inst, true)->shape);
}

/* The operands of an instruction, or of one half of a pair. */
struct half {
	const struct wl_inst *inst;
	bool is_second;
	const struct wl_operand *in_role[WL_LANE_MASK + 1]; /* the first; or null */
};

static inline struct half half_of(const struct wl_inst *inst, bool is_second)
{
	struct half half = { inst, is_second, { NULL } };
	for (const struct wl_operand *operand = inst->operands + inst->defs + inst->uses;
	     operand-- != inst->operands;)
		if (operand->role <= WL_LANE_MASK &&
		    !(operand->flags & WL_SECOND_HALF) == !is_second)
			half.in_role[operand->role] = operand;
	return half;
}

static struct wl_source constant(uint64_t bits)
{
	return (struct wl_source){ .reg = WL_IS_CONSTANT, .constant = bits };
}

static struct wl_source named(unsigned reg)
{
	return (struct wl_source){ .reg = (uint16_t)reg };
}

/* What is neither a register nor a constant, such as an aperture, is a register never written. */
static inline struct wl_source source_in(const struct half *half, enum wl_role role)
{
	const struct wl_operand *operand = half->in_role[role];
	uint64_t bits = 0;
	if (operand)
		return named(operand->reg);
	if (role != WL_LANE_MASK && wl_constant_of_half(half->inst, role, half->is_second, &bits))
		return constant(bits);
	return named(WL_NEVER_KNOWN);
}

static void lay_out_immediate(const struct wl_inst *inst, enum layout layout,
			      struct wl_source sources[3])
{
	uint64_t bits = (uint64_t)wl_field(inst, WL_FIELD_SIMM16, 0);
	bool is_signed = layout == WITH_SIMM16 || layout == SIMM16_FIRST;
	bool comes_first = layout == SIMM16_FIRST || layout == UIMM16_FIRST;
	sources[!comes_first] = constant(is_signed ? (uint64_t)(int16_t)bits : bits);
	sources[comes_first] = named(inst->uses ? inst->operands[inst->defs].reg : WL_NEVER_KNOWN);
}

static struct wl_source field_mask(struct wl_source width)
{
	if (width.reg != WL_IS_CONSTANT)
		return named(WL_NEVER_KNOWN);
	return constant(width.constant < 32 ? (UINT64_C(1) << width.constant) - 1 : UINT32_MAX);
}

static inline void lay_out(const struct half *half, const struct row *row,
			   struct wl_source sources[3])
{
	const struct wl_inst *inst = half->inst;
	struct wl_source a = source_in(half, WL_SRC0);
	struct wl_source b = source_in(half, WL_SRC1);
	bool swapped = row->layout == SWAPPED || row->layout == BY_MASK;
	sources[swapped] = a;
	sources[!swapped] = b;
	sources[2] = constant(row->constant);
	switch ((enum layout)row->layout) {
	case IN_ORDER:
	case SWAPPED:
		if (row->second != WL_KEEP || (row->shape == WL_LOOKS_UP && !half->is_second))
			sources[2] = source_in(half, WL_SRC2);
		break;
	case WITH_ONES:
		sources[1] = constant(UINT64_MAX);
		break;
	case WITH_SIMM16:
	case WITH_UIMM16:
	case SIMM16_FIRST:
	case UIMM16_FIRST:
		lay_out_immediate(inst, row->layout, sources);
		break;
	case SCALED:
		sources[1] = constant(row->constant);
		sources[2] = b;
		break;
	case ENDS_IN_CONSTANT:
		break;
	case FIELD_BY_SRC2:
		sources[2] = source_in(half, WL_SRC2);
		sources[2].constant &= 31;
		sources[2] = field_mask(sources[2]);
		break;
	case FIELD_BY_SRC1:
		b.constant = b.constant >> 16 & 127;
		sources[2] = field_mask(b);
		break;
	case BY_SCC:
		sources[2] = named(WL_SCC);
		break;
	case OR_OLD_BY_SCC:
		if (inst->op == WL_OP_S_CMOVK_I32)
			lay_out_immediate(inst, SIMM16_FIRST, sources);
		sources[1] = source_in(half, WL_DST);
		sources[2] = named(WL_SCC);
		break;
	case BY_MASK:
		sources[2] = source_in(half, WL_LANE_MASK);
		break;
	case SOURCE_THEN_EXEC:
		sources[1] = named(WL_EXEC);
		break;
	case EXEC_THEN_SOURCE:
		sources[0] = named(WL_EXEC);
		sources[1] = a;
		break;
	}
}

static bool has_modifiers(const struct wl_inst *inst)
{
	return inst->classes & (WL_VOP3 | WL_VOPD3) && !(inst->classes & WL_ACCVGPR) &&
	       (wl_field(inst, WL_FIELD_CLAMP, 0) || wl_field(inst, WL_FIELD_OMOD, 0) ||
		wl_field(inst, WL_FIELD_NEG, 0) || wl_field(inst, WL_FIELD_ABS, 0) ||
		wl_field(inst, WL_FIELD_OP_SEL, 0));
}

bool wl_operation_of(const struct wl_inst *inst, bool second_half, struct wl_operation *operation)
{
	const struct row *row = row_of(inst, second_half);
	if (!row->shape || has_modifiers(inst))
		return false;

	operation->shape = row->shape;
	operation->first = row->first;
	operation->second = row->second;
	operation->words = row->flags & WIDE ? 2 : 1;
	operation->scc = row->flags & SETS_SCC	? WL_SCC_IF_SET
			 : row->flags & CARRIES ? WL_SCC_CARRY
			 : row->flags & BORROWS ? WL_SCC_BORROW
						: WL_SCC_NOT_MODELLED;
	struct half half = half_of(inst, second_half);
	operation->result = half.in_role[WL_DST];
	operation->truth_table = row->shape == WL_LOOKS_UP ? wl_truth_table(inst) : 0;
	lay_out(&half, row, operation->sources);
	if (row->shape == WL_PERMUTES)
		operation->sources[1] = constant((uint64_t)wl_field(inst, WL_FIELD_DPP_CTRL, 0));
	/* v_mbcnt gives the lane's number only when it counts every lane. */
	return row->shape != WL_LANES_BELOW ||
	       (operation->sources[0].reg == WL_IS_CONSTANT &&
		(uint32_t)operation->sources[0].constant == UINT32_MAX);
}

static bool shifts_high_word(const struct wl_inst *inst, struct wl_operation *operation)
{
	const struct wl_operand *pair = wl_operand(inst, WL_SRC1);
	uint64_t amount = 0;
	if (!pair || !wl_constant(inst, WL_SRC0, &amount) || !(amount & 32) || has_modifiers(inst))
		return false;
	operation->first = WL_SHIFT_RIGHT;
	operation->sources[0] = named(pair->reg + 1);
	operation->sources[1] = constant(amount & 31);
	return true;
}

static bool selects_fields(const struct wl_inst *inst, struct wl_operation *operation)
{
	/* In the second dword: sext, neg and abs of both sources; and clamp and omod. */
	const uint32_t source_modifiers = 0x38380000;
	const uint32_t result_modifiers = 0xe000;
	const struct row *row = &rows[inst->op];
	uint32_t refused = source_modifiers | (row->shape == WL_COMPARES ? 0 : result_modifiers);
	if ((row->shape != WL_COMPUTES && row->shape != WL_COMPARES) || row->second != WL_KEEP ||
	    wl_le32(inst->bytes + 4) & refused ||
	    wl_field(inst, WL_FIELD_DST_SEL, SDWA_DWORD) != SDWA_DWORD)
		return false;
	operation->shape = row->shape;
	operation->first = row->first;
	struct half half = half_of(inst, false);
	lay_out(&half, row, operation->sources);
	for (unsigned n = 0; n < 2; n++) {
		unsigned select = (unsigned)wl_field(
			inst, n ? WL_FIELD_SRC1_SEL : WL_FIELD_SRC0_SEL, SDWA_DWORD);
		struct wl_source *source = &operation->sources[n ^ (row->layout == SWAPPED)];
		if (select >= SDWA_DWORD)
			continue;
		source->bits = select < SDWA_WORD_0 ? 8 : 16;
		source->first_bit = (uint8_t)(source->bits * (select % SDWA_WORD_0));
	}
	return true;
}

bool wl_operation_on_parts(const struct wl_inst *inst, struct wl_operation *operation)
{
	if (inst->classes & WL_INDEXED ||
	    !(inst->classes & WL_SDWA || inst->op == WL_OP_V_LSHRREV_B64))
		return false;
	*operation = (struct wl_operation){ .shape = WL_COMPUTES,
					    .words = 1,
					    .result = wl_operand(inst, WL_DST) };
	return inst->classes & WL_SDWA ? selects_fields(inst, operation)
				       : shifts_high_word(inst, operation);
}

bool wl_is_modelled_with_parts(const struct wl_inst *inst)
{
	struct wl_operation operation;
	return wl_is_modelled(inst) || wl_operation_on_parts(inst, &operation);
}
