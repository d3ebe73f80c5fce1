/*
 * Forward dataflow that keeps unlike states apart, each in its own copy of the block. A block has
 * at most WL_MAX_COPIES; the last takes in every state that fits none, so the work stays linear.
 */
#ifndef WL_VALUES_UNFOLD_H
#define WL_VALUES_UNFOLD_H

#include "analyzer/values/evaluator.h"

enum {
	WL_MAX_COPIES = 8
};

struct wl_copy {
	uint32_t block;
	uint32_t index; /* in wl_unfolding.copies */
	/*
	 * One for each successor of the block, of that one's lead in the slice. Null where the edge
	 * cannot be taken, or nothing is ahead.
	 */
	struct wl_copy **successors;
	struct wl_cell *cells; /* one for each live register */
	void *state;	       /* whatever else the client keeps */
	bool is_entry;

	struct wl_copy *sibling;
	bool is_stale;
};

/* "The current state" is the evaluator's registers and the client's own. */
struct wl_unfolder {
	/* Makes the state at an entry current. The evaluator has been started. */
	void (*begin)(void *context, uint32_t block);
	/* Runs the block, which the evaluator has entered, and calls wl_flow_on() for its edges. */
	void (*visit)(void *context, struct wl_copy *copy);
	/* Whether the current state belongs in `copy`. */
	bool (*fits)(void *context, const struct wl_copy *copy);
	/* Fills in the `state` of a new copy. */
	void (*save)(void *context, struct wl_copy *copy);
	/* Widens the copy that was tried last to cover the state. True on a change, which must end.
	 */
	bool (*merge)(void *context, struct wl_copy *copy);
};

struct wl_unfolding {
	struct wl_arena *arena;
	struct wl_evaluator evaluator;
	const struct wl_unfolder *unfolder; /* gets the evaluator's context */

	/* The result: the copies that can be reached, by their block's rank, then oldest first. */
	struct wl_copy **copies;
	uint32_t copy_count;

	struct wl_copy **copies_of_block;
	struct wl_worklist work;
};

/* The evaluator must have been initialised. */
void wl_unfold(struct wl_unfolding *unfolding, struct wl_arena *arena,
	       const struct wl_unfolder *unfolder);

/* Sends the current state along the edge to successor number `edge`. */
void wl_flow_on(struct wl_unfolding *unfolding, struct wl_copy *from, uint32_t edge);

#endif
