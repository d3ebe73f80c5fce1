#include "lib/timing.h"

#include "hazards/describe.h"

const struct wl_code *wl_follow_task(struct wl_task *task)
{
	const struct wl_code *code = wl_follow(task->arena, task->object, task->function);
	size_t count = 0;
	const char *const *gaps = wl_describe_gaps(task->arena, code, &count);
	for (size_t i = 0; i < count; i++)
		wl_task_problem(task, gaps[i]);
	return code;
}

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
