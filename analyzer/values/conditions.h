/*
 * What each branch of a function tests, as a term. Where paths join with different values in a
 * register, an atom stands for it, as a phi does in static single assignment.
 */
#ifndef WL_VALUES_CONDITIONS_H
#define WL_VALUES_CONDITIONS_H

#include "analyzer/values/terms.h"

struct wl_phi {
	const struct wl_term *atom;
	const struct wl_term **incoming; /* for each predecessor; null where unknown */
};

struct wl_condition {
	/* The branch at the block's end is taken if this is not 0. Null if it has none. */
	const struct wl_term *tested;
	const struct wl_term *any_lane;	   /* not 0 if EXEC has a lane there; for a branch on VCC */
	const struct wl_term *destination; /* of a computed jump: the low word, or null */
	const struct wl_phi *phis;
	uint32_t phi_count;
	/* Where the two sides of a branch meet, and a register there chooses by its test: that
	 * test. */
	const struct wl_term *gate;
	bool is_gate_set_by_first; /* it is not 0 on the way from the first predecessor */
	uint64_t live_atoms; /* those that a later branch may depend on, as the block starts */
};

struct wl_conditions {
	struct wl_terms terms;
	struct wl_condition *blocks;
};

struct wl_conditions *wl_find_conditions(struct wl_arena *arena, const struct wl_code *code,
					 struct wl_value_memory *memory);

/* The block at whose start `atom` is a phi, and that phi; null for any other term. */
const struct wl_phi *wl_phi_of(const struct wl_conditions *conditions, const struct wl_term *atom,
			       uint32_t *block);

#endif
