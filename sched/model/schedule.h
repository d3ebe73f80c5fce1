/* Where a function's cycles go: for each instruction, for each loop and in all. */
#ifndef WL_SCHED_MODEL_SCHEDULE_H
#define WL_SCHED_MODEL_SCHEDULE_H

#include "sched/model/occupancy.h"
#include "sched/model/scope.h"

/* All zeros gives the defaults. */
struct wl_sched_options {
	unsigned waves; /* on a SIMD; 0 for the kernel's occupancy */
	struct {
		bool given;
		uint16_t cycles; /* at most WL_MAX_LATENCY */
	} latency[WL_LATENCY_COUNT];
	bool timelines; /* keep what each wave does in each scope */
	bool on_demand; /* steps have only their cost and loop until wl_time_scope() */
};

struct wl_schedule {
	const struct wl_code *code;
	struct wl_timing timing;
	struct wl_occupancy occupancy;
	unsigned waves;
	unsigned mates; /* how many of those belong to one workgroup, if barriers tie them */

	struct wl_step *steps; /* by instruction */
	struct wl_loops loops;
	struct wl_scope *scopes;	 /* for each loop, then for the function */
	const struct wl_scope *function; /* the last of them */
	struct wl_simulation *simulation;
};

/* Must run under wl_arena_run(). Null, with the reason, for no code or too much. */
const struct wl_schedule *wl_schedule(struct wl_arena *arena, const struct wl_code *code,
				      const struct wl_sched_options *options,
				      struct wl_error *error);

/* Fills in the scope of `loop` and its steps, unless that was done. WL_NONE is the function. */
void wl_time_scope(const struct wl_schedule *schedule, uint32_t loop);

/* The model and the latencies that a function for `processor` gets. It has no code. */
struct wl_timing wl_timing_for(const struct wl_processor *processor,
			       const struct wl_sched_options *options);

/* Whether it calls other functions, whose time is no part of its own. */
bool wl_leaves_out_calls(const struct wl_code *code);

static inline unsigned wl_loop_depth(const struct wl_schedule *schedule, uint32_t loop)
{
	return loop == WL_NONE ? 0 : schedule->loops.loops[loop].depth;
}

/* Trip counts are unknown, so each loop around a piece of code counts as eight, up to six deep. */
static inline uint64_t wl_loop_weight(const struct wl_schedule *schedule, uint32_t loop)
{
	unsigned depth = wl_loop_depth(schedule, loop);
	return UINT64_C(1) << 3 * (depth < 6 ? depth : 6);
}

/* The address at which the instructions before `end` stop. */
static inline uint64_t wl_end_address(const struct wl_code *code, uint32_t end)
{
	return wl_address(code, &code->insts[end - 1]) + code->insts[end - 1].size;
}

#endif
