/*
 * After a loop that was unrolled k times, code often picks one of k tails by the trip count modulo
 * k. Each exit of the loop then leads to one tail only, for reasons of arithmetic that no analysis
 * here follows. So a path that crosses such a branch may not be able to run.
 */
#ifndef WL_VALUES_TAILS_H
#define WL_VALUES_TAILS_H

#include "analyzer/flow/code.h"

/* For each instruction: it is a branch after a loop, on something computed from the trip count. */
const bool *wl_find_tail_branches(struct wl_arena *arena, const struct wl_code *code);

#endif
