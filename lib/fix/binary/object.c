#include "lib/fix/binary/object.h"

#include <inttypes.h>

#include "analyzer/load/slices.h"
#include "lib/fix/binary/fields.h"
#include "lib/fix/binary/image.h"
#include "lib/fix/cost.h"

enum {
	/* Each may push other constants past the largest inline one, but seldom does. */
	MOST_WIDENINGS = 8
};

struct binary {
	struct wl_draft draft;
	struct wl_repair *repair;
	struct wl_draft_version original, current, next;
	bool lacks_debug_data;
};

static void restart(struct wl_draft *draft)
{
	struct binary *binary = (struct binary *)draft;
	wl_close_version(&binary->current);
	binary->lacks_debug_data = false;
	draft->object = draft->original;
}

static const char *obstacle(struct wl_draft *draft, const struct wl_code *code, uint32_t inst,
			    enum wl_edit_kind kind)
{
	bool is_relocated =
		kind == WL_REPLACE && wl_is_relocated(draft->object, code->function->section,
						      wl_address(code, &code->insts[inst]));
	return is_relocated ? "the linker has yet to fill it in" : NULL;
}

static bool adjoins(struct wl_draft *draft, const struct wl_code *code, uint32_t inst)
{
	(void)draft;
	return code->insts[inst - 1].bytes + code->insts[inst - 1].size == code->insts[inst].bytes;
}

static bool open_next(struct binary *binary, size_t size, struct wl_error *error)
{
	struct wl_error cause;
	if (!wl_open_version(binary->repair, (struct wl_bytes){ binary->next.bytes, size },
			     &binary->next, &cause))
		return wl_fail(error, "with the guards added: %s", cause.message);
	binary->next.object->member = binary->draft.original->member;
	return true;
}

/* Where nothing moves, only the words of the tightened guards change. */
static bool replace_words(struct binary *binary, const struct wl_edits *edits,
			  struct wl_error *error)
{
	const struct wl_object *object = binary->draft.object;
	binary->next.bytes = malloc(object->image.size);
	if (!binary->next.bytes)
		return wl_fail(error, "out of memory");
	memcpy(binary->next.bytes, object->image.data, object->image.size);
	for (size_t i = 0; i < edits->count; i++) {
		const struct wl_edit *edit = &edits->items[i];
		const struct wl_section *section = wl_code_section_at(object, edit->at);
		if (!section)
			return wl_fail(error, "its sections overlap");
		/* The loader has a copy of a section to which it has applied relocations. */
		const uint8_t *start =
			object->relocatable
				? wl_elf_section(&object->state->elf, section->index).bytes.data
				: section->code.data;
		wl_store_le(binary->next.bytes + (start - object->image.data) +
				    (edit->at.address - section->address),
			    edit->words.items[0], 4);
	}
	return open_next(binary, object->image.size, error);
}

static bool is_widened(const struct wl_edits *edits, size_t sorted, struct wl_position at)
{
	struct wl_edit key = { .at = at, .kind = WL_REPLACE };
	return sorted && bsearch(&key, edits->items, sorted, sizeof(key), wl_compare_edits);
}

/* Makes room for the constants that have outgrown their inline form. False if none has. */
static bool widen_constants(struct wl_attempt *attempt, struct wl_edits *edits,
			    const struct wl_moves *moves)
{
	const struct wl_survey *survey = attempt->survey;
	size_t sorted = edits->count;
	for (size_t i = 0; i < survey->distances.count; i++) {
		const struct wl_distance *distance = &survey->distances.items[i];
		struct wl_operand operands[WL_MAX_OPERANDS];
		struct wl_inst inst;
		uint8_t bytes[WL_LONGEST_HOLDER];
		if (distance->field != WL_IN_CONSTANTS || distance->is_fixed ||
		    is_widened(edits, sorted, distance->holder) ||
		    (edits->count > sorted &&
		     wl_compare_positions(distance, &edits->items[edits->count - 1]) == 0) ||
		    !wl_decode_at(survey->tables.object, distance->holder, &inst, operands) ||
		    wl_write_distance(survey->tables.object, distance,
				      wl_moved_value(distance, moves), false, bytes) <= inst.size)
			continue;
		struct wl_words room = { WL_ZEROED(attempt->arena, uint32_t, 2), 2, 2 };
		*WL_APPEND(attempt->arena, edits) =
			(struct wl_edit){ distance->holder, WL_REPLACE, inst.size, room, NULL };
	}
	WL_SORT(edits, wl_compare_edits);
	return edits->count > sorted;
}

static void write_distances(const struct wl_survey *survey, const struct wl_edits *edits,
			    const struct wl_layout *layout, uint8_t *image)
{
	const struct wl_object *object = survey->tables.object;
	for (size_t i = 0; i < survey->distances.count; i++) {
		const struct wl_distance *distance = &survey->distances.items[i];
		int64_t value = wl_moved_value(distance, &layout->moves);
		bool widened = distance->field == WL_IN_CONSTANTS &&
			       is_widened(edits, edits->count, distance->holder);
		if (distance->field == WL_IN_NO_FIELD || distance->field == WL_IN_RELOCATION ||
		    (!widened && (value == distance->value || distance->is_fixed)))
			continue;
		uint8_t bytes[WL_LONGEST_HOLDER];
		size_t size = wl_write_distance(object, distance, value, widened, bytes);
		bool lacks_room =
			distance->field == WL_IN_CONSTANTS && !widened &&
			size != wl_write_distance(object, distance, distance->value, false,
						  (uint8_t[WL_LONGEST_HOLDER]){ 0 });
		uint8_t *out =
			size && !lacks_room
				? wl_moved_bytes(
					  &survey->tables, layout, image,
					  wl_code_section_at(object, distance->holder)->index,
					  distance->holder, size)
				: NULL;
		if (out)
			memcpy(out, bytes, size);
	}
}

/* Reads every distance back from the result, which also shows those that did not fit. */
static bool verify(struct binary *binary, struct wl_attempt *attempt, struct wl_error *error)
{
	struct wl_tables moved;
	if (!wl_read_tables(attempt->arena, binary->next.object, &moved, error))
		return false;
	for (size_t i = 0; i < attempt->survey->distances.count; i++) {
		const struct wl_distance *distance = &attempt->survey->distances.items[i];
		int64_t value = 0;
		if (wl_is_broken_by(distance, &attempt->moves))
			wl_pin_distance(attempt, distance, wl_why_fixed(attempt->arena, distance));
		else if (!distance->is_hint &&
			 !wl_is_kept_in(&moved, distance, &attempt->moves, &value))
			wl_pin_distance(
				attempt, distance,
				wl_arena_printf(
					attempt->arena,
					"an insertion would move what the instruction at %#" PRIx64
					" leads to, further than it can reach",
					distance->holder.address));
	}
	return true;
}

static bool move_code(struct binary *binary, struct wl_attempt *attempt, struct wl_error *error)
{
	struct wl_edits edits = { 0 };
	for (size_t i = 0; i < attempt->edits.count; i++)
		*WL_APPEND(attempt->arena, &edits) = attempt->edits.items[i];
	struct wl_layout layout;
	for (unsigned n = 0;
	     n == 0 || (n < MOST_WIDENINGS && widen_constants(attempt, &edits, &layout.moves));
	     n++) {
		if (!wl_lay_out(attempt->arena, attempt->survey, &edits, &layout, error)) {
			attempt->obstacle = wl_arena_printf(attempt->arena, "%s", error->message);
			return true;
		}
	}
	attempt->moves = layout.moves;
	binary->next.bytes = calloc(1, layout.file_size);
	if (!binary->next.bytes)
		return wl_fail(error, "out of memory");
	wl_write_image(attempt->survey, &layout, binary->next.bytes);
	write_distances(attempt->survey, &edits, &layout, binary->next.bytes);
	if (!open_next(binary, layout.file_size, error) || !verify(binary, attempt, error))
		return false;
	binary->lacks_debug_data |= layout.drops_debug_data && !attempt->pins.count;
	return true;
}

static bool edit(struct wl_draft *draft, struct wl_attempt *attempt, struct wl_error *error)
{
	struct binary *binary = (struct binary *)draft;
	if (!(attempt->survey ? move_code(binary, attempt, error)
			      : replace_words(binary, &attempt->edits, error)))
		return false;
	if (!attempt->obstacle && !attempt->pins.count) {
		wl_replace_version(&binary->current, &binary->next);
		draft->object = binary->current.object;
	}
	wl_close_version(&binary->next);
	return true;
}

static const struct wl_draft_form form = {
	.obstacle = obstacle,
	.adjoins = adjoins,
	.edit = edit,
	.restart = restart,
};

bool wl_fix_object(struct wl_repair *repair, struct wl_bytes image, const char *member,
		   struct wl_text *result, struct wl_error *error)
{
	struct binary binary = { .draft.form = &form, .repair = repair };
	bool done = wl_open_version(repair, image, &binary.original, error);
	if (done) {
		binary.original.object->member = member;
		binary.draft.original = binary.draft.object = binary.original.object;
		done = wl_guard_draft(repair, &binary.draft, error);
	}
	if (done) {
		/* What follows the object in its file is kept too. */
		struct wl_bytes rest = wl_after(image, binary.draft.original->image.size);
		wl_put_bytes(result, binary.draft.object->image.data,
			     binary.draft.object->image.size);
		wl_put_bytes(result, rest.data, rest.size);
	}
	if (done && binary.lacks_debug_data) {
		wl_start_note(&repair->notes, binary.draft.original);
		wl_put(&repair->notes,
		       "its debug information is dropped, since the code has moved");
		wl_put_char(&repair->notes, '\0');
	}
	wl_close_version(&binary.next);
	wl_close_version(&binary.current);
	wl_close_version(&binary.original);
	return done;
}
