/*
 * The assembler lays the code out, so labels follow by themselves. After each round of edits, every
 * distance is read from its result; one that has gone wrong is written as a number, which is then
 * adjusted.
 */
#include "lib/fix/text/source.h"

#include <ctype.h>
#include <inttypes.h>

#include "analyzer/load/source.h"
#include "analyzer/load/text/encoding.h"
#include "lib/fix/text/inactive.h"
#include "lib/fix/text/measure.h"

enum {
	/* An adjusted number may need a literal, which moves the code once more. */
	MOST_ADJUSTMENTS = 4,
	BRANCH_REACH = 4 * INT16_MAX,
};

struct source {
	struct wl_draft draft;
	struct wl_repair *repair;
	struct wl_bytes text;
	struct wl_lines original_lines, lines;
	struct wl_draft_version original, current, next;
	const uint8_t *inactive_parts; /* by function; null until it is needed */
};

/* Where the code at some place is written. */
struct written {
	uint32_t line;
	const char *obstacle; /* to editing that line */
};

static uint32_t line_at(const struct wl_object *object, struct wl_position at, bool *in_macro)
{
	const struct wl_section *section = wl_code_section_at(object, at);
	struct wl_source_line line;
	if (!section || !wl_source_lines(object, section, at.address, &line, 1) ||
	    strcmp(line.file, object->path) != 0)
		return 0;
	*in_macro = line.in_macro;
	return line.line;
}

static struct written locate(const struct wl_object *object, const struct wl_lines *lines,
			     struct wl_position at)
{
	bool in_macro = false;
	uint32_t line = line_at(object, at, &in_macro);
	if (!line || line > lines->count)
		return (struct written){ 0, "it is in an included file" };
	if (in_macro)
		return (struct written){ line, "it is in a macro or a repetition" };
	struct wl_parts parts = wl_parts_of(&lines->lines[line]);
	bool is_alone = parts.start < parts.end && isalpha((uint8_t)parts.text[parts.start]) &&
			line_at(object, wl_plus(at, -1), &in_macro) != line;
	return (struct written){
		line, is_alone ? NULL : "it is not written as an instruction on a line of its own"
	};
}

static struct written locate_inst(const struct source *source, const struct wl_code *code,
				  uint32_t inst)
{
	return locate(source->draft.object, &source->lines,
		      wl_position_of(code, &code->insts[inst]));
}

/* Whether a label stands after the statement on line `first` and before that on line `last`. */
static bool has_label_between(const struct wl_lines *lines, uint32_t first, uint32_t last)
{
	for (uint32_t number = first + 1; number <= last; number++)
		if (wl_parts_of(&lines->lines[number]).has_label)
			return true;
	return false;
}

static bool adjoins(struct wl_draft *draft, const struct wl_code *code, uint32_t inst)
{
	const struct source *source = (const struct source *)draft;
	struct written first = locate_inst(source, code, inst - 1);
	struct written last = locate_inst(source, code, inst);
	if (first.obstacle || last.obstacle || first.line >= last.line)
		return false;
	for (uint32_t number = first.line + 1; number < last.line; number++)
		if (!wl_parts_of(&source->lines.lines[number]).makes_no_code)
			return false;
	return !has_label_between(&source->lines, first.line, last.line);
}

/* A waiver on a line of its own is for the next instruction, so a guard goes above it. */
static uint32_t first_waiver_above(const struct wl_lines *lines, uint32_t line)
{
	static const char mark[] = "wavelint:";
	uint32_t top = line;
	for (uint32_t number = line - 1;
	     number > 0 && wl_parts_of(&lines->lines[number]).makes_no_code; number--)
		if (memmem(lines->lines[number].text, lines->lines[number].size, mark,
			   strlen(mark)))
			top = number;
	return top;
}

static unsigned inactive_parts_at(struct source *source, struct wl_position at)
{
	const struct wl_object *object = source->draft.object;
	const struct wl_function *function = wl_function_around(object, at);
	if (!source->inactive_parts)
		source->inactive_parts = wl_find_inactive_parts(
			source->repair->arena, source->draft.original, source->text);
	return function && object->function_count == source->draft.original->function_count
		       ? source->inactive_parts[function - object->functions]
		       : 0;
}

static const char *obstacle(struct wl_draft *draft, const struct wl_code *code, uint32_t inst,
			    enum wl_edit_kind kind)
{
	struct source *source = (struct source *)draft;
	const struct wl_lines *lines = &source->lines;
	struct written written = locate_inst(source, code, inst);
	if (written.obstacle)
		return written.obstacle;
	struct wl_parts parts = wl_parts_of(&lines->lines[written.line]);
	if (kind == WL_REPLACE) {
		/* The names of its delays are no symbols. */
		bool is_delay = strncmp(parts.text + parts.start, "s_delay_alu instid", 18) == 0;
		return is_delay || wl_operands_are_literal(&parts) ? NULL : "it uses a symbol";
	}
	if (inactive_parts_at(source, wl_position_of(code, &code->insts[inst])) &
	    WL_HAS_INACTIVE_DISTANCE)
		return "under a condition, the function has a distance written as a number, which "
		       "an insertion would move; use a label there";
	if (kind == WL_INSERT_AFTER)
		return parts.ends_in_comment || written.line == lines->count ? "a comment follows"
									     : NULL;
	uint32_t top = first_waiver_above(lines, written.line);
	return top < written.line && (top == 1 || lines->lines[top].in_comment ||
				      has_label_between(lines, top - 1, written.line))
		       ? "the guard would come between a waiver and its instruction"
		       : NULL;
}

static struct wl_lines edit_lines(const struct source *source, const struct wl_edits *edits)
{
	const struct wl_object *object = source->draft.object;
	struct wl_arena *arena = source->repair->arena;
	struct wl_lines lines = wl_copy_lines(arena, &source->lines);
	for (size_t i = 0; i < edits->count; i++) {
		const struct wl_edit *edit = &edits->items[i];
		uint32_t number = locate(object, &source->lines, edit->at).line;
		struct wl_parts parts = wl_parts_of(&lines.lines[number]);
		const char *text = wl_words_text(arena, object->target.processor, edit->words.items,
						 edit->words.count);
		if (edit->text)
			text = wl_arena_printf(arena, "%s%s%s", text, *text ? "\n" : "",
					       edit->text);
		if (edit->kind == WL_REPLACE)
			wl_replace_in_line(arena, &lines.lines[number], parts.start, parts.end,
					   text);
		else if (edit->kind == WL_INSERT_AFTER)
			wl_insert_after(arena, &lines, number, text);
		else
			wl_insert_before(arena, &lines, number,
					 first_waiver_above(&source->lines, number), text);
	}
	return wl_settle_lines(arena, &lines);
}

static bool assemble_next(struct source *source, const struct wl_lines *lines,
			  struct wl_error *error)
{
	struct wl_text text = { 0 };
	wl_close_version(&source->next);
	wl_put_lines(&text, lines);
	source->next.bytes = (uint8_t *)text.data;
	return text.failed ? wl_fail(error, "out of memory")
			   : wl_open_version(source->repair,
					     (struct wl_bytes){ source->next.bytes, text.size },
					     &source->next, error);
}

/* Adds `change` bytes to the number on the line that gives the distance. */
static bool adjust_number(struct wl_arena *arena, struct wl_line *line,
			  const struct wl_distance *distance, int64_t value, int64_t change)
{
	struct wl_parts parts = wl_parts_of(line);
	struct wl_number number = { 0 };
	bool found = false;
	while (wl_next_number(&parts, &number)) {
		/* Other numbers may follow an offset. */
		found = distance->field != WL_IN_OFFSET || number.value == value;
		if (found && distance->field == WL_IN_OFFSET)
			break;
	}
	if (found)
		wl_replace_number(arena, line, &number,
				  number.value +
					  change / (distance->field == WL_IN_BRANCH ? 4 : 1));
	return found;
}

static void pin(struct wl_attempt *attempt, const struct wl_distance *distance, uint32_t line)
{
	const char *where =
		line ? wl_arena_printf(attempt->arena, "line %" PRIu32, line) : "an included file";
	wl_pin_distance(
		attempt, distance,
		wl_arena_printf(attempt->arena,
				"an insertion would move what %s leads to; use a label there",
				where));
}

/* Adjusts or pins the distances that have gone wrong. Says whether it adjusted any. */
static bool adjust_distances(struct source *source, struct wl_attempt *attempt,
			     const struct wl_tables *moved, struct wl_lines *lines, bool may_adjust)
{
	const struct wl_moves *moves = &attempt->moves;
	const struct wl_distance *last = NULL; /* that was adjusted */
	for (size_t i = 0; i < attempt->survey->distances.count; i++) {
		const struct wl_distance *distance = &attempt->survey->distances.items[i];
		int64_t value = 0;
		if (distance->field == WL_IN_NO_FIELD && wl_is_broken_by(distance, moves))
			wl_pin_distance(attempt, distance, wl_why_fixed(attempt->arena, distance));
		if (wl_is_kept_in(moved, distance, moves, &value) ||
		    (last && wl_compare_positions(last, distance) == 0))
			continue;
		struct written written = locate(
			moved->object, lines,
			wl_plus(distance->holder, wl_shift_of_inst(moves, distance->holder)));
		/* In another build, the number would span other code. */
		bool is_sure =
			distance->field == WL_IN_RELOCATION ||
			!(inactive_parts_at(source, distance->holder) & WL_HAS_INACTIVE_CODE);
		if (may_adjust && is_sure && !written.obstacle && !distance->is_fixed &&
		    adjust_number(source->repair->arena, &lines->lines[written.line], distance,
				  value, wl_moved_value(distance, moves) - value))
			last = distance;
		else if (!distance->is_hint)
			pin(attempt, distance, lines->lines[written.line].origin);
	}
	return last;
}

/* The likeliest reason why the text no longer assembles. */
static void pin_long_branches(struct wl_attempt *attempt)
{
	int64_t growth = 0;
	for (size_t i = 0; i < attempt->edits.count; i++)
		growth += 4 * (int64_t)attempt->edits.items[i].words.count +
			  (attempt->edits.items[i].text ? 4 : 0);
	for (size_t i = 0; i < attempt->survey->distances.count; i++) {
		const struct wl_distance *distance = &attempt->survey->distances.items[i];
		if (distance->field == WL_IN_BRANCH &&
		    llabs(distance->value) + growth > BRANCH_REACH)
			wl_pin_distance(
				attempt, distance,
				"an insertion would move the target of a branch out of its reach");
	}
}

static bool move_code(struct source *source, struct wl_attempt *attempt, struct wl_lines *lines,
		      struct wl_error *error)
{
	for (unsigned n = 0;; n++) {
		struct wl_tables moved;
		if (!assemble_next(source, lines, error)) {
			pin_long_branches(attempt);
			return attempt->pins.count ||
			       wl_fail(error, "%s",
				       wl_arena_printf(attempt->arena, "with the guards added: %s",
						       error->message));
		}
		if (!wl_measure_moves(attempt, source->draft.object, source->next.object, lines) ||
		    !wl_read_tables(attempt->arena, source->next.object, &moved, error)) {
			attempt->obstacle = "with guards added, the text makes other code as well";
			return true;
		}
		if (!adjust_distances(source, attempt, &moved, lines, n < MOST_ADJUSTMENTS) ||
		    attempt->pins.count)
			return true;
	}
}

static bool edit(struct wl_draft *draft, struct wl_attempt *attempt, struct wl_error *error)
{
	struct source *source = (struct source *)draft;
	struct wl_lines lines = edit_lines(source, &attempt->edits);
	if (!(attempt->survey ? move_code(source, attempt, &lines, error)
			      : assemble_next(source, &lines, error)))
		return false;
	if (!attempt->obstacle && !attempt->pins.count) {
		source->lines = lines;
		wl_replace_version(&source->current, &source->next);
		draft->object = source->current.object;
	}
	return true;
}

static void restart(struct wl_draft *draft)
{
	struct source *source = (struct source *)draft;
	wl_close_version(&source->current);
	source->lines = source->original_lines;
	draft->object = draft->original;
}

static uint32_t line_for_user(const struct wl_draft *draft, const struct wl_location *location)
{
	const struct source *source = (const struct source *)draft;
	return source->repair->options->in_place || location->line > source->lines.count ||
			       strcmp(location->file, draft->object->path) != 0
		       ? location->line
		       : source->lines.lines[location->line].origin;
}

static const struct wl_draft_form form = {
	.obstacle = obstacle,
	.adjoins = adjoins,
	.edit = edit,
	.restart = restart,
	.line_for_user = line_for_user,
	.has_assembler = true,
};

static bool guard_text(void *context, struct wl_error *error)
{
	struct source *source = context;
	if (!wl_open_version(source->repair, source->text, &source->original, error))
		return false;
	if (!source->original.object->assembly)
		return wl_fail(error, WL_NOT_FIXABLE);
	source->draft =
		(struct wl_draft){ &form, source->original.object, source->original.object };
	source->lines = source->original_lines =
		wl_split_lines(source->repair->arena, source->text);
	return wl_guard_draft(source->repair, &source->draft, error);
}

static bool put_as_utf16(const struct wl_lines *lines, struct wl_bytes original,
			 struct wl_text *result, struct wl_error *error)
{
	struct wl_text plain = { 0 };
	wl_put_lines(&plain, lines);
	struct wl_store *store = wl_utf8_to_utf16(
		(struct wl_bytes){ (const uint8_t *)plain.data, plain.size }, original, error);
	if (store)
		wl_put_bytes(result, store->bytes.data, store->bytes.size);
	wl_text_free_part(&plain, result);
	wl_store_release(store);
	return store;
}

bool wl_fix_text(struct wl_repair *repair, struct wl_bytes text, struct wl_text *result,
		 struct wl_error *error)
{
	struct wl_store *converted = wl_is_utf16(text) ? wl_utf16_to_utf8(text, error) : NULL;
	if (wl_is_utf16(text) && !converted)
		return false;
	struct source source = { .repair = repair, .text = converted ? converted->bytes : text };
	bool done = memchr(source.text.data, '\0', source.text.size)
			    ? wl_fail(error, WL_NOT_FIXABLE)
			    : wl_arena_run(repair->arena, guard_text, &source, error);
	if (done && repair->options->patch)
		wl_put_diff(result, repair->path, &source.original_lines, &source.lines);
	else if (done && converted)
		done = put_as_utf16(&source.lines, text, result, error);
	else if (done)
		wl_put_lines(result, &source.lines);
	wl_close_version(&source.next);
	wl_close_version(&source.current);
	wl_close_version(&source.original);
	wl_store_release(converted);
	return done;
}
