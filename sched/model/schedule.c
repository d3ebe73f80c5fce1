/*
 * Every instruction is timed once, in its innermost loop. The loops around it take that loop as
 * one step of known length, so the time that this takes does not grow with the depth of a nest.
 */
#include "sched/model/schedule.h"

#include <sys/param.h>

#include "sched/model/banks.h"
#include "sched/model/throughput.h"
#include "sched/model/workgroup.h"

struct wl_timing wl_timing_for(const struct wl_processor *processor,
			       const struct wl_sched_options *options)
{
	struct wl_timing timing = { .model = wl_model_of(processor) };
	for (unsigned which = 0; which < WL_LATENCY_COUNT; which++)
		timing.latency[which] = options->latency[which].given
						? options->latency[which].cycles
						: timing.model->latency[which];
	timing.scratch_latency = MIN(timing.latency[WL_VMEM_LATENCY], WL_SCRATCH_LATENCY);
	timing.barrier_in_step = options->latency[WL_BARRIER_LATENCY].given
					 ? timing.latency[WL_BARRIER_LATENCY]
					 : WL_BARRIER_IN_STEP;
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

/*
 * A subroutine's instructions have one figure for all its calls, and lie off their paths. So each
 * call is charged what the longest way through it takes to issue.
 */
static void price_calls(struct wl_arena *arena, const struct wl_schedule *schedule)
{
	enum {
		DEEPEST_CALL = 4
	};
	const struct wl_code *code = schedule->code;
	uint32_t *to_end = WL_ZEROED(arena, uint32_t, code->block_count);
	for (unsigned pass = 0; pass <= DEEPEST_CALL; pass++)
		for (uint32_t rank = code->block_count; rank--;) {
			const struct wl_block *block = &code->blocks[code->order[rank]];
			struct wl_cost *last = &schedule->steps[block->end - 1].cost;
			uint64_t cycles = 0;
			for (uint32_t i = 0; block->callee && i < block->callee->entry_count; i++) {
				uint32_t called =
					MIN(to_end[block->callee->entries[i]], UINT16_MAX);
				last->latency = (uint16_t)MAX(last->latency, called);
			}
			for (uint32_t i = 0; i < block->successor_count; i++)
				if (code->blocks[block->successors[i]].rank > rank)
					cycles = MAX(cycles, to_end[block->successors[i]]);
			for (uint32_t inst = block->first; inst < block->end; inst++) {
				const struct wl_cost *cost = &schedule->steps[inst].cost;
				cycles += MAX(cost->issue,
					      wl_is_vector_kind(cost->kind) ? cost->busy : 0);
			}
			if (code->insts[block->end - 1].classes & (WL_JUMP | WL_CALL))
				cycles += last->latency +
					  schedule->timing.model->issue->taken_branch - last->issue;
			to_end[code->order[rank]] = (uint32_t)MIN(cycles, UINT32_MAX);
		}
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

/* What the waves that are not timed, or not there, do more or less than the timed ones. */
static void add_other_paths(const struct wl_schedule *schedule, struct wl_scope *scope,
			    const struct wl_assignment *waves, unsigned count)
{
	struct wl_work *other = &scope->summary.other_paths;
	int64_t not_timed = schedule->waves;
	for (unsigned i = 0; i < count; i++) {
		not_timed -= waves[i].is_timed;
		if (waves[i].is_timed)
			continue;
		struct wl_work work = { 0 };
		WL_FOR_ROUTE(inst, waves[i].route)
			wl_add_work(&work, &schedule->steps[inst]);
		/* Barriers make the two keep pace, also where one loop is unrolled further. */
		bool keep_pace = scope->route.barriers && waves[i].route.barriers;
		wl_add_scaled_work(other, &work, keep_pace ? scope->route.barriers : 1,
				   keep_pace ? waves[i].route.barriers : 1);
	}
	if (!not_timed)
		return;
	struct wl_work own = { 0 };
	WL_FOR_ROUTE(inst, scope->route)
		wl_add_work(&own, &schedule->steps[inst]);
	wl_add_scaled_work(other, &own, -not_timed, 1);
}

struct wl_simulation {
	struct wl_arena *arena;
	struct wl_schedule *schedule;
	const struct wl_workgroup_paths *paths; /* null until it starts */
	struct wl_simd *simd;
	bool timelines;
	bool *is_timed; /* for each scope */
	uint32_t timed; /* so many, from the inside out */
};

/*
 * Waves that no barrier couples, and that would fill a unit twice over or leave it mostly idle,
 * take the time of that unit or of a lone wave. In rocSPARSE that holds within 3% for nine in ten
 * such loops, and quick runs are within 1% of long ones on average. Both together save half of the
 * time. Matrix loops are few, and it is their last per cent that people tune.
 */
static enum wl_effort effort_for(const struct wl_scope *scope, struct wl_unit_load load,
				 unsigned waves)
{
	uint64_t held = load.held * waves;
	if (load.uses_matrix)
		return WL_THOROUGH;
	bool is_plain =
		!scope->route.barriers && (held >= 2 * load.cycles || 2 * held < load.cycles);
	return is_plain ? WL_TIMELINE_ONLY : WL_QUICK;
}

static void time_loop(const struct wl_simulation *simulation, uint32_t loop)
{
	const struct wl_schedule *schedule = simulation->schedule;
	struct wl_scope *scope = &schedule->scopes[loop];
	struct wl_timeline *timeline = simulation->timelines ? &scope->timeline : NULL;
	scope->first = schedule->code->blocks[schedule->loops.loops[loop].header].first;
	wl_run_loop_alone(simulation->simd, loop, timeline);
	struct wl_unit_load load = wl_enforce_throughput(schedule->steps, scope->route, 1);
	scope->cycles_alone = cycles_alone(schedule, scope->route);
	if (schedule->waves == 1)
		return;

	struct wl_assignment waves[WL_MAX_SIMD_WAVES];
	unsigned count =
		wl_assign_waves(simulation->paths, loop, schedule->waves, load.cycles, waves);
	enum wl_effort effort = effort_for(scope, load, count);
	if (count > 1 && (effort != WL_TIMELINE_ONLY || timeline))
		wl_run_loop(simulation->simd, loop, waves, count, effort, timeline);
	unsigned timed = 0;
	for (unsigned i = 0; i < count; i++) {
		timed += waves[i].is_timed;
		scope->is_staggered |= waves[i].behind > 0;
	}
	wl_enforce_throughput(schedule->steps, scope->route, timed);
	add_other_paths(schedule, scope, waves, count);
}

/* Code that runs once is simulated for one workgroup. The others only take their share of it. */
static void time_function(const struct wl_simulation *simulation)
{
	const struct wl_schedule *schedule = simulation->schedule;
	uint32_t index = schedule->loops.count;
	struct wl_scope *scope = &schedule->scopes[index];
	struct wl_timeline *timeline = simulation->timelines ? &scope->timeline : NULL;
	struct wl_assignment waves[WL_MAX_SIMD_WAVES] = { { .route = scope->route,
							    .is_timed = true } };
	wl_run_once(simulation->simd, waves, 1, timeline);
	scope->cycles_alone = cycles_alone(schedule, scope->route);
	if (schedule->mates > 1 && scope->route.barriers) {
		unsigned count =
			wl_assign_waves(simulation->paths, index, schedule->mates, 0, waves);
		wl_run_once(simulation->simd, waves, count, timeline);
	}
	if (schedule->waves > 1)
		wl_enforce_throughput(schedule->steps, scope->route, schedule->waves);
}

static void time_aside(const struct wl_simulation *simulation, struct wl_route route)
{
	const struct wl_schedule *schedule = simulation->schedule;
	wl_run_once(simulation->simd, &(struct wl_assignment){ .route = route, .is_timed = true },
		    1, NULL);
	if (schedule->waves > 1)
		wl_enforce_throughput(schedule->steps, route, schedule->waves);
	WL_FOR_ROUTE(inst, route)
		schedule->steps[inst].aside = true;
}

static void start_simulation(struct wl_simulation *simulation)
{
	struct wl_schedule *schedule = simulation->schedule;
	simulation->paths = wl_find_paths(simulation->arena, schedule->code, &schedule->loops,
					  &schedule->occupancy.resources, schedule->waves);
	simulation->simd = wl_new_simd(simulation->arena, &schedule->timing, schedule->steps,
				       schedule->scopes, schedule->loops.count);
	schedule->mates = simulation->paths->mates;
}

static void time_next_scope(struct wl_simulation *simulation)
{
	const struct wl_schedule *schedule = simulation->schedule;
	uint32_t index = simulation->paths->roles->routes.inside_out[simulation->timed++];
	const struct wl_scope_routes *routes = wl_timed_routes(simulation->paths, index);
	struct wl_scope *scope = &schedule->scopes[index];
	scope->route = routes->main;
	scope->end = routes->end;
	if (routes->aside.count)
		time_aside(simulation, routes->aside);
	if (index < schedule->loops.count)
		time_loop(simulation, index);
	else
		time_function(simulation);
	WL_FOR_LEGS(leg, scope->route) {
		if (leg->loop != WL_NONE)
			wl_add_loop(&scope->summary, schedule->steps, &schedule->scopes[leg->loop]);
		else
			wl_add_steps(&scope->summary, schedule->steps, leg->first, leg->end);
	}
	simulation->is_timed[index] = true;
}

/* Scopes are always timed in the same order, so what is asked for changes no figure. */
void wl_time_scope(const struct wl_schedule *schedule, uint32_t loop)
{
	struct wl_simulation *simulation = schedule->simulation;
	if (!simulation->paths)
		start_simulation(simulation);
	while (!simulation->is_timed[MIN(loop, schedule->loops.count)])
		time_next_scope(simulation);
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
	if (code->callee_count)
		price_calls(arena, schedule);
	wl_price_bank_conflicts(arena, &schedule->timing, schedule->steps);
	schedule->simulation = WL_NEW(arena, struct wl_simulation, 1);
	*schedule->simulation = (struct wl_simulation){
		.arena = arena,
		.schedule = schedule,
		.timelines = options->timelines,
		.is_timed = WL_ZEROED(arena, bool, schedule->loops.count + 1),
	};
	if (!options->on_demand)
		wl_time_scope(schedule, WL_NONE);
	return schedule;
}

bool wl_leaves_out_calls(const struct wl_code *code)
{
	for (uint32_t inst = 0; inst < code->inst_count && code->classes & WL_CALL; inst++)
		if (code->insts[inst].classes & WL_CALL && code->insts[inst].classes & WL_LEAVES)
			return true;
	return false;
}
