/*
 * What `fix` works on: assembly text or a code object. Either is seen as a code object, to which
 * edits are made. Which edits they are is decided in plan.c, for both alike.
 */
#ifndef WL_LIB_FIX_DRAFT_H
#define WL_LIB_FIX_DRAFT_H

#include "lib/fix/distances/survey.h"
#include "lib/fix/encode.h"

/* In the order in which they stand in the code. */
enum wl_edit_kind {
	WL_INSERT_BEFORE, /* behind the instruction's labels */
	WL_REPLACE,	  /* by one word, or by none */
	WL_INSERT_AFTER,  /* before the next one's labels */
};

struct wl_edit {
	struct wl_position at; /* of an instruction */
	enum wl_edit_kind kind;
	uint8_t size; /* of that instruction */
	struct wl_words words;
	const char *text; /* more instructions, which only an assembler can encode; or null */
};

/* By position, then by kind. */
struct wl_edits {
	struct wl_edit *items;
	size_t count, capacity;
};

static inline int wl_compare_edits(const void *left, const void *right)
{
	const struct wl_edit *a = left;
	const struct wl_edit *b = right;
	int order = wl_compare_positions(a, b);
	return order ? order : (int)a->kind - (int)b->kind;
}

/* Code into which nothing may be inserted. */
struct wl_pin {
	struct wl_position from;
	uint64_t end;
	const char *reason;
};

/* One try at making a round's edits. */
struct wl_attempt {
	struct wl_arena *arena; /* lasts for the round */
	struct wl_edits edits;
	const struct wl_survey *survey; /* null if no edit changes a size */

	/* The outcome. The draft has changed only if there is neither a pin nor an obstacle. */
	struct wl_moves moves;
	WL_LIST(struct wl_pin) pins;
	const char *obstacle; /* to any insertion */
};

struct wl_draft {
	const struct wl_draft_form *form;
	const struct wl_object *original, *object;
};

struct wl_draft_form {
	/* Why such an edit cannot be made at the instruction, or null. */
	const char *(*obstacle)(struct wl_draft *draft, const struct wl_code *code, uint32_t inst,
				enum wl_edit_kind kind);
	/* Whether nothing can come between it and the instruction before, in any build. */
	bool (*adjoins)(struct wl_draft *draft, const struct wl_code *code, uint32_t inst);
	/* Fails if the edits cannot be made for a reason that a retry would not mend. */
	bool (*edit)(struct wl_draft *draft, struct wl_attempt *attempt, struct wl_error *error);
	/* Takes all edits back. */
	void (*restart)(struct wl_draft *draft);
	/* The number that a line of the draft has in the file that the user will look at. */
	uint32_t (*line_for_user)(const struct wl_draft *draft, const struct wl_location *location);
	bool has_assembler;
};

/* Pins what the distance spans, so that the next attempt leaves it as it is. */
static inline void wl_pin_distance(struct wl_attempt *attempt, const struct wl_distance *distance,
				   const char *reason)
{
	struct wl_position from = distance->from;
	struct wl_position to = distance->to;
	/* What lies elsewhere does not move, so only the way from the holder is left. */
	if (to.section != from.section)
		to = wl_plus(distance->holder, 1);
	bool goes_back = to.address < from.address;
	*WL_APPEND(attempt->arena, &attempt->pins) =
		(struct wl_pin){ goes_back ? to : from, goes_back ? from.address : to.address,
				 reason };
}

#endif
