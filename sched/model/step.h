/* What the simulation finds for one instruction. */
#ifndef WL_SCHED_MODEL_STEP_H
#define WL_SCHED_MODEL_STEP_H

#include "sched/model/cost.h"

enum {
	WL_MAX_SIMD_WAVES = 20,
	WL_TIMED_INST_BITS = 23, /* a function must have fewer instructions than these can count */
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
	uint32_t stall;	     /* before it issues, for a reason in its own wave or at a barrier */
	uint32_t contention; /* after that, while other waves have its unit */
	uint32_t cause;	     /* the instruction that the stall waits for, or WL_NONE */
	uint32_t loop;	     /* the innermost, or WL_NONE */
	uint8_t reason;	     /* enum wl_stall */
	uint8_t valu_stall;  /* the part of the stall that blocks the VALU for others */
	bool aside;	     /* off the path that its loop or function is timed on */
};

static inline uint64_t wl_step_cycles(const struct wl_step *step)
{
	return (uint64_t)step->stall + step->contention + step->cost.issue;
}

#endif
