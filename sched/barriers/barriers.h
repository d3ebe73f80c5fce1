/*
 * Scheduling barriers, and the regions that they leave. They have no bytes and take no cycles, and
 * survive only as comments in a compiler's assembly.
 */
#ifndef WL_SCHED_BARRIERS_BARRIERS_H
#define WL_SCHED_BARRIERS_BARRIERS_H

#include "sched/barriers/pipeline.h"

/* A part of a block with no s_barrier, sched_barrier or wave barrier inside. */
struct wl_region {
	uint32_t first, end;
};

struct wl_barriers {
	bool recorded;			     /* false for a binary */
	WL_LIST(struct wl_barrier) barriers; /* by address */
	WL_LIST(struct wl_pipeline) pipelines;
	WL_LIST(struct wl_region) regions; /* by address; they cover every instruction */
};

struct wl_barriers wl_find_barriers(struct wl_arena *arena, const struct wl_schedule *schedule);

/* The innermost loop that it stands in, or WL_NONE. */
uint32_t wl_loop_of_barrier(const struct wl_schedule *schedule, const struct wl_barrier *barrier);

const char *wl_barrier_name(enum wl_comment_kind kind);
const char *wl_strategy_name(uint32_t strategy); /* of an iglp_opt */
const char *wl_verdict_name(enum wl_verdict verdict);

#endif
