/* Compares the order that sched_group_barriers ask for with the order of the code. */
#ifndef WL_SCHED_BARRIERS_PIPELINE_H
#define WL_SCHED_BARRIERS_PIPELINE_H

#include "sched/barriers/mask.h"

enum wl_verdict {
	WL_CONSISTENT, /* the code has the groups in that order, if only by luck */
	WL_TOO_FEW,    /* it has, as far as there are instructions to fill them */
	WL_DEPARTS,
};

/* The sched_group_barriers with one SyncID between two full fences or ends of a block. */
struct wl_pipeline {
	const struct wl_comment *const *groups;
	uint32_t group_count;
	uint32_t first, end; /* instructions */
	enum wl_verdict verdict;
	uint32_t group;	    /* unless consistent: the first that is not met, from 0 */
	uint32_t found;	    /* how many instructions that group got */
	uint32_t departure; /* WL_DEPARTS: the instruction that stands in its place, or WL_NONE */
};

/* The instructions from `first` to `end`, indexed by the masks that select them. */
const struct wl_candidates *wl_list_candidates(struct wl_arena *arena,
					       const struct wl_schedule *schedule, uint32_t first,
					       uint32_t end);

/* Fills in the verdict. The candidates must be those of the pipeline's instructions. */
void wl_match_pipeline(const struct wl_candidates *candidates, struct wl_pipeline *pipeline);

#endif
