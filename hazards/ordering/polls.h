/* Finds, by their shape, the instructions through which a wave learns that another has finished. */
#ifndef WL_HAZARDS_ORDERING_POLLS_H
#define WL_HAZARDS_ORDERING_POLLS_H

#include "analyzer/flow/code.h"

enum {
	WL_WIDEST_FLAG = 8 /* bytes */
};

struct wl_poll {
	uint32_t inst;
	unsigned invalidated; /* wl_cache bits, somewhere in its loop */
};

struct wl_polls {
	struct wl_poll *items;
	size_t count, capacity;
};

/*
 * Loads and atomics that a loop repeats at one address until the value lets it leave, while it
 * writes no other global memory.
 */
struct wl_polls wl_find_polls(struct wl_arena *arena, const struct wl_code *code);

/*
 * Whether an integer atomic asks "am I the last?": its result is tested for equality before a
 * branch, perhaps by way of LDS, and is no part of an address, as a ticket for work would be.
 */
bool wl_counts_arrivals(const struct wl_code *code, uint32_t atomic);

#endif
