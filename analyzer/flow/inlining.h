/* Gives each call its own copy of its callee, for analyses that have no summary of one. */
#ifndef WL_FLOW_INLINING_H
#define WL_FLOW_INLINING_H

#include "analyzer/flow/code.h"

struct wl_inlined {
	const struct wl_code *code; /* null if no call was inlined */
	const uint32_t *originals;  /* for each of its instructions: the one that it is a copy of */
	uint32_t calls_left;	    /* of those wanted, for their depth or their size */
};

/*
 * Inlines the callees that have one of `classes`, or wait for one of the counters in `awaited`. The
 * original instructions and blocks keep their numbers, and the copies follow them.
 */
struct wl_inlined wl_inline_calls(struct wl_arena *arena, const struct wl_code *code,
				  uint64_t classes, uint32_t awaited);

#endif
