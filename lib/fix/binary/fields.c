#include "lib/fix/binary/fields.h"

#include "analyzer/load/slices.h"

/* The codes of a scalar source. */
enum {
	ZERO = 128,
	SIXTY_FOUR = 192,
	MINUS_SIXTEEN = 208,
	LITERAL = 255,
};

struct writer {
	const struct wl_processor *processor;
	enum wl_distance_field field;
	uint8_t *bytes;
};

static bool read_back(const struct writer *writer, size_t size, int64_t *value)
{
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	return wl_decode(writer->processor, false, writer->bytes, size, &inst, operands) &&
	       inst.size == size &&
	       wl_read_distance(NULL, &inst, (struct wl_position){ 0 }, writer->field, value);
}

/* Of a scalar ALU instruction, whose first two bytes are its sources. Returns the new size. */
static size_t add_to_constants(uint8_t *bytes, const struct wl_inst *inst, int64_t change,
			       bool as_literal)
{
	if (inst->size > 4) {
		uint64_t literal = inst->size > 8 ? wl_le64(bytes + 4) : wl_le32(bytes + 4);
		wl_store_le(bytes + 4, literal + (uint64_t)change, inst->size - 4U);
		return inst->size;
	}
	uint64_t old = 0;
	bool is_second = wl_constant(inst, WL_SRC1, &old);
	if (!is_second)
		wl_constant(inst, WL_SRC0, &old);
	int64_t value = (int64_t)(old + (uint64_t)change);
	if (!as_literal && value >= SIXTY_FOUR - MINUS_SIXTEEN && value <= SIXTY_FOUR - ZERO) {
		bytes[is_second] = (uint8_t)(value >= 0 ? ZERO + value : SIXTY_FOUR - value);
		return 4;
	}
	/* s_add_pc counts from its own end. */
	if (inst->classes & WL_JUMP)
		return 0;
	bytes[is_second] = LITERAL;
	wl_store_le(bytes + 4, (uint64_t)value, 4);
	return 8;
}

/* Each encoding has the offset somewhere else, so the decoder is asked what each bit is worth. */
static void set_offset(const struct writer *writer, size_t size, int64_t old, int64_t value)
{
	uint8_t flips[WL_LONGEST_HOLDER] = { 0 };
	/* The bits above these choose the instruction. */
	const size_t last_in_first_word = 12;
	for (size_t bit = 0; bit < 8 * size; bit = bit == last_in_first_word ? 32 : bit + 1) {
		uint8_t mask = (uint8_t)(1U << bit % 8);
		int64_t flipped = old;
		writer->bytes[bit / 8] ^= mask;
		bool is_valid = read_back(writer, size, &flipped);
		writer->bytes[bit / 8] ^= mask;
		uint64_t weight = (uint64_t)(flipped ^ old);
		if (is_valid && weight & -weight & (uint64_t)(value ^ old))
			flips[bit / 8] |= mask;
	}
	for (size_t i = 0; i < size; i++)
		writer->bytes[i] ^= flips[i];
}

size_t wl_write_distance(const struct wl_object *object, const struct wl_distance *distance,
			 int64_t value, bool as_literal, uint8_t bytes[WL_LONGEST_HOLDER])
{
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	if (!wl_decode_at(object, distance->holder, &inst, operands) ||
	    inst.size > WL_LONGEST_HOLDER)
		return 0;
	struct writer writer = { object->target.processor, distance->field, bytes };
	size_t size = inst.size;
	memcpy(bytes, inst.bytes, size);

	if (distance->field == WL_IN_BRANCH || distance->field == WL_IN_IMMEDIATE)
		wl_store_le(bytes, (uint64_t)(distance->field == WL_IN_BRANCH ? value / 4 : value),
			    2);
	else if (distance->field == WL_IN_CONSTANTS)
		size = add_to_constants(bytes, &inst,
					(int64_t)((uint64_t)value - (uint64_t)distance->value),
					as_literal);
	else if (distance->field == WL_IN_OFFSET)
		set_offset(&writer, size, distance->value, value);
	int64_t written = 0;
	return size && read_back(&writer, size, &written) && written == value ? size : 0;
}
