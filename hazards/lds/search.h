/* Follows one LDS operation along every path, until no access can race with it any more. */
#ifndef WL_HAZARDS_LDS_SEARCH_H
#define WL_HAZARDS_LDS_SEARCH_H

#include "hazards/lds/meetings.h"

/* An access that may run while the operation is in flight, one of the two writing. */
struct wl_encounter {
	struct wl_spot source, use;
	uint32_t waves[2]; /* that can run each of them */
	bool across_waves;
	uint32_t site;	     /* the event before which a wait belongs */
	unsigned count;	     /* the largest count that the wait can have */
	uint32_t distance;   /* instructions between the source and the use */
	uint32_t via;	     /* the last branch taken on the way, or WL_NONE */
	bool was_counted;    /* a wait on the way left the operation in flight, by its count */
	bool is_elsewhere;   /* the use is in other code, after a barrier taken to be the same */
	bool was_pushed_out; /* so many others followed that the counter must have let it go */
};

struct wl_search {
	struct wl_arena *arena;
	const struct wl_timeline *timeline;
	const struct wl_meetings *meetings; /* or null */
	/* Says whether to stop at an encounter. Where there are addresses, their bounds meet. */
	bool (*stops_at)(void *context, const struct wl_encounter *encounter);
	void *context;
	bool has_many_waves;
	bool looks_past_full_counters;
	uint64_t work, budget; /* steps spent so far, and how many may be: then it gives up */

	/* Private. */
	struct wl_visits *visits;
	uint32_t round;
	struct wl_spot cursor;
	/*
	 * For each kind of access, by its bit among the traits: what the last one that was searched
	 * from came by while it was a danger. An older one can come by no more than that.
	 */
	WL_LIST(struct wl_extent) passed[WL_ACCESS_KINDS];
	unsigned is_passed_valid; /* as traits: those lists that hold at the cursor */
	WL_LIST(struct wl_walker) walkers;
	WL_LIST(struct wl_waiting) waiting;
	uint8_t limits[WL_ROUTE_COUNT];
};

/* Call it when the public fields are set, and again if the stretches or their reaches change. */
void wl_prepare_search(struct wl_search *search);
/*
 * Goes through the accesses, youngest first, and then gives null and starts again. Each must be
 * searched from before the next is asked for: what one comes by can clear those just before it.
 */
const struct wl_spot *wl_next_source(struct wl_search *search);
/* Nearest encounters first. True if it was stopped. */
bool wl_search_from(struct wl_search *search, struct wl_spot source);

#endif
