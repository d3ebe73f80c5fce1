/* Guards a draft: checks it and edits it, round after round, until no more can be done. */
#ifndef WL_LIB_FIX_ROUNDS_H
#define WL_LIB_FIX_ROUNDS_H

#include "lib/fix/draft.h"
#include "lib/fix/repair.h"

/* Adds to `repair`. The last round checks the result. Must run under wl_arena_run(). */
bool wl_guard_draft(struct wl_repair *repair, struct wl_draft *draft, struct wl_error *error);

#endif
