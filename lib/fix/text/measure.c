#include "lib/fix/text/measure.h"

#include "analyzer/load/text/assembly.h"

/* The code that one statement has made. */
struct statement {
	struct wl_position at;
	struct wl_bytes code;
	const struct wl_source_line *line;
};

static struct statement statement_of(const struct wl_object *object, size_t index)
{
	const struct wl_line_start *start = &object->assembly->lines[index];
	struct wl_bytes code = object->state->regions[start->at.section].section.code;
	bool has_next = index + 1 < object->assembly->line_count &&
			start[1].at.section == start->at.section;
	struct statement statement = { start->at, { code.data, 0 }, start->line };
	wl_slice(code, start->at.address,
		 (has_next ? start[1].at.address : code.size) - start->at.address, &statement.code);
	return statement;
}

/* Its line's number before the edits; 0 if they added it. */
static uint32_t previous_line(const struct wl_object *object, const struct statement *statement,
			      const struct wl_lines *lines)
{
	const struct wl_source_line *line = statement->line;
	return strcmp(line->file, object->path) == 0 && line->line <= lines->count
		       ? lines->lines[line->line].previous
		       : line->line;
}

static const struct wl_edit *edit_of(const struct wl_edits *edits,
				     const struct statement *statement, enum wl_edit_kind kind)
{
	for (size_t i = wl_count_before(edits->items, edits->count, sizeof(*edits->items),
					statement->at);
	     statement->code.size && i < edits->count &&
	     wl_compare_positions(&edits->items[i], &statement->at) == 0;
	     i++)
		if (edits->items[i].kind == kind)
			return &edits->items[i];
	return NULL;
}

static void add_move(struct wl_attempt *attempt, struct wl_position from, uint64_t to)
{
	wl_add_move(attempt->arena, &attempt->moves, from, (int64_t)(to - from.address));
}

/* An alignment in a macro has made more or fewer s_nop. */
static void measure_within(struct wl_attempt *attempt, const struct statement *old,
			   const struct statement *new)
{
	size_t was = 0;
	size_t is = 0;
	while (was + 4 <= old->code.size && is + 4 <= new->code.size) {
		bool was_padding = wl_le32(old->code.data + was) == (uint32_t)WL_S_NOP;
		bool is_padding = wl_le32(new->code.data + is) == (uint32_t)WL_S_NOP;
		if (was && was_padding == is_padding)
			add_move(attempt, wl_plus(old->at, (int64_t)was), new->at.address + is);
		was += was_padding || !is_padding ? 4 : 0;
		is += is_padding || !was_padding ? 4 : 0;
	}
}

bool wl_measure_moves(struct wl_attempt *attempt, const struct wl_object *before,
		      const struct wl_object *after, const struct wl_lines *lines)
{
	size_t count = after->assembly->line_count;
	size_t next = 0;
	attempt->moves.count = 0;
	for (size_t i = 0; i < before->assembly->line_count; i++) {
		struct statement old = statement_of(before, i);
		const struct wl_edit *replacement = edit_of(&attempt->edits, &old, WL_REPLACE);
		if (next >= count)
			return false;
		struct statement new = statement_of(after, next);
		add_move(attempt, old.at, new.at.address);
		while (edit_of(&attempt->edits, &old, WL_INSERT_BEFORE) && next + 1 < count &&
		       !previous_line(after, &new, lines))
			new = statement_of(after, ++next);
		if (replacement && !replacement->words.count) {
			add_move(attempt, wl_plus(old.at, 1), new.at.address + 1);
			continue;
		}
		if (new.at.section != old.at.section ||
		    previous_line(after, &new, lines) != old.line->line)
			return false;
		if (old.code.size)
			add_move(attempt, wl_plus(old.at, 1), new.at.address + 1);
		if (old.line->in_macro && old.code.size != new.code.size)
			measure_within(attempt, &old, &new);
		add_move(attempt, wl_plus(old.at, (int64_t)old.code.size),
			 new.at.address + new.code.size);
		next += 1 + (edit_of(&attempt->edits, &old, WL_INSERT_AFTER) != NULL);
	}
	return next == count;
}
