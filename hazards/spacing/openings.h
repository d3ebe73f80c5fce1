/* The operands of recent instructions that a later one must keep its distance from. */
#ifndef WL_HAZARDS_SPACING_OPENINGS_H
#define WL_HAZARDS_SPACING_OPENINGS_H

#include "analyzer/isa/operands.h"
#include "hazards/spacing/spacing.h"

/* Rows that are open from one time to another. */
struct wl_window {
	uint64_t rows;
	uint32_t inst; /* the oldest that has opened them */
	uint32_t since, until;
};

/* The windows of all instructions that have the same registers as an operand, taken together. */
struct wl_opening {
	struct wl_window window;
	struct wl_operand registers;
	uint16_t accumulation; /* see wl_accumulation(), if they agree on it */
	bool is_alone;	       /* no other opening has any of the registers */
};

enum {
	WL_OPENING_HINTS = 256
};

/* Set the first two fields and zero the rest. Openings linger, as they are mostly opened again. */
struct wl_openings {
	struct wl_arena *arena;
	const struct wl_spacing_plan *plan;
	struct wl_opening *items;
	size_t count, capacity;
	struct wl_registers registers;
	uint8_t hints[WL_OPENING_HINTS]; /* by their registers: where an opening may be */
};

void wl_open_operands(struct wl_openings *openings, const struct wl_inst *inst,
		      const struct wl_window *window, uint32_t now);
/* Adds to `candidate` those of `rows` that `inst` may break, and when they were opened. */
void wl_meet_openings(struct wl_openings *openings, const struct wl_inst *inst, uint64_t rows,
		      uint32_t now, struct wl_candidate *candidate);
/*
 * Does the work of both for the commonest MFMA, which adds onto the same registers as an earlier
 * one and meets nothing else. False, with nothing done, for any other instruction.
 */
bool wl_continue_chain(struct wl_openings *openings, const struct wl_inst *inst,
		       const struct wl_window *window);
void wl_close_openings(struct wl_openings *openings, uint32_t now);

/* Those of the window's rows that can still be broken. */
static inline uint64_t wl_still_open(const struct wl_spacing_plan *plan,
				     const struct wl_window *window, uint32_t now)
{
	return window->until > now ? window->rows & plan->open_at[now - window->since] : 0;
}

static inline void wl_add_to_candidate(struct wl_candidate *candidate, uint64_t rows,
				       uint32_t first)
{
	candidate->rows |= rows;
	if (rows && first < candidate->earliest)
		candidate->earliest = first;
}

#endif
