/* Decodes what a function's entries can reach, and cuts it into blocks. */
#ifndef WL_FLOW_TRACE_H
#define WL_FLOW_TRACE_H

#include "analyzer/flow/code.h"

struct wl_callees {
	const struct wl_function **items;
	size_t count, capacity;
};

/*
 * Fills in the instructions, blocks and gaps of `code`, whose function and wave size are set.
 * Adds the functions that it is known to call to `callees`.
 */
void wl_trace(struct wl_arena *arena, struct wl_code *code, struct wl_callees *callees);

void wl_add_gap(struct wl_arena *arena, struct wl_code *code, uint32_t inst, const char *reason);

#endif
