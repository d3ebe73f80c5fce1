#include "sched/advice/products.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operation.h"

enum {
	MULTIPLIES = 1 << 0, /* its first two sources */
	ADDS_FIRST = 1 << 1, /* its first two sources */
	ADDS_THIRD = 1 << 2,
	FLOAT = 1 << 3,
	MIXED = 1 << 4, /* op_sel_hi marks its f16 sources */

	SDWA_BYTE_3 = 3,
	SDWA_WORD_1 = 5,
	SDWA_DWORD = 6,
	SDWA_SRC0_SEXT_BIT = 19, /* in the second dword */
	SDWA_SRC1_SEXT_BIT = 27,

	VISITED_ADDITIONS = 12,
};

static const uint8_t float_shapes[WL_OP_COUNT] = {
	[WL_OP_V_MUL_F32] = FLOAT | MULTIPLIES,
	[WL_OP_V_ADD_F32] = FLOAT | ADDS_FIRST,
	[WL_OP_V_FMA_F32] = FLOAT | MULTIPLIES | ADDS_THIRD,
	[WL_OP_V_FMAC_F32] = FLOAT | MULTIPLIES | ADDS_THIRD,
	[WL_OP_V_MAD_F32] = FLOAT | MULTIPLIES | ADDS_THIRD,
	[WL_OP_V_MAC_F32] = FLOAT | MULTIPLIES | ADDS_THIRD,
	[WL_OP_V_FMA_MIX_F32] = FLOAT | MULTIPLIES | ADDS_THIRD | MIXED,
	[WL_OP_V_MAD_MIX_F32] = FLOAT | MULTIPLIES | ADDS_THIRD | MIXED,
};

/* What it computes once SDWA has selected its sources. All zeros if that is no 32-bit integer. */
static struct wl_operation integer_operation(const struct wl_inst *inst)
{
	struct wl_inst selected = *inst;
	selected.classes &= ~WL_SDWA;
	struct wl_operation operation;
	bool fits = inst->classes & WL_VALU && wl_operation_of(&selected, false, &operation) &&
		    operation.shape == WL_COMPUTES && inst->defs == 1 && inst->operands->count == 1;
	return fits ? operation : (struct wl_operation){ 0 };
}

static unsigned shape_of(const struct wl_inst *inst)
{
	if (float_shapes[inst->op])
		return float_shapes[inst->op];
	struct wl_operation operation = integer_operation(inst);
	enum wl_operator first = operation.first;
	bool multiplies = first == WL_MUL || first == WL_MUL_U24 || first == WL_MUL_I24;
	if ((!multiplies && first != WL_ADD) ||
	    (operation.second != WL_KEEP && operation.second != WL_ADD))
		return 0;
	return (multiplies ? MULTIPLIES : ADDS_FIRST) |
	       (operation.second == WL_ADD ? ADDS_THIRD : 0);
}

static const struct wl_inst *inst_at(const struct wl_chains *chains, uint32_t index)
{
	return &chains->walk.code->insts[index];
}

static bool has_constant(const struct wl_inst *inst, enum wl_role role, uint64_t wanted)
{
	uint64_t value;
	return wl_constant(inst, role, &value) && value == wanted;
}

static bool has_bit(const struct wl_inst *inst, enum wl_field field, enum wl_role source)
{
	return wl_field(inst, field, 0) >> (source - WL_SRC0) & 1;
}

static int64_t sdwa_selection(const struct wl_inst *inst, enum wl_role source)
{
	return wl_field(inst, source == WL_SRC0 ? WL_FIELD_SRC0_SEL : WL_FIELD_SRC1_SEL,
			SDWA_DWORD);
}

bool wl_alters_result(const struct wl_inst *inst)
{
	return inst->classes & (WL_DPP | WL_VOPD) || wl_field(inst, WL_FIELD_CLAMP, 0) ||
	       wl_field(inst, WL_FIELD_OMOD, 0) ||
	       wl_field(inst, WL_FIELD_DST_SEL, SDWA_DWORD) != SDWA_DWORD;
}

static uint32_t source_definition(struct wl_chains *chains, uint32_t inst, enum wl_role source)
{
	const struct wl_operand *operand = wl_operand(inst_at(chains, inst), source);
	return operand ? wl_definition(chains, inst, operand->reg) : WL_NONE;
}

/* How many elements of `bits` down a shift has moved the one at `position`; 0 if it is no such. */
static unsigned shifted_by(const struct wl_inst *inst, unsigned bits, unsigned position)
{
	const struct wl_operand *source = wl_operand(inst, WL_SRC1);
	unsigned width = inst->op == WL_OP_V_LSHRREV_B16 ? 16 : 32;
	uint64_t amount;
	if ((inst->op != WL_OP_V_LSHRREV_B32 && inst->op != WL_OP_V_LSHRREV_B16) || !source ||
	    inst->classes & (WL_SDWA | WL_DPP | WL_VOPD) ||
	    inst->operands[0].flags & WL_HIGH_HALF || !wl_constant(inst, WL_SRC0, &amount) ||
	    amount % bits || amount >= width || amount + (uint64_t)position * bits >= width)
		return 0;
	return ((unsigned)amount + (source->flags & WL_HIGH_HALF ? 16 : 0)) / bits;
}

static struct wl_factor element_of(struct wl_chains *chains, uint32_t inst, enum wl_role source,
				   enum wl_element element, unsigned position)
{
	const struct wl_inst *insts = chains->walk.code->insts;
	if (!wl_operand(&insts[inst], source))
		return (struct wl_factor){ 0 };
	uint32_t definition = source_definition(chains, inst, source);
	unsigned bits = element == WL_HALF_FLOAT ? 16 : 8;
	unsigned shift = definition == WL_NONE ? 0 : shifted_by(&insts[definition], bits, position);
	return (struct wl_factor){
		.element = element,
		.position = position + shift,
		.reg = wl_operand(&insts[shift ? definition : inst], shift ? WL_SRC1 : source)->reg,
		.definition = shift ? source_definition(chains, definition, WL_SRC1) : definition,
		.unpacker = WL_NONE,
	};
}

static struct wl_factor converted_half(struct wl_chains *chains, uint32_t index)
{
	const struct wl_inst *inst = inst_at(chains, index);
	const struct wl_operand *source = wl_operand(inst, WL_SRC0);
	if (inst->op != WL_OP_V_CVT_F32_F16 || !source || wl_field(inst, WL_FIELD_ABS, 0) ||
	    wl_field(inst, WL_FIELD_NEG, 0))
		return (struct wl_factor){ 0 };
	bool high = source->flags & WL_HIGH_HALF || has_bit(inst, WL_FIELD_OP_SEL, WL_SRC0) ||
		    sdwa_selection(inst, WL_SRC0) == SDWA_WORD_1;
	return element_of(chains, index, WL_SRC0, WL_HALF_FLOAT, high);
}

static struct wl_factor extracted_byte(struct wl_chains *chains, uint32_t index)
{
	const struct wl_inst *inst = inst_at(chains, index);
	bool is_signed = inst->op == WL_OP_V_BFE_I32 || inst->op == WL_OP_V_ASHRREV_I32;
	enum wl_element element = is_signed ? WL_SIGNED_BYTE : WL_UNSIGNED_BYTE;
	uint64_t offset;
	if (inst->classes & WL_SDWA)
		return (struct wl_factor){ 0 };
	if ((inst->op == WL_OP_V_BFE_U32 || inst->op == WL_OP_V_BFE_I32) &&
	    has_constant(inst, WL_SRC2, 8) && wl_constant(inst, WL_SRC1, &offset) &&
	    offset % 8 == 0 && offset < 32)
		return element_of(chains, index, WL_SRC0, element, (unsigned)offset / 8);
	if (inst->op == WL_OP_V_AND_B32 && has_constant(inst, WL_SRC0, 0xff))
		return element_of(chains, index, WL_SRC1, element, 0);
	if ((inst->op == WL_OP_V_LSHRREV_B32 || inst->op == WL_OP_V_ASHRREV_I32) &&
	    has_constant(inst, WL_SRC0, 24))
		return element_of(chains, index, WL_SRC1, element, 3);
	return (struct wl_factor){ 0 };
}

static struct wl_factor factor_of(struct wl_chains *chains, uint32_t index, enum wl_role source)
{
	const struct wl_inst *inst = inst_at(chains, index);
	unsigned shape = shape_of(inst);
	if (has_bit(inst, WL_FIELD_ABS, source) || has_bit(inst, WL_FIELD_NEG, source))
		return (struct wl_factor){ 0 };
	if (shape & MIXED && has_bit(inst, WL_FIELD_OP_SEL_HI, source))
		return element_of(chains, index, source, WL_HALF_FLOAT,
				  has_bit(inst, WL_FIELD_OP_SEL, source));

	int64_t selection = sdwa_selection(inst, source);
	if (selection <= SDWA_BYTE_3 && !(shape & FLOAT)) {
		unsigned bit = source == WL_SRC0 ? SDWA_SRC0_SEXT_BIT : SDWA_SRC1_SEXT_BIT;
		bool extends_sign = wl_le32(inst->bytes + 4) >> bit & 1;
		return element_of(chains, index, source,
				  extends_sign ? WL_SIGNED_BYTE : WL_UNSIGNED_BYTE,
				  (unsigned)selection);
	}

	uint32_t unpacker = source_definition(chains, index, source);
	if (selection != SDWA_DWORD || unpacker == WL_NONE ||
	    wl_alters_result(inst_at(chains, unpacker)))
		return (struct wl_factor){ 0 };
	struct wl_factor factor =
		shape & FLOAT ? converted_half(chains, unpacker) : extracted_byte(chains, unpacker);
	factor.unpacker = unpacker;
	return factor;
}

static void add_product(struct wl_chains *chains, uint32_t inst, struct wl_sum *sum)
{
	struct wl_factor a = factor_of(chains, inst, WL_SRC0);
	if (!a.element || sum->count == WL_MAX_PRODUCTS)
		return;
	struct wl_factor b = factor_of(chains, inst, WL_SRC1);
	/* This one takes 24 bits without a sign, which spoils a negative byte. */
	bool drops_sign = integer_operation(inst_at(chains, inst)).first == WL_MUL_U24;
	if (a.element != b.element || a.position != b.position ||
	    (drops_sign && a.element == WL_SIGNED_BYTE))
		return;
	bool swap = a.reg > b.reg;
	sum->products[sum->count++] = (struct wl_product){ inst, { swap ? b : a, swap ? a : b } };
}

/* The instruction that computes `source` of `index` for it alone, in the same arithmetic. */
static uint32_t term_of(struct wl_chains *chains, uint32_t index, enum wl_role source)
{
	const struct wl_inst *inst = inst_at(chains, index);
	const struct wl_operand *operand = wl_operand(inst, source);
	if (!operand || has_bit(inst, WL_FIELD_ABS, source) ||
	    has_bit(inst, WL_FIELD_NEG, source) || (source != WL_SRC2 && inst->classes & WL_SDWA) ||
	    (float_shapes[inst->op] & MIXED && has_bit(inst, WL_FIELD_OP_SEL_HI, source)))
		return WL_NONE;
	uint32_t term = wl_definition(chains, index, operand->reg);
	if (term == WL_NONE)
		return WL_NONE;
	unsigned shape = shape_of(inst_at(chains, term));
	bool fits = shape && (shape & FLOAT) == (shape_of(inst) & FLOAT) &&
		    !wl_alters_result(inst_at(chains, term)) &&
		    wl_is_only_user(chains, term, index, operand->reg);
	return fits ? term : WL_NONE;
}

void wl_find_products(struct wl_chains *chains, uint32_t inst, struct wl_sum *sum)
{
	uint32_t terms[VISITED_ADDITIONS] = { inst };
	unsigned count = !wl_alters_result(inst_at(chains, inst));
	sum->count = 0;
	for (unsigned i = 0; i < count; i++) {
		unsigned shape = shape_of(inst_at(chains, terms[i]));
		if (shape & MULTIPLIES)
			add_product(chains, terms[i], sum);
		for (enum wl_role source = WL_SRC0; source <= WL_SRC2 && count < VISITED_ADDITIONS;
		     source++) {
			if (!(shape & (source == WL_SRC2 ? ADDS_THIRD : ADDS_FIRST)))
				continue;
			terms[count] = term_of(chains, terms[i], source);
			count += terms[count] != WL_NONE;
		}
	}
}

bool wl_unpacks(const struct wl_inst *inst)
{
	if (inst->op == WL_OP_V_BFE_U32 || inst->op == WL_OP_V_BFE_I32)
		return has_constant(inst, WL_SRC2, 8);
	return inst->op == WL_OP_V_CVT_F32_F16 || float_shapes[inst->op] & MIXED ||
	       (inst->classes & WL_SDWA && shape_of(inst) & MULTIPLIES);
}

bool wl_adds(const struct wl_inst *inst)
{
	return shape_of(inst) & (ADDS_FIRST | ADDS_THIRD);
}
