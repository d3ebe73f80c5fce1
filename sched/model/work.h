/* What code gets done, which is the same however it is scheduled. */
#ifndef WL_SCHED_MODEL_WORK_H
#define WL_SCHED_MODEL_WORK_H

#include "sched/model/step.h"

/* Of whole waves, with every lane active. */
struct wl_work {
	int64_t busy[WL_UNIT_COUNT]; /* cycles */
	int64_t matrix_flops;	     /* a multiply-add is two; integer operations count too */
	int64_t cycles_at_peak;	     /* that those take with the processor's best shapes */
	int64_t global_bytes;	     /* loaded and stored by VMEM, without scratch */
	int64_t stored_bytes;	     /* a part of those */
	int64_t lds_bytes;
	int64_t arithmetic; /* floating-point and DOT instructions, without the matrix ones */
};

void wl_add_work(struct wl_work *work, const struct wl_step *step);
void wl_add_scaled_work(struct wl_work *sum, const struct wl_work *part, int64_t times,
			int64_t over);

#endif
