/*
 * Every instruction is timed once, in its innermost loop. The loops around it take that loop as
 * one step of known length, so the time that this takes does not grow with the depth of a nest.
 */
#include "sched/model/schedule.h"

#include <sys/param.h>

#include "sched/model/banks.h"
#include "sched/model/estimate.h"
#include "sched/model/share.h"
#include "sched/model/summary.h"
#include "sched/model/wave.h"

struct wl_timing wl_timing_for(const struct wl_processor *processor,
			       const struct wl_sched_options *options)
{
	struct wl_timing timing = { .model = wl_model_of(processor) };
	for (unsigned which = 0; which < WL_LATENCY_COUNT; which++)
		timing.latency[which] = options->latency[which].given
						? options->latency[which].cycles
						: timing.model->latency[which];
	return timing;
}

static void price_steps(struct wl_schedule *schedule)
{
	const struct wl_code *code = schedule->code;
	for (uint32_t block = 0; block < code->block_count; block++)
		for (uint32_t inst = code->blocks[block].first; inst < code->blocks[block].end;
		     inst++)
			schedule->steps[inst] = (struct wl_step){
				.cost = wl_cost_of(&schedule->timing, &code->insts[inst]),
				.cause = WL_NONE,
				.loop = schedule->loops.innermost[block],
			};
}

static uint64_t cycles_alone(const struct wl_schedule *schedule, struct wl_route route)
{
	uint64_t cycles = 0;
	WL_FOR_LEGS(leg, route) {
		if (leg->loop != WL_NONE)
			cycles += schedule->scopes[leg->loop].cycles_alone +
				  schedule->scopes[leg->loop].entry_stall;
		for (uint32_t inst = leg->first; inst < leg->end; inst++)
			cycles += wl_step_cycles(&schedule->steps[inst]);
	}
	return cycles;
}

static void summarize(const struct wl_schedule *schedule, struct wl_scope *scope)
{
	struct wl_route route = scope->route;
	WL_FOR_LEGS(leg, route) {
		if (leg->loop != WL_NONE)
			wl_add_loop(&scope->summary, schedule->steps, &schedule->scopes[leg->loop]);
		else
			wl_add_steps(&scope->summary, schedule->steps, leg->first, leg->end);
	}
}

static void set_aside(const struct wl_schedule *schedule, struct wl_route route)
{
	WL_FOR_ROUTE(inst, route)
		schedule->steps[inst].aside = true;
}

static void time_scopes(struct wl_arena *arena, const struct wl_schedule *schedule)
{
	const struct wl_loops *loops = &schedule->loops;
	struct wl_routes routes = wl_find_routes(arena, schedule->code, loops);
	struct wl_wave *wave = wl_new_wave(arena, schedule);
	struct wl_simd *simd = wl_new_simd(arena, schedule);

	for (uint32_t i = 0; i <= loops->count; i++) {
		uint32_t index = routes.inside_out[i];
		const struct wl_scope_routes *found = &routes.scopes[index];
		struct wl_scope *scope = &schedule->scopes[index];
		scope->route = found->main;
		scope->end = found->end;
		if (index < loops->count) {
			scope->first = schedule->code->blocks[loops->loops[index].header].first;
			wl_run_loop(wave, index);
		} else {
			wl_run_once(wave, found->main);
		}
		scope->cycles_alone = cycles_alone(schedule, found->main);
		wl_run_once(wave, found->aside);
		set_aside(schedule, found->aside);
		wl_share_simd(simd, found->main);
		wl_share_simd(simd, found->aside);
		summarize(schedule, scope);
	}
}

const struct wl_schedule *wl_schedule(struct wl_arena *arena, const struct wl_code *code,
				      const struct wl_sched_options *options,
				      struct wl_error *error)
{
	if (!code->inst_count) {
		wl_fail(error, "it has no instructions to time");
		return NULL;
	}
	if (code->inst_count >> WL_TIMED_INST_BITS) {
		wl_fail(error, "it has more than the %u instructions that can be timed",
			(1U << WL_TIMED_INST_BITS) - 1);
		return NULL;
	}

	struct wl_schedule *schedule = WL_ZEROED(arena, struct wl_schedule, 1);
	schedule->code = code;
	schedule->loops = wl_find_loops(arena, code);
	schedule->steps = WL_NEW(arena, struct wl_step, code->inst_count);
	schedule->scopes = WL_ZEROED(arena, struct wl_scope, schedule->loops.count + 1);
	schedule->function = &schedule->scopes[schedule->loops.count];
	schedule->timing = wl_timing_for(code->processor, options);
	schedule->timing.code = code;
	schedule->occupancy = wl_occupancy_of(code->object, code->function);
	unsigned waves = options->waves ? options->waves : schedule->occupancy.waves;
	schedule->waves = MAX(1, MIN(waves, WL_MAX_SIMD_WAVES));
	price_steps(schedule);
	wl_price_bank_conflicts(arena, schedule);
	time_scopes(arena, schedule);
	return schedule;
}

bool wl_leaves_out_calls(const struct wl_code *code)
{
	for (uint32_t inst = 0; inst < code->inst_count && code->classes & WL_CALL; inst++)
		if (code->insts[inst].classes & WL_CALL && code->insts[inst].classes & WL_LEAVES)
			return true;
	return false;
}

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
