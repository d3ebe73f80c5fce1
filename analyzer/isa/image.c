/*
 * How many registers an image instruction uses, which no single field says. From "Image opcodes"
 * in AMD's RDNA manuals, and as LLVM 22's disassembler counts them.
 */
#include "analyzer/isa/decode.h"
#include "analyzer/isa/tables.h"

static unsigned field_of(const struct wl_inst *inst, unsigned field)
{
	return wl_read_bits(inst->bytes, wl_fields[wl_details[inst->form].fields].bits[field]);
}

static unsigned components(const struct wl_inst *inst)
{
	unsigned enabled = __builtin_popcount(field_of(inst, WL_FIELD_DMASK));

	if (wl_details[inst->form].image_traits & WL_IMAGE_GATHER)
		return 4;
	return enabled ? enabled : 1;
}

unsigned wl_image_access_bytes(const struct wl_inst *inst)
{
	return components(inst) * (field_of(inst, WL_FIELD_D16) ? 2 : 4);
}

static unsigned data_registers(const struct wl_inst *inst, unsigned traits)
{
	unsigned count = components(inst);

	if (traits & WL_IMAGE_PACKED_D16 && field_of(inst, WL_FIELD_D16))
		count = (count + 1) / 2;
	return count + field_of(inst, WL_FIELD_TFE);
}

static unsigned address_registers(const struct wl_inst *inst, unsigned traits)
{
	/* By dim: 1D, 2D, 3D, cube, 1D array, 2D array, 2D MSAA, 2D MSAA array. */
	static const uint8_t coordinates[] = { 1, 2, 3, 3, 2, 3, 3, 4 };
	static const uint8_t axes[] = { 1, 2, 3, 2, 1, 2, 2, 2 };
	const struct wl_details *details = &wl_details[inst->form];

	/* Before gfx10 the dimension is in the descriptor, so only the least count is known. */
	if (!wl_fields[details->fields].bits[WL_FIELD_DIM].width)
		return details->image_words;
	unsigned dim = field_of(inst, WL_FIELD_DIM);
	unsigned count = (traits & WL_IMAGE_COORDINATES ? coordinates[dim] : 0U) +
			 (traits & WL_IMAGE_LEVEL ? 1 : 0);

	if (field_of(inst, WL_FIELD_A16))
		count = (count + 1) / 2;
	if (traits & WL_IMAGE_GRADIENTS)
		count += 2 * axes[dim];
	if (traits & WL_IMAGE_GRADIENTS16)
		count += 2 * ((axes[dim] + 1U) / 2);
	return details->image_words + count;
}

static void set_count(struct wl_operand *operand, unsigned count)
{
	unsigned room = WL_REGISTER_END - operand->reg;

	operand->count = (count < room ? count : room) & 0x3f;
}

unsigned wl_size_image_operands(const struct wl_inst *inst, struct wl_operand *operands,
				unsigned count)
{
	unsigned traits = wl_details[inst->form].image_traits;
	unsigned kept = 0;

	if (!traits)
		return count;
	unsigned addresses_left = address_registers(inst, traits);

	for (unsigned i = 0; i < count; i++) {
		struct wl_operand operand = operands[i];

		if (operand.role == WL_DST || operand.role == WL_DATA) {
			set_count(&operand, data_registers(inst, traits));
		} else if (operand.role == WL_ADDRESS) {
			bool is_last = i + 1 == count || operands[i + 1].role != WL_ADDRESS;

			if (!addresses_left)
				continue;
			if (is_last && traits & WL_IMAGE_LAST_TAKES_REST)
				set_count(&operand, addresses_left);
			addresses_left--;
		}
		operands[kept++] = operand;
	}
	return kept;
}
