/* The fields and constants of a decoded instruction. */
#include "analyzer/isa/tables.h"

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
	case WL_TYPE_BF16:
	case WL_TYPE_BF16X2:
		return f32_constants[index] >> 16;
	default:
		return f32_constants[index];
	}
}

/* A literal either belongs to the form, or follows it. Empty if there is none. */
static struct wl_bytes literal_of(const struct wl_inst *inst)
{
	struct wl_bits own = wl_fields[wl_details[inst->form].fields].bits[WL_FIELD_LITERAL];
	size_t offset = own.width ? own.at / 8 : wl_forms[inst->form].size;

	return (struct wl_bytes){ inst->bytes + offset, inst->size - offset };
}

bool wl_constant_of_code(const struct wl_inst *inst, unsigned code, enum wl_type type,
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
	struct wl_bytes literal = literal_of(inst);

	if (code == WL_CODE_LITERAL64 && literal.size == sizeof(uint64_t))
		*value = wl_le64(literal.data);
	else if (code == WL_CODE_LITERAL && literal.size)
		/* Of a double, 32 bits give the upper half. */
		*value = (uint64_t)wl_le32(literal.data) << (type == WL_TYPE_F64 ? 32 : 0);
	else
		return false;
	return true;
}

bool wl_constant(const struct wl_inst *inst, enum wl_role role, uint64_t *value)
{
	const struct wl_details *details = &wl_details[inst->form];
	const struct wl_item *item = &wl_items[details->items];

	for (const struct wl_item *end = item + details->item_count; item != end; item++) {
		if (item->kind == WL_ITEM_SECOND)
			break;
		if (item->role != role)
			continue;
		if (item->kind == WL_ITEM_LITERAL)
			return wl_constant_of_code(inst, wl_literal_code(item->type), item->type,
						   value);
		if (item->kind != WL_ITEM_REGISTER)
			continue;
		struct wl_operand named =
			wl_meanings[item->table + wl_read_bits(inst->bytes, item->bits)]
				.named.operand;
		unsigned code = named.reg == WL_CODE_NULL ? WL_CODE_ZERO : named.reg;

		return !named.count && wl_constant_of_code(inst, code, item->type, value);
	}
	return false;
}

int64_t wl_field(const struct wl_inst *inst, enum wl_field field, int64_t absent)
{
	const struct wl_details *details = &wl_details[inst->form];
	const struct wl_fields *fields = &wl_fields[details->fields];
	struct wl_bits bits = fields->bits[field];

	if (field == WL_FIELD_SECOND_OP)
		return inst->classes & WL_VOPD ? details->second_op : absent;
	if (field == WL_FIELD_LITERAL) {
		struct wl_bytes literal = literal_of(inst);

		return literal.size ? wl_le32(literal.data) : absent;
	}
	if (!bits.width)
		return absent;
	uint32_t value = wl_read_bits(inst->bytes, bits);

	if (field == WL_FIELD_OFFSET && fields->signed_offset)
		return wl_sign_extend(value, bits.width);
	return value;
}

unsigned wl_access_bytes(const struct wl_inst *inst)
{
	if (wl_details[inst->form].image_traits)
		return wl_image_access_bytes(inst);
	return wl_details[inst->form].access_bytes;
}
