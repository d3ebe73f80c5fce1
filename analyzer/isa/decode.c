#include "analyzer/isa/decode.h"

#include <string.h>

#include "analyzer/isa/tables.h"

/* A form, and the size of its encoding. That is 0 if the instruction is cut short. */
struct lookup {
	unsigned form, size;
};

/* The instruction's true size, or 0 likewise, and how many operands it has with padding. */
struct outcome {
	unsigned size, operands;
};

static unsigned choose_form(unsigned node, const uint8_t *bytes, size_t available)
{
	do {
		const struct wl_choice *choice = &wl_choices[node - WL_FIRST_CHOICE];

		node = choice->nodes[choice->byte + sizeof(uint32_t) <= available &&
				     !wl_mismatch(choice, bytes)];
	} while (node >= WL_FIRST_CHOICE);
	return node;
}

static inline struct lookup look_up(const struct wl_opcode_map *map, const uint8_t *bytes,
				    size_t available)
{
	if (available < sizeof(uint32_t))
		return (struct lookup){ 0 };
	const struct wl_encoding *encoding = wl_encoding_of(map, bytes);

	if (available < encoding->size)
		return (struct lookup){ 0 };
	unsigned node = wl_first_node(encoding, bytes);

	if (node >= WL_FIRST_CHOICE)
		node = choose_form(node, bytes, available);
	return (struct lookup){ node, encoding->size };
}

static unsigned operands_in(uint32_t tally)
{
	return tally % WL_TALLY_RESULT;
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

static inline uint32_t read_simple_slots(const struct wl_slot *slots, uint64_t head,
					 struct wl_operand *operands)
{
	uint32_t tally = 0;

	for (unsigned i = 0; i < WL_SIMPLE_SLOTS; i++)
		tally = add_operand(&slots[i], (uint32_t)(head >> slots[i].at) & slots[i].mask,
				    tally, operands);
	return tally;
}

static inline uint32_t read_slots(const struct wl_inst *inst, struct wl_operand *operands)
{
	const struct wl_form *form = &wl_forms[inst->form];
	const struct wl_slot *slots = &wl_slots[form->slots];
	const uint8_t *bytes = inst->bytes;
	uint32_t tally = 0;

	for (unsigned i = 0; i < WL_SIMPLE_SLOTS; i++)
		tally = add_operand(&slots[i], wl_slot_value(&slots[i], bytes), tally, operands);
	for (unsigned i = WL_SIMPLE_SLOTS; i < form->slot_count; i++)
		tally = add_operand(&slots[i], wl_slot_value(&slots[i], bytes), tally, operands);
	if (form->classes & WL_IMAGE) {
		unsigned count = operands_in(tally);
		unsigned kept = wl_size_image_operands(inst, operands, count);

		memset(operands + kept, 0, (count - kept) * sizeof(*operands));
		tally -= count - kept;
	}
	return tally;
}

unsigned wl_read_operands(const struct wl_inst *inst, struct wl_operand operands[WL_MAX_OPERANDS])
{
	return operands_in(read_slots(inst, operands));
}

/* A source shares the constant that lengthens the form itself, as in v_fmaak_f32. */
static unsigned literal_bytes(const struct wl_form *form, unsigned encoding_size, uint32_t tally)
{
	if (form->size != encoding_size || tally < WL_TALLY_LITERAL)
		return 0;
	return tally >= WL_TALLY_LITERAL64 ? 8 : 4;
}

static inline struct outcome fill(const struct wl_opcode_map *map, struct lookup found,
				  const uint8_t *bytes, size_t available, struct wl_inst *inst,
				  struct wl_operand *operands)
{
	const struct wl_form *form = &wl_forms[found.form];
	unsigned size = found.size;
	uint32_t tally;

	inst->bytes = bytes;
	inst->operands = operands;
	inst->op = form->op;
	inst->form = (uint16_t)found.form;
	inst->passes = form->passes;
	memset(operands, 0, WL_USUAL_OPERANDS * sizeof(*operands));
	if (form->slot_count) {
		size = form->size;
		if (size > available)
			return (struct outcome){ 0 };
		tally = read_slots(inst, operands);
	} else {
		tally = read_simple_slots(&wl_slots[form->slots], wl_head(bytes, size), operands);
	}
	uint64_t classes = form->classes;

	if (tally >= WL_TALLY_LITERAL) {
		classes |= tally >= WL_TALLY_ZERO_FLAG ? WL_READS_ZERO_FLAG : 0;
		size += literal_bytes(form, found.size, tally % WL_TALLY_ZERO_FLAG);
		if (size > available)
			return (struct outcome){ 0 };
	}
	uint8_t results = (uint8_t)(tally % WL_TALLY_SCALAR_RESULT / WL_TALLY_RESULT);

	classes |= tally & (WL_TALLY_SCALAR_SOURCE - WL_TALLY_SCALAR_RESULT) ? WL_WRITES_SGPR : 0;
	classes |= tally & (WL_TALLY_LITERAL - WL_TALLY_SCALAR_SOURCE) ? WL_READS_SGPR : 0;
	inst->classes = classes | map->lacks[form->requirement] * WL_UNAVAILABLE;
	inst->size = (uint8_t)size;
	inst->defs = results;
	inst->uses = (uint8_t)(operands_in(tally) - results);
	return (struct outcome){ size, operands_in(tally) > WL_USUAL_OPERANDS ? operands_in(tally)
									      : WL_USUAL_OPERANDS };
}

bool wl_decode(const struct wl_processor *processor, bool wave32, const uint8_t *bytes,
	       size_t available, struct wl_inst *inst, struct wl_operand *operands)
{
	const struct wl_opcode_map *map = wl_map_of(processor, wave32);
	struct lookup found = look_up(map, bytes, available);

	return found.size && fill(map, found, bytes, available, inst, operands).size;
}

/*
 * Finding a form and reading its operands are both long chains of dependent loads. So the next
 * form is looked up before the present one is filled in, on the guess that no literal is between.
 */
size_t wl_decode_run(const struct wl_processor *processor, bool wave32, struct wl_bytes code,
		     uint64_t last, struct wl_inst *insts, size_t room, struct wl_operand *operands)
{
	const struct wl_opcode_map *map = wl_map_of(processor, wave32);
	struct lookup next = look_up(map, code.data, code.size);
	struct wl_inst *inst = insts;

	while (next.size && inst != insts + room) {
		struct lookup found = next;

		next = look_up(map, code.data + found.size, code.size - found.size);
		struct outcome done = fill(map, found, code.data, code.size, inst, operands);

		if (done.size != found.size) {
			if (!done.size)
				break;
			found.size = done.size;
			next = look_up(map, code.data + found.size, code.size - found.size);
		}
		code.data += found.size;
		code.size -= found.size;
		operands += done.operands;
		if (inst++->classes & last)
			break;
	}
	return (size_t)(inst - insts);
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
