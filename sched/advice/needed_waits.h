/* How much of each wait instruction is needed. */
#ifndef WL_SCHED_ADVICE_NEEDED_WAITS_H
#define WL_SCHED_ADVICE_NEEDED_WAITS_H

#include "analyzer/flow/code.h"
#include "analyzer/isa/counters.h"

/*
 * For each instruction that waits: the counts that it must keep, if all the others keep theirs.
 * Null where rules rely on waits for more than completion, or the search would take too long.
 */
const struct wl_waits *wl_wait_demands(struct wl_arena *arena, const struct wl_code *code);

#endif
