/* An assembly file as lines that can be edited, with every other byte kept. */
#ifndef WL_LIB_FIX_TEXT_LINES_H
#define WL_LIB_FIX_TEXT_LINES_H

#include "analyzer/base/arena.h"
#include "analyzer/base/bytes.h"
#include "analyzer/base/text.h"

struct wl_line {
	const char *text;  /* with its line ending, if it has one */
	size_t size;	   /* 0 if it is to be removed */
	uint32_t origin;   /* its number in the input; if added, that of the next line */
	uint32_t previous; /* its number before the lines were last settled, or 0 */
	bool added;
	bool in_comment;   /* it starts inside a block comment */
	const char *above; /* whole lines that are to be inserted before it, or null */
};

/* Lines are numbered from 1, and lines[0] is an empty one. */
struct wl_lines {
	struct wl_line *lines;
	uint32_t count;
};

/* The instruction or directive on a line, as offsets. If there is none, start == end. */
struct wl_parts {
	const char *text;
	size_t start, operands, end; /* after any labels, and before any comment */
	bool has_label;
	bool makes_no_code; /* it has only labels, comments or line information for the debugger */
	bool ends_in_comment;
};

/* A number in a statement. */
struct wl_number {
	size_t start, end;
	int64_t value;
	bool hexadecimal;
};

struct wl_lines wl_split_lines(struct wl_arena *arena, struct wl_bytes file);
/* A copy to edit, which leaves `listing` as it is. */
struct wl_lines wl_copy_lines(struct wl_arena *arena, const struct wl_lines *listing);
/* Carries out the pending insertions and removals. Until then, no line changes its number. */
struct wl_lines wl_settle_lines(struct wl_arena *arena, const struct wl_lines *listing);
void wl_put_lines(struct wl_text *text, const struct wl_lines *listing);
/* A unified diff from `original`, the result of wl_split_lines(). Empty if nothing changed. */
void wl_put_diff(struct wl_text *text, const char *path, const struct wl_lines *original,
		 const struct wl_lines *edited);

struct wl_parts wl_parts_of(const struct wl_line *line);
/* Whether the operands are only numbers and NAME(number), so that no symbol is lost with them. */
bool wl_operands_are_literal(const struct wl_parts *parts);
/*
 * The next number from `number->end` on that stands by itself: as an operand, as `offset:N`, or as
 * the N of `symbol@rel32@lo+N`. Start with zeros.
 */
bool wl_next_number(const struct wl_parts *parts, struct wl_number *number);

/* Replaces the bytes from `start` to `end`. If that leaves the line blank, it is removed. */
void wl_replace_in_line(struct wl_arena *arena, struct wl_line *line, size_t start, size_t end,
			const char *replacement);
/* In the same base. */
void wl_replace_number(struct wl_arena *arena, struct wl_line *line, const struct wl_number *number,
		       int64_t value);
/*
 * Puts `instructions`, with newlines between them, before the statement on line `number` and after
 * its labels, indented as it is. Unless there are labels, they go above line `top`, which is that
 * line or one of the comments just before it.
 */
void wl_insert_before(struct wl_arena *arena, struct wl_lines *listing, uint32_t number,
		      uint32_t top, const char *instructions);
/* Puts an instruction directly behind the one on line `number`, which is not the last. */
void wl_insert_after(struct wl_arena *arena, struct wl_lines *listing, uint32_t number,
		     const char *instruction);

#endif
