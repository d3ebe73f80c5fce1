/* What the functions that some code calls need, and what they change. */
#ifndef WL_HAZARDS_SETUP_CALLEES_H
#define WL_HAZARDS_SETUP_CALLEES_H

#include "hazards/setup/summary.h"

/*
 * One for each of `code->calls_out`, of that function together with those that it calls, as far as
 * they are known. Null for a recursive call, and past a limit on the work.
 */
const struct wl_needs *const *wl_needs_of_callees(struct wl_arena *arena,
						  const struct wl_code *code);

#endif
