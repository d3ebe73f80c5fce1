/* Where a function's cycles go: for each instruction, for each loop and in all. */
#ifndef WL_SCHED_MODEL_SCHEDULE_H
#define WL_SCHED_MODEL_SCHEDULE_H

#include "sched/model/cost.h"
#include "sched/model/occupancy.h"
#include "sched/model/route.h"

enum {
	WL_MAX_SIMD_WAVES = 20,
	WL_TIMED_INST_BITS = 23, /* a function must have fewer instructions than these can count */
	WL_WORST_STALLS = 3,
};

/* Why a wave issues nothing. */
enum wl_stall {
	WL_NO_STALL,
	WL_STALL_VMEM_LATENCY,
	WL_STALL_LDS_LATENCY,
	WL_STALL_SMEM_LATENCY,
	WL_STALL_DEPENDENCY, /* on an ALU result */
	WL_STALL_HANDOVER,   /* from the VALU to the memory or the scalar unit */
	WL_STALL_PACKED,     /* packed f32 cannot start beneath a matrix instruction */
	WL_STALL_NOP,
	WL_STALL_BARRIER,
	WL_STALL_BRANCH,
	WL_STALL_UNIT, /* plus an enum wl_unit: that unit is busy with this wave's own work */
	WL_STALL_COUNT = WL_STALL_UNIT + WL_UNIT_COUNT,
};

/* An instruction in a steady iteration of its innermost loop, as the average wave sees it. */
struct wl_step {
	struct wl_cost cost;
	uint32_t stall;	     /* before it issues, for a reason in its own wave */
	uint32_t contention; /* its share of what is lost to other waves */
	uint32_t cause;	     /* the instruction that the stall waits for, or WL_NONE */
	uint32_t loop;	     /* the innermost, or WL_NONE */
	uint8_t reason;	     /* enum wl_stall */
	uint8_t valu_stall;  /* the part of the stall that blocks the VALU for others */
	bool aside;	     /* off the path that its loop or function is timed on */
};

/* Of a function, a loop or a region. All zeros is an empty one. */
struct wl_totals {
	uint64_t cycles;
	uint64_t contention;
	uint64_t busy[WL_UNIT_COUNT]; /* with one wave's work */
	uint64_t stalled[WL_STALL_COUNT];
	uint32_t mix[WL_KIND_COUNT];
	uint32_t instructions;
	uint32_t worst_count;
	uint32_t worst[WL_WORST_STALLS]; /* instructions, the longest stall first */
};

/* One iteration of a loop or one pass through the function, with each inner loop run once. */
struct wl_scope {
	struct wl_totals summary;
	uint64_t cycles_alone; /* with no other wave on the SIMD */
	uint32_t first, end;   /* instructions: its header's first, and one past its last */
	struct wl_route route;

	/* What a loop's first iteration waits, beyond a steady one, for memory asked for before. */
	uint32_t entry_stall;
	uint8_t entry_reason; /* enum wl_stall */
};

/* All zeros gives the defaults. */
struct wl_sched_options {
	unsigned waves; /* on a SIMD; 0 for the kernel's occupancy */
	struct {
		bool given;
		uint16_t cycles; /* at most WL_MAX_LATENCY */
	} latency[WL_LATENCY_COUNT];
};

struct wl_schedule {
	const struct wl_code *code;
	struct wl_timing timing;
	struct wl_occupancy occupancy;
	unsigned waves;

	struct wl_step *steps; /* by instruction */
	struct wl_loops loops;
	struct wl_scope *scopes;	 /* for each loop, then for the function */
	const struct wl_scope *function; /* the last of them */
};

/* Must run under wl_arena_run(). Null, with the reason, for no code or too much. */
const struct wl_schedule *wl_schedule(struct wl_arena *arena, const struct wl_code *code,
				      const struct wl_sched_options *options,
				      struct wl_error *error);

/* The model and the latencies that a function for `processor` gets. It has no code. */
struct wl_timing wl_timing_for(const struct wl_processor *processor,
			       const struct wl_sched_options *options);

/* Whether it calls other functions, whose time is no part of its own. */
bool wl_leaves_out_calls(const struct wl_code *code);

static inline uint64_t wl_step_cycles(const struct wl_step *step)
{
	return (uint64_t)step->stall + step->contention + step->cost.issue;
}

static inline unsigned wl_loop_depth(const struct wl_schedule *schedule, uint32_t loop)
{
	return loop == WL_NONE ? 0 : schedule->loops.loops[loop].depth;
}

/* The address at which the instructions before `end` stop. */
static inline uint64_t wl_end_address(const struct wl_code *code, uint32_t end)
{
	return wl_address(code, &code->insts[end - 1]) + code->insts[end - 1].size;
}

#endif
