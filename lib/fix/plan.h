/* Where a guard goes, whether one that is there already can take it, and what else must change. */
#ifndef WL_LIB_FIX_PLAN_H
#define WL_LIB_FIX_PLAN_H

#include "lib/fix/pins.h"

/* What to put before an instruction. */
struct wl_missing_guard {
	uint32_t inst;
	struct wl_guard guard;
	bool has_cause; /* so it may stand anywhere between that and the instruction */
};

/* Of two for one instruction, the later kind is added first. */
enum wl_guard_kind {
	WL_NOP_GUARD,
	WL_WAIT_GUARD,
	WL_OTHER_GUARD,
};

/* For one function. */
struct wl_planner {
	struct wl_draft *draft;
	const struct wl_code *code;
	struct wl_encoder *encoder; /* its arena is the edits' */
	struct wl_edits *edits;
	const struct wl_pins *pins;

	int32_t *added; /* instructions before each; null at the start, and until there are any */
};

enum wl_guard_kind wl_kind_of_guard(const struct wl_guard *guard);
bool wl_is_empty_guard(const struct wl_guard *guard);
/* Why it cannot be added, or null if it can. */
const char *wl_obstacle_to(struct wl_planner *planner, const struct wl_missing_guard *missing);
/* Tightens the guards that stand before the instruction, and inserts whatever they cannot take. */
void wl_plan_guard(struct wl_planner *planner, const struct wl_missing_guard *missing);
/* After the guards: mends the s_clause and s_delay_alu that count the instructions around them. */
void wl_plan_counts(struct wl_planner *planner);

/* Whether gfx10.1 would mishandle the offset of this branch. */
bool wl_has_bad_offset(const struct wl_code *code, const struct wl_inst *inst);
/* Puts an s_nop behind such a branch, as LLVM's assembler does. False if it cannot. */
bool wl_plan_branch_padding(struct wl_planner *planner, uint32_t inst);

#endif
