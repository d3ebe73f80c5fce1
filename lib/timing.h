/* What `sched` and `diff` share: the model's options, and the steps of a task in their sweeps. */
#ifndef WL_LIB_TIMING_H
#define WL_LIB_TIMING_H

#include "lib/sweep/sweep.h"
#include "sched/model/schedule.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define WL_MODEL_OPTIONS                                                                           \
	{ "waves", "N", "waves that share a SIMD (default: the kernel's occupancy)", 0 },          \
	{ "vmem-latency", "N", "cycles for vector memory (default: 500; 270 on gfx950)", 0 },      \
	{ "lds-latency", "N", "for a dword of LDS (default: 52; 48 on gfx950; 20 from gfx10)", 0 },\
	{ "smem-latency", "N", "for scalar memory (default: 40; 20 from gfx10)", 0 },              \
	{ "barrier-latency", "N", "for the other waves to reach a barrier (default: 24)", 0 }
/* clang-format on */

struct wl_sched_options wl_model_options(const struct wl_arguments *arguments);

/* Null if there is no code, or after reporting why it cannot be timed. */
const struct wl_schedule *wl_time_task(struct wl_task *task, const struct wl_code *code,
				       const struct wl_sched_options *options);

#endif
