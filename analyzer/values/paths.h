/* Tells which paths cannot run, such as one that takes the same condition both ways. */
#ifndef WL_VALUES_PATHS_H
#define WL_VALUES_PATHS_H

#include "analyzer/flow/code.h"

struct wl_value_memory;

/*
 * A copy of `code` that has `paths`. The answers for each edge are worked out when first asked.
 * `memory` may be null, which only takes longer.
 */
const struct wl_code *wl_with_paths(struct wl_arena *arena, const struct wl_code *code,
				    struct wl_value_memory *memory);
/*
 * A copy of what that gave, in which a computed jump among several targets goes only where the path
 * shows that it must. Null if the code has no such jump.
 */
const struct wl_code *wl_with_sure_jumps(struct wl_arena *arena, const struct wl_code *code);

#endif
