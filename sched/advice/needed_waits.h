/* How much of each wait instruction is needed. */
#ifndef WL_SCHED_ADVICE_NEEDED_WAITS_H
#define WL_SCHED_ADVICE_NEEDED_WAITS_H

#include "analyzer/flow/code.h"
#include "analyzer/isa/counters.h"

/* Both by instruction. Null if the search would take too long. */
struct wl_needed_waits {
	/* Of a wait: the counts that it must keep, if all the others keep theirs. */
	struct wl_waits *counts;
	/* A wait or s_nop that stands where a wait is missing, and so must not be weakened. */
	bool *must_stay;
};

static inline bool wl_is_guard(const struct wl_inst *inst)
{
	return inst->classes & WL_WAIT || inst->op == WL_OP_S_NOP;
}

struct wl_needed_waits wl_find_needed_waits(struct wl_arena *arena, const struct wl_code *code);

#endif
