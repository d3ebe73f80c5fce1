#include "analyzer/isa/decode.h"

#include "analyzer/isa/tables.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The part of a tally from one of its counts up to the next. */
static uint32_t tallied(uint32_t tally, uint32_t count, uint32_t next_count)
{
	return (tally & (next_count - 1)) / count;
}

static unsigned operands_in(uint32_t tally)
{
	return tallied(tally, WL_TALLY_OPERAND, WL_TALLY_RESULT);
}

/* Writes the operand in any case, but counts it only if it is a register: that needs no branch. */
static inline uint32_t add_operand(const struct wl_slot *slot, unsigned value, uint32_t tally,
				   struct wl_operand *operands)
{
	const struct wl_meaning *meaning = &wl_meanings[slot->meanings + value];
	union wl_packed_operand joined = { .bits = slot->purpose.bits | meaning->named.bits };

	operands[operands_in(tally)] = joined.operand;
	return tally + meaning->tally;
}

static inline unsigned slot_value(const struct wl_slot *slot, const uint8_t *bytes)
{
	return wl_le32(bytes + slot->byte) >> slot->shift & slot->mask;
}

static inline uint32_t read_simple_slots(const struct wl_form *form, const uint8_t *bytes,
					 struct wl_operand *operands)
{
	const struct wl_slot *slots = &wl_slots[form->slots];
	uint32_t tally = 0;

#pragma GCC unroll 4
	for (unsigned i = 0; i < WL_SIMPLE_SLOTS; i++)
		tally = add_operand(&slots[i], slot_value(&slots[i], bytes), tally, operands);
	return tally;
}

static uint32_t read_slots(const struct wl_inst *inst, struct wl_operand *operands)
{
	const struct wl_form *form = &wl_forms[inst->form];
	const struct wl_slot *slot = &wl_slots[form->slots];
	const struct wl_slot *end = slot + (form->slot_count ? form->slot_count : WL_SIMPLE_SLOTS);
	const uint8_t *bytes = inst->bytes;
	uint32_t tally = 0;

	for (; slot != end; slot++) {
		unsigned upper = bytes[slot->upper_at / 8] >> slot->upper_at % 8 & !!slot->upper_at;

		tally = add_operand(slot, slot_value(slot, bytes) + upper * (slot->mask + 1u),
				    tally, operands);
	}
	if (UNLIKELY(form->classes & WL_IMAGE)) {
		unsigned count = operands_in(tally);

		tally -= count - wl_size_image_operands(inst, operands, count);
	}
	return tally;
}

unsigned wl_read_operands(const struct wl_inst *inst, struct wl_operand operands[WL_MAX_OPERANDS])
{
	return operands_in(read_slots(inst, operands));
}

static inline void apply_tally(struct wl_inst *inst, uint64_t classes, uint32_t tally)
{
	unsigned results = tallied(tally, WL_TALLY_RESULT, WL_TALLY_SCALAR_RESULT);
	bool writes_sgpr = tallied(tally, WL_TALLY_SCALAR_RESULT, WL_TALLY_SCALAR_SOURCE);
	bool reads_sgpr = tallied(tally, WL_TALLY_SCALAR_SOURCE, WL_TALLY_LITERAL);

	inst->classes = classes | writes_sgpr * WL_WRITES_SGPR | reads_sgpr * WL_READS_SGPR;
	inst->defs = (uint8_t)results;
	inst->uses = (uint8_t)(operands_in(tally) - results);
}

/* A source shares the constant that the form itself carries, as in v_fmaak_f32. */
static bool add_literal(struct wl_inst *inst, uint32_t tally, size_t available)
{
	const struct wl_fields *fields = &wl_fields[wl_details[inst->form].fields];

	if (!fields->bits[WL_FIELD_LITERAL].width)
		inst->size = (uint8_t)(inst->size + (tally >= WL_TALLY_LITERAL64 ? 8 : 4));
	return inst->size <= available;
}

__attribute__((noinline)) static bool finish_any_form(struct wl_inst *inst, uint64_t classes,
						      size_t available)
{
	inst->size = wl_forms[inst->form].size;
	if (inst->size > available)
		return false;
	uint32_t tally = read_slots(inst, inst->operands);

	apply_tally(inst, classes, tally);
	return tally < WL_TALLY_LITERAL || add_literal(inst, tally, available);
}

static inline unsigned choose_form(unsigned node, const uint8_t *bytes, size_t available)
{
	while (node >= WL_FIRST_CHOICE) {
		const struct wl_choice *choice = &wl_choices[node - WL_FIRST_CHOICE];
		bool is_there = (choice->at / 32 + 1u) * sizeof(uint32_t) <= available;

		node = choice->nodes[is_there && wl_read_piece(bytes, choice->at, choice->width) ==
							 choice->value];
	}
	return node;
}

/*
 * The caller's next address waits for the size, so the common path takes it from the encoding,
 * two loads from the first word, and leaves what else can change it to branches.
 */
bool wl_decode(const struct wl_processor *processor, bool wave32, const uint8_t *bytes,
	       size_t available, struct wl_inst *inst, struct wl_operand *operands)
{
	if (UNLIKELY(available < sizeof(uint32_t)))
		return false;
	const struct wl_opcode_map *map = &wl_opcode_maps[processor->opcode_map][wave32];
	uint32_t word = wl_le32(bytes);
	const struct wl_encoding *encoding =
		&map->encodings[map->encoding_of[word >> (32 - WL_PREFIX_BITS)]];

	if (UNLIKELY(available < encoding->size))
		return false;
	unsigned key =
		wl_le32(bytes + encoding->key_byte) >> encoding->key_shift & encoding->key_mask;
	unsigned variant = wl_variants[encoding->variants + key];
	unsigned opcode = word >> encoding->opcode_at & encoding->opcode_mask;
	unsigned number = choose_form(
		wl_nodes[encoding->nodes + (variant << encoding->opcode_width) + opcode], bytes,
		available);
	const struct wl_form *form = &wl_forms[number];
	uint64_t classes = form->classes | map->lacks[form->requirement] * WL_UNAVAILABLE;

	inst->bytes = bytes;
	inst->operands = operands;
	inst->op = form->op;
	inst->form = (uint16_t)number;
	inst->size = encoding->size;
	inst->passes = form->passes;
	if (UNLIKELY(form->slot_count))
		return finish_any_form(inst, classes, available);
	uint32_t tally = read_simple_slots(form, bytes, operands);

	apply_tally(inst, classes, tally);
	return !UNLIKELY(tally >= WL_TALLY_LITERAL) || add_literal(inst, tally, available);
}

void wl_apply_vgpr_msb(struct wl_inst *inst, unsigned msb)
{
	for (unsigned i = 0; i < inst->defs + inst->uses; i++) {
		struct wl_operand *operand = &inst->operands[i];
		unsigned selector = operand->flags >> WL_BANK_SHIFT;

		if (!selector || operand->reg < WL_VGPR0 || operand->reg >= WL_AGPR0)
			continue;
		unsigned bank = msb >> 2 * (selector - 1) & 3;

		operand->reg = (WL_VGPR0 + 256 * bank + operand->reg % 256) & 0x7ff;
	}
}

enum wl_feature wl_missing_feature(const struct wl_processor *processor, const struct wl_inst *inst)
{
	const struct wl_requirement *needs = &wl_requirements[wl_forms[inst->form].requirement];

	for (unsigned i = 0; i < needs->count; i++)
		if (!wl_has(processor, needs->features[i]))
			return needs->features[i];
	return WL_FEATURE_COUNT;
}

bool wl_processor_has_inst(const struct wl_processor *processor, const struct wl_inst *inst)
{
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst there;

	return wl_decode(processor, true, inst->bytes, inst->size, &there, operands) &&
	       there.op == inst->op && !(there.classes & (WL_UNAVAILABLE | WL_UNKNOWN));
}
