/* Compares the order that sched_group_barriers ask for with the order of the code. */
#ifndef WL_SCHED_BARRIERS_PIPELINE_H
#define WL_SCHED_BARRIERS_PIPELINE_H

#include "sched/barriers/barriers.h"

/* The instructions from `first` to `end`, indexed by the masks that select them. */
const struct wl_candidates *wl_list_candidates(struct wl_arena *arena,
					       const struct wl_schedule *schedule, uint32_t first,
					       uint32_t end);

/* Fills in the verdict. The candidates must be those of the pipeline's instructions. */
void wl_match_pipeline(const struct wl_candidates *candidates, struct wl_pipeline *pipeline);

#endif
