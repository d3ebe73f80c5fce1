#include "sched/model/simd.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "sched/model/wave.h"

/* Of waves that could issue at the same time, the one with the lowest rank does. */
enum {
	AGE_SHIFT = 5, /* below it is the wave's index */
	PRIORITY_SHIFT = AGE_SHIFT + 12,
	RANK_BITS = PRIORITY_SHIFT + 2,
	HIGHEST_PRIORITY = 3,
};
_Static_assert(WL_MAX_SIMD_WAVES <= 1 << AGE_SHIFT, "a wave's index fits its bits");

#define NEVER (UINT64_MAX >> RANK_BITS)

struct runner {
	struct wl_wave *wave;
	struct wl_assignment job;
	const struct wl_leg *leg;
	uint32_t inst;
	uint32_t lap;
	uint64_t ready;			   /* event: when its own past lets the instruction issue */
	unsigned priority;		   /* of s_setprio */
	unsigned first_mate, end_of_mates; /* the runners of its workgroup */
	uint32_t arrivals;		   /* at barriers */
	uint64_t arrived;		   /* the cycle of the last */
	bool is_held, has_ended;
};

/* Sums over the laps that count. */
struct tally {
	uint64_t stall, contention;
	uint32_t valu_stall;
	uint32_t longest_stall;
};

struct loop_notes {
	uint32_t awaited;  /* queues, as bits */
	uint64_t carried;  /* cycles stalled on what the iteration before asked for */
	uint32_t settling; /* laps until a lone wave was steady */
};

struct wl_simd {
	struct wl_arena *arena;
	struct wl_shared shared;
	struct wl_step *steps;
	struct wl_scope *scopes;
	struct tally *tallies;	  /* by instruction */
	struct loop_notes *notes; /* by loop */

	struct runner runners[WL_MAX_SIMD_WAVES];
	unsigned count;
	/* By runner, and apart from the rest because every instruction looks at all of them. */
	uint64_t earliest[WL_MAX_SIMD_WAVES];
	uint32_t rank[WL_MAX_SIMD_WAVES];
	uint8_t port[WL_MAX_SIMD_WAVES];

	uint32_t first_counted, end_of_counted, end_of_laps;
	unsigned unfinished;	     /* timed runners with laps that count ahead of them */
	const struct runner *leader; /* the first timed one */
	bool leaves_steps;
	struct wl_timeline *timeline;
	uint64_t timeline_start;
};

/*
 * A higher s_setprio wins, and then the oldest wave. Workgroups end and are replaced by younger
 * ones, which a steady state shows as the one that is furthest ahead being the youngest.
 */
static void update_rank(struct wl_simd *simd, const struct runner *runner)
{
	uint32_t index = (uint32_t)(runner - simd->runners);
	uint32_t age = simd->runners[runner->first_mate].lap % (1U << (PRIORITY_SHIFT - AGE_SHIFT));
	simd->rank[index] =
		(HIGHEST_PRIORITY - runner->priority) << PRIORITY_SHIFT | age << AGE_SHIFT | index;
}

/* Lets those go on whose whole workgroup has arrived. Waves that have ended are not waited for. */
static void release_mates(struct wl_simd *simd, const struct runner *of)
{
	struct runner *first = &simd->runners[of->first_mate];
	struct runner *end = &simd->runners[of->end_of_mates];
	uint32_t fewest = UINT32_MAX;
	uint64_t last = 0;
	for (const struct runner *mate = first; mate != end; mate++)
		fewest = mate->has_ended ? fewest : MIN(fewest, mate->arrivals);
	for (const struct runner *mate = first; mate != end; mate++)
		last = mate->has_ended || mate->arrivals == fewest ? MAX(last, mate->arrived)
								   : last;
	for (struct runner *mate = first; mate != end; mate++) {
		if (!mate->is_held || mate->arrivals > fewest)
			continue;
		mate->is_held = false;
		if (last > wl_time_of(mate->ready))
			mate->ready = wl_event(last, WL_STALL_BARRIER, WL_NOBODY);
		simd->earliest[mate - simd->runners] = wl_time_of(mate->ready);
	}
}

static void hold(struct wl_simd *simd, struct runner *runner)
{
	runner->is_held = true;
	simd->earliest[runner - simd->runners] = NEVER;
}

static void meet_barrier(struct wl_simd *simd, struct runner *runner)
{
	const struct wl_timing *timing = simd->shared.timing;
	enum wl_op op = timing->code->insts[runner->inst].op;
	if (wl_arrives_at_barrier(&timing->code->insts[runner->inst])) {
		/* The CU serves its SIMDs in turn, so memory work leaves their waves apart. */
		runner->arrivals++;
		runner->arrived =
			wl_time_of(runner->ready) + (runner->wave->touched_memory
							     ? timing->latency[WL_BARRIER_LATENCY]
							     : timing->barrier_in_step);
		runner->wave->touched_memory = false;
	}
	if (op == WL_OP_S_BARRIER || op == WL_OP_S_BARRIER_WAIT)
		hold(simd, runner);
	release_mates(simd, runner);
}

/* What the code before the loop asked for stands in for what an earlier iteration would have. */
static void pass_loop(struct wl_simd *simd, struct wl_wave *wave, uint32_t loop)
{
	struct wl_scope *scope = &simd->scopes[loop];
	const struct loop_notes *notes = &simd->notes[loop];
	uint64_t done = wl_advanced(wl_queues_done(wave, notes->awaited), notes->carried);
	uint32_t stall = (uint32_t)(MAX(wl_time_of(done), wave->now) - wave->now);
	if (simd->count == 1) {
		scope->entry_stall = stall;
		scope->entry_reason = wl_reason_of(done);
	}
	wave->awaited |= notes->awaited;
	/* Nothing in flight outlasts this much of the loop, and the clock has few bits. */
	wave->skipped += stall + MIN(scope->cycles_alone, 2 * (uint64_t)WL_MAX_LATENCY);
}

/* No delay between two instructions is as long as what this adds. */
static uint64_t quiet_time(const struct wl_simd *simd)
{
	uint64_t time = simd->shared.horizon;
	for (unsigned i = 0; i < simd->count; i++)
		time = MAX(time, simd->runners[i].wave->now);
	return time + UINT8_MAX;
}

static void end_lap(struct wl_simd *simd, struct runner *runner)
{
	runner->lap++;
	runner->leg = runner->job.route.legs;
	simd->unfinished -= runner->job.is_timed && runner->lap == simd->end_of_counted;
	for (unsigned mate = runner->first_mate; mate < runner->end_of_mates; mate++)
		update_rank(simd, &simd->runners[mate]);
	if (runner == simd->leader && runner->lap == simd->first_counted)
		simd->timeline_start = runner->wave->now;
	if (runner == simd->leader && runner->lap == simd->first_counted + 1 && simd->timeline)
		simd->timeline->cycles = runner->wave->now - simd->timeline_start;
	if (runner->lap < simd->end_of_laps)
		return;
	runner->has_ended = true;
	runner->arrived = runner->wave->now;
	simd->earliest[runner - simd->runners] = NEVER;
	release_mates(simd, runner);
}

/* Goes to the first instruction at or after the runner's leg. */
static void enter_leg(struct wl_simd *simd, struct runner *runner)
{
	const struct wl_route *route = &runner->job.route;
	for (;; runner->leg++) {
		if (runner->leg == route->legs + route->count)
			end_lap(simd, runner);
		if (runner->has_ended)
			return;
		if (runner->leg->detached)
			wl_restart_wave(runner->wave, quiet_time(simd));
		if (runner->leg->loop == WL_NONE)
			break;
		pass_loop(simd, runner->wave, runner->leg->loop);
	}
	runner->inst = runner->leg->first;
}

static void prepare(struct wl_simd *simd, struct runner *runner, unsigned index)
{
	const struct wl_cost *cost = &simd->steps[runner->inst].cost;
	/* Only a call stands inside a block, and that always jumps. */
	runner->ready = wl_wave_ready(runner->wave, runner->inst,
				      runner->leg->jumps || runner->inst + 1 < runner->leg->end);
	simd->earliest[index] = wl_time_of(runner->ready);
	simd->port[index] = cost->port;
	if (cost->kind == WL_KIND_BARRIER)
		meet_barrier(simd, runner);
}

static void count_issue(struct wl_simd *simd, const struct wl_issue *issue, uint64_t cause,
			uint32_t valu_stall)
{
	struct tally *tally = &simd->tallies[issue->inst];
	tally->stall += issue->stall;
	tally->contention += issue->contention;
	tally->valu_stall += valu_stall;
	if (issue->stall > tally->longest_stall) {
		tally->longest_stall = issue->stall;
		simd->steps[issue->inst].reason = issue->reason;
		simd->steps[issue->inst].cause = wl_cause_of(cause);
	}
}

static void issue(struct wl_simd *simd, unsigned index, uint64_t time)
{
	struct runner *runner = &simd->runners[index];
	struct wl_wave *wave = runner->wave;
	const struct wl_cost *cost = &simd->steps[runner->inst].cost;
	uint64_t start = wave->now;
	uint64_t awaited = wl_wave_issue(wave, runner->inst, time);
	uint32_t valu_stall = (uint32_t)(wave->now - cost->issue - time);
	uint64_t cause = valu_stall ? awaited : runner->ready;
	struct wl_issue issued = {
		.inst = runner->inst,
		.start = (int64_t)start,
		.stall = (uint32_t)(wl_time_of(runner->ready) - start) + valu_stall,
		.contention = (uint32_t)(time - wl_time_of(runner->ready)),
		.reason = wl_reason_of(cause),
	};
	if (issued.stall | issued.contention && runner->job.is_timed && !simd->leaves_steps &&
	    runner->lap >= simd->first_counted && runner->lap < simd->end_of_counted)
		count_issue(simd, &issued, cause, valu_stall);
	if (simd->timeline)
		*WL_APPEND(simd->arena, &simd->timeline->lanes[index].issues) = issued;
	if (cost->sets_priority) {
		runner->priority = wl_simm16(&simd->shared.timing->code->insts[runner->inst]) &
				   HIGHEST_PRIORITY;
		update_rank(simd, runner);
	}

	if (++runner->inst == runner->leg->end) {
		runner->leg++;
		enter_leg(simd, runner);
	}
	if (!runner->has_ended)
		prepare(simd, runner, index);
}

static void clear_tallies(struct wl_simd *simd)
{
	WL_FOR_LEGS(leg, simd->leader->job.route)
		memset(simd->tallies + leg->first, 0,
		       (leg->end - leg->first) * sizeof(*simd->tallies));
}

/* Runs until every timed wave has done the laps that count. */
static void run(struct wl_simd *simd)
{
	const uint64_t *port_opens = simd->shared.port_opens;
	while (simd->unfinished) {
		uint64_t best = UINT64_MAX;
		for (unsigned i = 0; i < simd->count; i++) {
			uint64_t time = MAX(simd->earliest[i], port_opens[simd->port[i]]);
			best = MIN(best, time << RANK_BITS | simd->rank[i]);
		}
		issue(simd, best % (1U << AGE_SHIFT), best >> RANK_BITS);
	}
}

static void seat_waves(struct wl_simd *simd, const struct wl_assignment *waves, unsigned count)
{
	uint64_t time = quiet_time(simd);
	simd->count = count;
	simd->leader = NULL;
	simd->unfinished = 0;
	for (unsigned i = 0; i < count; i++) {
		struct runner *runner = &simd->runners[i];
		*runner = (struct runner){
			.wave = runner->wave ? runner->wave
					     : wl_new_wave(simd->arena, &simd->shared),
			.job = waves[i],
			.leg = waves[i].route.legs,
			.first_mate = waves[i].is_tied ? runner[-1].first_mate : i,
			.arrivals = waves[i].behind,
		};
		for (unsigned mate = runner->first_mate; mate <= i; mate++)
			simd->runners[mate].end_of_mates = i + 1;
		wl_restart_wave(runner->wave, time + waves[i].delay);
		update_rank(simd, runner);
		simd->unfinished += waves[i].is_timed;
		if (waves[i].is_timed && !simd->leader)
			simd->leader = runner;
	}
	assert(simd->leader);
	simd->timeline_start = simd->leader->wave->now;
}

static void start(struct wl_simd *simd, const struct wl_assignment *waves, unsigned count,
		  struct wl_timeline *timeline)
{
	seat_waves(simd, waves, count);
	clear_tallies(simd);
	simd->timeline = timeline;
	if (timeline)
		*timeline = (struct wl_timeline){
			.lanes = WL_ZEROED(simd->arena, struct wl_wave_lane, count),
			.lane_count = count,
		};
	for (unsigned i = 0; i < count; i++) {
		struct runner *runner = &simd->runners[i];
		enter_leg(simd, runner);
		if (runner->has_ended)
			continue;
		prepare(simd, runner, i);
		if (runner->job.behind)
			hold(simd, runner);
	}
	for (unsigned i = 0; i < count; i = simd->runners[i].end_of_mates)
		release_mates(simd, &simd->runners[i]);
}

static void cut_timeline(struct wl_simd *simd)
{
	for (unsigned i = 0; i < simd->count; i++) {
		struct wl_wave_lane *lane = &simd->timeline->lanes[i];
		const struct wl_assignment *job = &simd->runners[i].job;
		size_t kept = 0;
		for (size_t n = 0; n < lane->issues.count; n++) {
			struct wl_issue issued = lane->issues.items[n];
			issued.start -= (int64_t)simd->timeline_start;
			int64_t end = issued.start + issued.stall + issued.contention +
				      simd->steps[issued.inst].cost.issue;
			if ((end > 0 || issued.start == 0) &&
			    issued.start < (int64_t)simd->timeline->cycles)
				lane->issues.items[kept++] = issued;
		}
		lane->issues.count = kept;
		lane->workgroup = job->workgroup;
		lane->number = job->number;
		lane->behind = job->behind;
	}
}

/* What rounding takes from one instruction goes to the next, so that the sum is right. */
static uint32_t take_mean(uint64_t *carried, uint64_t sum, uint32_t samples)
{
	*carried += sum;
	if (*carried < samples)
		return 0;
	uint32_t mean = sum ? (uint32_t)(*carried / samples) : 0;
	*carried -= (uint64_t)mean * samples;
	return mean;
}

/* Writes the average wave into the steps. */
static void write_means(struct wl_simd *simd)
{
	uint32_t samples = 0;
	for (unsigned i = 0; i < simd->count; i++)
		samples += simd->runners[i].job.is_timed;
	samples *= simd->end_of_counted - simd->first_counted;
	assert(samples);
	uint64_t stall = samples / 2;
	uint64_t contention = samples / 2;
	WL_FOR_ROUTE(inst, simd->leader->job.route) {
		const struct tally *tally = &simd->tallies[inst];
		struct wl_step *step = &simd->steps[inst];
		step->stall = take_mean(&stall, tally->stall, samples);
		step->contention = take_mean(&contention, tally->contention, samples);
		step->valu_stall = tally->valu_stall
					   ? (uint8_t)MIN(tally->valu_stall / samples, UINT8_MAX)
					   : 0;
		step->cause = step->stall ? step->cause : WL_NONE;
	}
}

static void finish(struct wl_simd *simd)
{
	if (!simd->leaves_steps)
		write_means(simd);
	if (simd->timeline)
		cut_timeline(simd);
}

/* Waves go on for `more` laps after those that count, so that the last are not left alone. */
static void count_laps(struct wl_simd *simd, uint32_t first, uint32_t count, uint32_t more)
{
	simd->first_counted = first;
	simd->end_of_counted = first + count;
	simd->end_of_laps = first + count + more;
}

void wl_run_once(struct wl_simd *simd, const struct wl_assignment *waves, unsigned count,
		 struct wl_timeline *timeline)
{
	count_laps(simd, 0, 1, 0);
	start(simd, waves, count, timeline);
	run(simd);
	finish(simd);
}

/* Lets a lone wave that stands at the top of its loop go on. Returns the cycles that it took. */
static uint64_t run_further(struct wl_simd *simd, uint32_t laps)
{
	const struct wl_wave *wave = simd->leader->wave;
	uint64_t before = wave->now + wave->skipped;
	count_laps(simd, simd->leader->lap, laps, 1);
	simd->timeline_start = wave->now;
	simd->unfinished = 1;
	clear_tallies(simd);
	run(simd);
	return wave->now + wave->skipped - before;
}

static void run_until_steady(struct wl_simd *simd, struct loop_notes *notes,
			     const struct wl_assignment *job, struct wl_timeline *timeline)
{
	enum {
		LEAST_WARM_UP = 4,
		MOST_WARM_UP = 64,
		AVERAGED = 12, /* a multiple of the periods 2, 3, 4 and 6 */
	};
	count_laps(simd, 0, 1, 1);
	start(simd, job, 1, timeline);
	const struct wl_wave *wave = simd->leader->wave;
	uint64_t first = run_further(simd, 1);
	uint64_t steady = first;
	uint64_t elapsed = 0;
	uint64_t settling = 4 * (uint64_t)simd->shared.timing->latency[WL_VMEM_LATENCY];
	for (uint64_t before = 0, after; (after = wl_backlog(wave)) != before; before = after) {
		uint32_t laps = simd->leader->lap;
		/* Some stall only in some iterations, as one that loads far ahead does. */
		if (laps == MOST_WARM_UP || (laps >= LEAST_WARM_UP && elapsed > settling)) {
			steady = run_further(simd, AVERAGED) / AVERAGED;
			break;
		}
		elapsed += steady = run_further(simd, 1);
	}
	*notes = (struct loop_notes){ wave->awaited, steady > first ? steady - first : 0,
				      simd->first_counted };
}

void wl_run_loop_alone(struct wl_simd *simd, uint32_t loop, struct wl_timeline *timeline)
{
	const struct wl_assignment job = { .route = simd->scopes[loop].route, .is_timed = true };
	run_until_steady(simd, &simd->notes[loop], &job, timeline);
	finish(simd);
}

void wl_run_loop(struct wl_simd *simd, uint32_t loop, const struct wl_assignment *waves,
		 unsigned count, enum wl_effort effort, struct wl_timeline *timeline)
{
	enum {
		THOROUGH_LAPS = 12, /* of all waves together */
		SPARE_LAPS = 64,    /* for a wave whose route is shorter than the timed one */
	};
	uint32_t laps = effort == WL_THOROUGH ? howmany(THOROUGH_LAPS, count) : 1;
	uint32_t settling = simd->notes[loop].settling;
	count_laps(simd, effort == WL_THOROUGH ? MAX(howmany(laps, 2), settling) : 1, laps,
		   SPARE_LAPS);
	start(simd, waves, count, timeline);
	simd->leaves_steps = effort == WL_TIMELINE_ONLY;
	run(simd);
	finish(simd);
	simd->leaves_steps = false;
}

struct wl_simd *wl_new_simd(struct wl_arena *arena, const struct wl_timing *timing,
			    struct wl_step *steps, struct wl_scope *scopes, uint32_t scope_count)
{
	struct wl_simd *simd = WL_ZEROED(arena, struct wl_simd, 1);
	simd->arena = arena;
	simd->steps = steps;
	simd->scopes = scopes;
	simd->tallies = WL_NEW(arena, struct tally, timing->code->inst_count);
	simd->notes = WL_ZEROED(arena, struct loop_notes, scope_count);
	wl_init_shared(&simd->shared, arena, timing, steps);
	return simd;
}
