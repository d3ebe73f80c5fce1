/* What the runs of runs.h have in common: where they stop, what they compute, and their loops. */
#ifndef WL_VALUES_COURSE_H
#define WL_VALUES_COURSE_H

#include "analyzer/values/values.h"

/* An LDS access that is watched, a barrier instruction or a call. */
struct wl_stop {
	uint32_t inst;
	const struct wl_lds_access *access; /* or null */
	const struct wl_operand *data;	    /* of a DS write, if it may be known; else null */
};

struct wl_course {
	WL_LIST(struct wl_stop) stops; /* the last lies beyond all instructions */
	uint32_t *first_stop;	       /* for each block */
	struct wl_slice *slice;
	uint32_t *last_latch; /* by rank: that of the last block with an edge back to it */
	uint32_t horizon;     /* from this rank on, no way leads to an access that is watched */
};

/* `is_watched` has a flag for each access, or is null if all are. */
struct wl_course wl_course_of(const struct wl_code *code, const struct wl_values *values,
			      const bool *is_watched);

/* Of the block that an edge leads to; WL_NONE if nothing is ahead. */
static inline uint32_t wl_rank_ahead(const struct wl_course *course, const struct wl_block *block,
				     uint32_t edge)
{
	uint32_t lead = wl_lead_of(course->slice, block->successors[edge]);
	return lead == WL_NOTHING_AHEAD ? WL_NONE : course->slice->code->blocks[lead].rank;
}

#endif
