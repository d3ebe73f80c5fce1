/* Drops the paths that cannot run, such as one that takes the same condition both ways. */
#ifndef WL_VALUES_PATHS_H
#define WL_VALUES_PATHS_H

#include "analyzer/flow/code.h"

/*
 * A graph over the same instructions that has every path of `code` that can run, and fewer of the
 * others. Null if none was found to drop. A block may appear up to eight times, or not at all, and
 * a conditional branch may be left with one successor.
 */
const struct wl_code *wl_prune_paths(struct wl_arena *arena, const struct wl_code *code);

#endif
