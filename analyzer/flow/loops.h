/* The loops of a function, nested. An irreducible one is headed by its first block in order. */
#ifndef WL_FLOW_LOOPS_H
#define WL_FLOW_LOOPS_H

#include "analyzer/flow/code.h"

struct wl_loop {
	uint32_t header; /* block */
	uint32_t parent; /* loop, or WL_NONE */
	uint32_t depth;	 /* 1 for an outermost loop */
};

struct wl_loops {
	const struct wl_loop *loops; /* by the address of the header */
	uint32_t count;
	const uint32_t *innermost; /* for each block: its loop, or WL_NONE */
};

struct wl_loops wl_find_loops(struct wl_arena *arena, const struct wl_code *code);

#endif
