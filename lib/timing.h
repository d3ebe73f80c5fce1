/* The steps of a sweep that `sched`, `rank` and `diff` share. */
#ifndef WL_LIB_TIMING_H
#define WL_LIB_TIMING_H

#include "lib/sweep/sweep.h"
#include "sched/model/schedule.h"

/* Reports what could not be followed. */
const struct wl_code *wl_follow_task(struct wl_task *task);

/* Null if there is no code, or after reporting why it cannot be timed. */
const struct wl_schedule *wl_time_task(struct wl_task *task, const struct wl_code *code,
				       const struct wl_sched_options *options);

#endif
