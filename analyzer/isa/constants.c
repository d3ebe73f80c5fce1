/* Inline constants and literals: their values, and how LLVM 22 spells them. */
#include "analyzer/isa/decode.h"
#include "analyzer/isa/spell.h"

enum {
	FLOAT_CONSTANTS = WL_CODE_INV_2PI - WL_CODE_HALF + 1
};

/* 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1 / 2 pi, in each format. */
static const uint16_t f16_constants[FLOAT_CONSTANTS] = {
	0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118,
};
static const uint32_t f32_constants[FLOAT_CONSTANTS] = {
	0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
	0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983,
};
static const uint64_t f64_constants[FLOAT_CONSTANTS] = {
	0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
	0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
	0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882,
};

static uint64_t float_constant(unsigned index, enum wl_type type)
{
	switch (type) {
	case WL_TYPE_I64:
	case WL_TYPE_F64:
		return f64_constants[index];
	case WL_TYPE_F16:
	case WL_TYPE_F16X2:
		return f16_constants[index];
	case WL_TYPE_F16X2_SPLAT:
		return f16_constants[index] * UINT64_C(0x10001);
	case WL_TYPE_BF16:
	case WL_TYPE_BF16X2:
		return f32_constants[index] >> 16;
	default:
		return f32_constants[index];
	}
}

/* A literal either belongs to the form, or follows it. */
struct wl_bytes wl_literal_of(const struct wl_inst *inst)
{
	struct wl_bits own = wl_fields[wl_details[inst->form].fields].bits[WL_FIELD_LITERAL];
	size_t offset = own.width ? own.at / 8 : wl_forms[inst->form].size;

	return (struct wl_bytes){ inst->bytes + offset, inst->size - offset };
}

static bool value_of_code(const struct wl_inst *inst, unsigned code, enum wl_type type,
			  uint64_t *value)
{
	if (code >= WL_CODE_ZERO && code <= WL_CODE_MINUS_16) {
		*value = code <= WL_CODE_64 ? code - WL_CODE_ZERO : WL_CODE_64 - (uint64_t)code;
		return true;
	}
	if (code >= WL_CODE_HALF && code <= WL_CODE_INV_2PI) {
		*value = float_constant(code - WL_CODE_HALF, type);
		return true;
	}
	struct wl_bytes literal = wl_literal_of(inst);

	if (code == WL_CODE_LITERAL64 && literal.size == sizeof(uint64_t))
		*value = wl_le64(literal.data);
	else if (code == WL_CODE_LITERAL && literal.size)
		/* Of a double, 32 bits give the upper half. */
		*value = (uint64_t)wl_le32(literal.data) << (type == WL_TYPE_F64 ? 32 : 0);
	else
		return false;
	return true;
}

static unsigned own_literal_code(enum wl_type type)
{
	return type == WL_TYPE_F64 ? WL_CODE_LITERAL64 : WL_CODE_LITERAL;
}

bool wl_constant_of_half(const struct wl_inst *inst, enum wl_role role, bool second_half,
			 uint64_t *value)
{
	const struct wl_details *details = &wl_details[inst->form];
	unsigned number = wl_role_items[details->role_items].items[second_half][role];

	if (!number)
		return false;
	const struct wl_item *item = &wl_items[details->items + number - 1];

	if (item->kind == WL_ITEM_LITERAL)
		return value_of_code(inst, own_literal_code(item->type), item->type, value);
	struct wl_operand named =
		wl_meanings[item->table + wl_read_bits(inst->bytes, item->bits)].named.operand;
	unsigned code = named.reg == WL_CODE_NULL ? WL_CODE_ZERO : named.reg;

	return !named.count && value_of_code(inst, code, item->type, value);
}

bool wl_constant(const struct wl_inst *inst, enum wl_role role, uint64_t *value)
{
	return wl_constant_of_half(inst, role, false, value);
}

unsigned wl_truth_table(const struct wl_inst *inst)
{
	const struct wl_details *details = &wl_details[inst->form];
	const struct wl_item *item = &wl_items[details->items];

	for (const struct wl_item *end = item + details->item_count; item != end; item++)
		if (item->kind == WL_ITEM_BITOP2 || item->kind == WL_ITEM_BITOP3)
			return wl_truth_table_in(item, wl_read_bits(inst->bytes, item->bits));
	return 0;
}

static bool is_64_bit(enum wl_type type)
{
	return type == WL_TYPE_I64 || type == WL_TYPE_F64;
}

/* The inline constant that has the same value, or 0. */
static unsigned inline_code(uint64_t value, enum wl_type type)
{
	bool is_16_bit = type == WL_TYPE_F16 || type == WL_TYPE_BF16;
	unsigned width = is_64_bit(type) ? 64 : is_16_bit ? 16 : 32;
	uint64_t bits = value & UINT64_MAX >> (64 - width);
	int64_t number = wl_sign_extend(bits, width);

	if (number >= -16 && number <= 64)
		return (unsigned)(number >= 0 ? WL_CODE_ZERO + number : WL_CODE_64 - number);
	for (unsigned i = 0; i < FLOAT_CONSTANTS && type != WL_TYPE_F16X2_LITERAL; i++)
		if (bits == float_constant(i, type))
			return WL_CODE_HALF + i;
	return 0;
}

static char *put_inline_constant(char *out, unsigned code, enum wl_type type)
{
	static const char floats[FLOAT_CONSTANTS][12] = {
		"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494",
	};

	if (code <= WL_CODE_64)
		return wl_put_decimal(out, code - WL_CODE_ZERO);
	if (code <= WL_CODE_MINUS_16)
		return wl_put_decimal(WL_PUT(out, "-"), code - WL_CODE_64);
	if (type == WL_TYPE_I16)
		return wl_put_hex(out, f16_constants[code - WL_CODE_HALF]);
	out = stpcpy(out, floats[code - WL_CODE_HALF]);
	return code == WL_CODE_INV_2PI && is_64_bit(type) ? WL_PUT(out, "309189532") : out;
}

/* lit64() and lit() mark a literal that the assembler would otherwise encode more briefly. */
static char *put_wide_literal(char *out, enum wl_type type, uint64_t value)
{
	if (value <= UINT32_MAX)
		return WL_PUT(wl_put_hex(WL_PUT(out, "lit64("), value), ")");
	return wl_put_hex(out, type == WL_TYPE_F64 && !(uint32_t)value ? value >> 32 : value);
}

static char *put_literal(char *out, unsigned code, enum wl_type type, uint64_t value)
{
	bool is_wide = is_64_bit(type) && (code == WL_CODE_LITERAL64 || type == WL_TYPE_F64);
	bool is_marked = code == WL_CODE_LITERAL && type != WL_TYPE_F64 && type != WL_TYPE_IMM &&
			 type != WL_TYPE_F16X2_LITERAL;
	unsigned shorter = inline_code(value, type);

	if (is_wide && (!shorter || (code == WL_CODE_LITERAL64 && value <= UINT32_MAX)))
		return put_wide_literal(out, type, value);
	if (shorter)
		return is_marked ? WL_PUT(wl_put_hex(WL_PUT(out, "lit("), value), ")")
				 : put_inline_constant(out, shorter, type);
	if (type == WL_TYPE_I16 || type == WL_TYPE_F16 || type == WL_TYPE_BF16)
		return wl_put_hex(out, (uint16_t)value);
	return wl_put_hex(out, (uint32_t)value);
}

char *wl_put_constant(char *out, const struct wl_inst *inst, unsigned code, enum wl_type type)
{
	static const char apertures[][28] = {
		"src_shared_base",   "src_shared_limit",	 "src_private_base",
		"src_private_limit", "src_pops_exiting_wave_id",
	};
	const unsigned first_aperture = WL_CODE_HALF - WL_COUNT_OF(apertures);
	uint64_t value;

	if (value_of_code(inst, code, type, &value))
		return code >= WL_CODE_LITERAL64 ? put_literal(out, code, type, value)
						 : put_inline_constant(out, code, type);
	if (code == WL_CODE_NULL)
		return WL_PUT(out, "null");
	if (code >= first_aperture && code < WL_CODE_HALF)
		return stpcpy(out, apertures[code - first_aperture]);
	return WL_PUT(wl_put_decimal(WL_PUT(out, "/*reserved operand "), code), "*/");
}

char *wl_put_own_literal(char *out, const struct wl_inst *inst, enum wl_type type)
{
	const uint8_t *literal = wl_literal_of(inst).data;

	if (type == WL_TYPE_F64)
		return put_wide_literal(out, type, wl_le64(literal));
	if (type == WL_TYPE_IMM)
		return put_literal(out, WL_CODE_LITERAL, type, wl_le32(literal));
	return wl_put_hex(out, wl_le32(literal));
}
