#include "lib/timing.h"

struct wl_sched_options wl_model_options(const struct wl_arguments *arguments)
{
	static const char *const names[WL_LATENCY_COUNT] = { "vmem-latency", "lds-latency",
							     "smem-latency", "barrier-latency" };
	struct wl_sched_options options = {
		.waves = (unsigned)wl_option_number(arguments, "waves", 1, WL_MAX_SIMD_WAVES, 0),
	};
	for (unsigned which = 0; which < WL_LATENCY_COUNT; which++) {
		options.latency[which].given = wl_option_given(arguments, names[which]);
		options.latency[which].cycles =
			(uint16_t)wl_option_number(arguments, names[which], 0, WL_MAX_LATENCY, 0);
	}
	return options;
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
