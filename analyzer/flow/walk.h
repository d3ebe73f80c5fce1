/*
 * Walks from an instruction along every path, backward or forward. The caller looks at one span of
 * instructions at a time, and says whether to go on into the blocks beyond it:
 *
 *	wl_start_walk(walk, block, inst);
 *	for (struct wl_span span; wl_next_span(walk, &span);)
 *		if (... looked at all of it, and the path is still of interest)
 *			wl_walk_on(walk, &span);
 *
 * A block is entered once for each value of `state`, so the walk ends if states are bounded. A path
 * that enters a callee leaves it for the same call. Where the code has `paths`, those that cannot
 * run are left out.
 */
#ifndef WL_FLOW_WALK_H
#define WL_FLOW_WALK_H

#include "analyzer/flow/code.h"

struct wl_span {
	uint32_t block, first, end;
	uint32_t via;	/* the taken branch nearest to the start of the walk, or WL_NONE */
	uint64_t state; /* the caller's, 0 at the start */
};

/* The innermost calls that a path is in, 21 bits each. Those further out return anywhere. */
typedef uint64_t wl_call_stack;

struct wl_visit {
	struct wl_span span;
	wl_call_stack calls;
	uint32_t earlier; /* visit in the same bucket, or WL_NONE */
	/* Forward: what is known on the way. Backward: the visit that it leads to, if only one. */
	uint32_t way;
};

/* Set the first fields and zero the rest. */
struct wl_path_walk {
	struct wl_arena *arena;
	const struct wl_code *code;
	bool is_forward;
	/* If set, a callee is entered only if it has one of these classes. */
	uint64_t callee_classes;

	struct wl_visit *items;
	size_t count, capacity, next;
	uint32_t *buckets; /* the latest visit of each; stale unless that visit belongs there */
	uint32_t bucket_mask;
};

/* The first span is the part of `block` before `inst`, or going forward the part after it. */
void wl_start_walk(struct wl_path_walk *walk, uint32_t block, uint32_t inst);
/* `span` is the last that was given out, with the state at its far end. */
void wl_walk_on(struct wl_path_walk *walk, const struct wl_span *span);

/* Spans come breadth first, so nearer blocks come sooner. */
static inline bool wl_next_span(struct wl_path_walk *walk, struct wl_span *span)
{
	if (walk->next == walk->count)
		return false;
	*span = walk->items[walk->next++].span;
	return true;
}

#endif
