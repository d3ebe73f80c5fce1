/* What the guards cost, in the cycles of loops. */
#ifndef WL_LIB_FIX_COST_H
#define WL_LIB_FIX_COST_H

#include "analyzer/base/text.h"
#include "lib/fix/draft.h"
#include "sched/model/schedule.h"

/*
 * Compares the `changed` functions with the original. Each line ends in a NUL. Must run under
 * wl_arena_run(), and resets `scratch`.
 */
void wl_put_cost(struct wl_text *notes, struct wl_arena *scratch, const struct wl_draft *draft,
		 const bool *changed, const struct wl_sched_options *options);

/* Starts such a line with the object's name. */
void wl_start_note(struct wl_text *notes, const struct wl_object *object);

#endif
