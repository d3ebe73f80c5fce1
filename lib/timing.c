#include "lib/timing.h"

const struct wl_schedule *wl_time_task(struct wl_task *task, const struct wl_code *code,
				       const struct wl_sched_options *options)
{
	if (!code)
		return NULL;
	struct wl_error error;
	const struct wl_schedule *schedule = wl_schedule(task->arena, code, options, &error);
	/* Where nothing could be decoded, the gap that says why has been reported. */
	if (!schedule && (code->inst_count || !code->gaps.count))
		wl_task_problem(task, error.message);
	return schedule;
}
