#include "lib/fix/distances/distance.h"

#include <inttypes.h>

bool wl_decode_at(const struct wl_object *object, struct wl_position position, struct wl_inst *inst,
		  struct wl_operand *operands)
{
	const struct wl_section *section = wl_code_section_at(object, position);
	if (!section)
		return false;
	/* The wave size changes neither an instruction's length nor its numbers. */
	size_t offset = position.address - section->address;
	return wl_decode(object->target.processor, false, section->code.data + offset,
			 section->code.size - offset, inst, operands);
}

static bool add_up_constants(const struct wl_inst *inst, int64_t *value)
{
	uint64_t first = 0;
	uint64_t second = 0;
	bool has_first = wl_constant(inst, WL_SRC0, &first);
	bool has_second = wl_constant(inst, WL_SRC1, &second);
	const struct wl_operand *result = wl_operand(inst, WL_DST);
	*value = result && result->count == 1 ? (int32_t)(first + second)
					      : (int64_t)(first + second);
	return has_first || has_second;
}

bool wl_read_distance(const struct wl_tables *tables, const struct wl_inst *inst,
		      struct wl_position at, enum wl_distance_field field, int64_t *value)
{
	const struct wl_relocation_entry *relocation =
		tables ? wl_relocation_within(tables, at, inst->size) : NULL;
	if (relocation) {
		const struct wl_symbol_entry *symbol = relocation->symbol;
		bool counts =
			symbol->at.section != WL_ELSEWHERE && !wl_is_through_got(relocation->type);
		*value = (int64_t)((counts ? symbol->at.address : 0) +
				   (uint64_t)relocation->addend - relocation->at.address);
		return field == WL_IN_RELOCATION && wl_is_pc_relative(relocation->type);
	}
	switch (field) {
	case WL_IN_BRANCH:
	case WL_IN_IMMEDIATE:
		*value = (int64_t)(int16_t)wl_simm16(inst) * (field == WL_IN_BRANCH ? 4 : 1);
		return wl_field(inst, WL_FIELD_SIMM16, -1) >= 0;
	case WL_IN_CONSTANTS:
		return add_up_constants(inst, value);
	case WL_IN_OFFSET:
		*value = wl_field(inst, WL_FIELD_OFFSET, INT64_MIN);
		return *value != INT64_MIN;
	default:
		return false;
	}
}

int64_t wl_moved_value(const struct wl_distance *distance, const struct wl_moves *moves)
{
	int64_t growth = wl_shift_of(moves, distance->to) -
			 (distance->from_end ? wl_shift_of_end(moves, distance->from)
					     : wl_shift_of(moves, distance->from));
	return (int64_t)((uint64_t)distance->value +
			 (uint64_t)(distance->is_subtracted ? -growth : growth));
}

bool wl_is_broken_by(const struct wl_distance *distance, const struct wl_moves *moves)
{
	if (distance->field == WL_IN_NO_FIELD && !distance->is_fixed)
		return !wl_moves_as_one(moves, distance->from, distance->to.address);
	return distance->is_fixed && !distance->is_hint &&
	       wl_moved_value(distance, moves) != distance->value;
}

bool wl_is_kept_in(const struct wl_tables *moved, const struct wl_distance *distance,
		   const struct wl_moves *moves, int64_t *value)
{
	struct wl_position at =
		wl_plus(distance->holder, wl_shift_of_inst(moves, distance->holder));
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst;
	*value = distance->value;
	return distance->field == WL_IN_NO_FIELD ||
	       (wl_decode_at(moved->object, at, &inst, operands) &&
		wl_read_distance(moved, &inst, at, distance->field, value) &&
		*value == wl_moved_value(distance, moves));
}

const char *wl_why_fixed(struct wl_arena *arena, const struct wl_distance *distance)
{
	if (distance->field != WL_IN_NO_FIELD)
		return wl_arena_printf(arena,
				       "an insertion would move what the number at %#" PRIx64
				       " leads to, and that number may have another use",
				       distance->holder.address);
	return distance->is_fixed ? "an insertion would move the entry for preloaded arguments"
				  : "an insertion would move code that is reached by a distance "
				    "that is not known, as in a jump table";
}
