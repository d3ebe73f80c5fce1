/* What becomes of the operations in flight on an edge: at a branch, into a callee, or over a call.
 */
#ifndef WL_HAZARDS_WAITS_EDGES_H
#define WL_HAZARDS_WAITS_EDGES_H

#include "analyzer/flow/code.h"
#include "hazards/waits/inflight.h"

/* Set the first three fields and zero the rest. */
struct wl_edges {
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_snapshot *leaving; /* for each block */

	struct wl_snapshot probes, scratch, returning;
};

/* Whether the call that ends `block` neither issues nor completes any operation. */
bool wl_is_idle_call(const struct wl_code *code, const struct wl_block *block);

/*
 * Gives callees that are not idle an operation of every age in each of `queues` as they start.
 * What is left of those at a return is the callee's summary.
 */
void wl_make_probes(struct wl_edges *edges, const struct wl_queue_plan *plan, uint32_t queues);

/* Puts into `entering` all that can be in flight as `block` starts. */
void wl_gather_entering(struct wl_edges *edges, uint32_t block, struct wl_snapshot *entering);

#endif
