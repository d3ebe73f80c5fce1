#include "sched/model/estimate.h"

#include "sched/model/schedule.h"

struct estimation {
	struct wl_arena arena;
	const struct wl_object *object;
	const struct wl_function *function;
	struct wl_sched_options options;
	struct wl_estimate *result;
};

static bool run_estimation(void *context, struct wl_error *error)
{
	struct estimation *job = context;
	const struct wl_code *code = wl_follow(&job->arena, job->object, job->function);
	const struct wl_schedule *schedule = wl_schedule(&job->arena, code, &job->options, error);
	if (!schedule)
		return false;
	*job->result = (struct wl_estimate){
		.cycles = schedule->function->summary.cycles,
		.waves_per_simd = schedule->waves,
		.loop_count = schedule->loops.count,
		.validated = wl_compared_with(code->processor) != NULL,
	};
	return true;
}

bool wl_estimate_cycles(const struct wl_object *object, const struct wl_function *function,
			unsigned waves_per_simd, struct wl_estimate *estimate,
			struct wl_error *error)
{
	struct estimation job = {
		.object = object,
		.function = function,
		.options.waves = waves_per_simd,
		.result = estimate,
	};
	bool done = wl_arena_run(&job.arena, run_estimation, &job, error);
	wl_arena_free(&job.arena);
	return done;
}
