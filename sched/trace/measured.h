/* A thread trace, laid over the function that it was taken of. */
#ifndef WL_SCHED_TRACE_MEASURED_H
#define WL_SCHED_TRACE_MEASURED_H

#include "sched/model/schedule.h"
#include "sched/trace/rows.h"

enum {
	WL_LARGEST_DIFFERENCES = 10
};

struct wl_measured {
	const struct wl_trace_row **rows; /* by instruction; null where none was hit */
	/* As in wl_schedule: the mean of an iteration or pass, or 0 if none was traced. */
	double *scope_cycles;
	/* Instructions, by the cycles that the estimate is off over all their hits. */
	uint32_t differences[WL_LARGEST_DIFFERENCES];
	unsigned difference_count;
};

/* Null unless the trace has this code, at any address. Must run under wl_arena_run(). */
const struct wl_measured *wl_lay_trace_over(struct wl_arena *arena,
					    const struct wl_thread_trace *trace,
					    const struct wl_schedule *schedule);

static inline double wl_mean_cycles(const struct wl_trace_row *row)
{
	return (double)row->cycles / (double)row->hits;
}

#endif
