/*
 * `wavelint fix` works in rounds. Each assembles the listing, checks it, and edits a copy of it;
 * the last one finds nothing more to do. This is what the parts of a round share.
 */
#ifndef WL_LIB_FIX_GUARD_H
#define WL_LIB_FIX_GUARD_H

#include "hazards/analysis.h"
#include "lib/fix/lines.h"

/* A number in the text that measures a distance in the code. The fields are line numbers. */
struct wl_text_span {
	uint32_t holder;
	uint32_t from, to;
	bool is_branch; /* else it is what is added to a symbol that is relative to s_getpc */
};

struct wl_round {
	struct wl_arena *arena;
	struct wl_lines listing;
	int32_t *growth; /* by line: the bytes of code that came in before its instruction */
	WL_LIST(struct wl_text_span) spans;
};

/* Where an instruction stands in the file. */
struct wl_written {
	uint32_t line; /* 0 if it is in another file */
	bool in_macro;
	bool is_alone; /* it is the line's statement, and not one of several that the line makes */
};

/* One function of a round. */
struct wl_draft {
	struct wl_round *round;
	const struct wl_code *code;
	const struct wl_written *written; /* by instruction */
	const bool *starts_block;	  /* by instruction */
};

/* What to put before an instruction. */
struct wl_missing_guard {
	uint32_t inst;
	struct wl_guard guard;
	const char *text; /* the guard as instructions */
	bool has_cause;	  /* so it may stand anywhere between that and the instruction */
};

enum wl_guard_form {
	WL_NOP_GUARD,
	WL_WAIT_GUARD,
	WL_OTHER_GUARD,
};

enum wl_guard_form wl_form_of_guard(const struct wl_missing_guard *missing);
/* Why it cannot be applied, or null if it can. */
const char *wl_obstacle_to(const struct wl_draft *draft, const struct wl_missing_guard *missing,
			   bool may_insert);
/* Tightens the guards that stand before the instruction, and inserts whatever they cannot take. */
void wl_add_guard(const struct wl_draft *draft, const struct wl_missing_guard *missing);

/* Whether a label stands after the statement on line `first` and before that on line `last`. */
bool wl_has_label_between(const struct wl_lines *listing, uint32_t first, uint32_t last);

/*
 * Notes the function's spans, before any edit. Returns a hash of where its branches and its
 * addresses relative to s_getpc lead, which no round may change.
 */
uint64_t wl_survey_offsets(const struct wl_draft *draft);
/* After all surveys: whether the text has a branch by a number that none of them reached. */
bool wl_has_unsurveyed_branch(const struct wl_round *round);
/* After all edits: adds the growth within each span to its number. */
void wl_adjust_offsets(struct wl_round *round);

#endif
