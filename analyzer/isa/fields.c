/* The traits and fields of a decoded instruction. */
#include "analyzer/isa/decode.h"
#include "analyzer/isa/tables.h"

bool wl_has_trait(const struct wl_inst *inst, enum wl_trait trait)
{
	return wl_details[inst->form].traits >> trait & 1;
}

int64_t wl_field(const struct wl_inst *inst, enum wl_field field, int64_t absent)
{
	const struct wl_details *details = &wl_details[inst->form];
	const struct wl_fields *fields = &wl_fields[details->fields];
	struct wl_bits bits = fields->bits[field];

	if (field == WL_FIELD_SECOND_OP)
		return inst->classes & WL_VOPD ? details->second_op : absent;
	if (field == WL_FIELD_LITERAL) {
		struct wl_bytes literal = wl_literal_of(inst);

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
