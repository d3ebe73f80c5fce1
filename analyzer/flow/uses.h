/* Whether anything reads what an instruction writes. */
#ifndef WL_FLOW_USES_H
#define WL_FLOW_USES_H

#include "analyzer/flow/walk.h"

struct wl_uses {
	struct wl_path_walk walk;
	uint8_t *answers; /* for each instruction, made on first use */
	bool has_output;  /* known from then on */
	int64_t steps_left;
};

struct wl_uses wl_uses_in(struct wl_arena *arena, const struct wl_code *code);

/*
 * False only if every path from `inst`, in `block`, writes its main result again or ends before
 * it is read. Code that stores nothing is a fragment, and all its results count as used. All the
 * questions together take linear time; past that, the answer is true.
 */
bool wl_may_be_used(struct wl_uses *uses, uint32_t block, uint32_t inst);
/* The same for the paths that begin with `blocks`. The first of those holds `inst`. */
bool wl_may_be_used_along(struct wl_uses *uses, const uint32_t *blocks, size_t count,
			  uint32_t inst);

/* A read in `block` that is in flight at a barrier, and a write that follows the barrier. */
struct wl_prefetch {
	uint32_t block, read, barrier, rival;
};

/*
 * Whether only the next trip of a loop uses what is read, and the write follows only if there is
 * none. Past the budget, the answer is false.
 */
bool wl_is_last_prefetch(struct wl_uses *uses, struct wl_prefetch prefetch);

/* Whether it is read before its own block ends, and so whichever way the wave goes on. */
bool wl_is_used_in_block(const struct wl_code *code, uint32_t block, uint32_t inst);

#endif
