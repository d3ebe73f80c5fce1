/*
 * One wave: when its own past lets an instruction issue, and what that issue does to the wave and
 * to the units that it shares. The clock never goes back within a function.
 */
#ifndef WL_SCHED_MODEL_WAVE_H
#define WL_SCHED_MODEL_WAVE_H

#include "analyzer/isa/counters.h"
#include "sched/model/event.h"

enum {
	WL_QUEUE_HISTORY = 64, /* no counter goes higher */
	WL_ALU_HISTORY = 16,
};

/* What the waves of a SIMD have in common. */
struct wl_shared {
	const struct wl_timing *timing;
	const struct wl_step *steps;	 /* only their costs are read */
	const struct wl_waits *waits;	 /* by instruction; set where it is a wait */
	unsigned registers;		 /* one more than the highest that the code names */
	uint32_t counted_by[WL_VA_VDST]; /* for each counter: its queues, as bits */
	uint8_t queue_limit[WL_QUEUE_COUNT];

	/* Cycles, not events. */
	uint64_t port_opens[WL_PORT_COUNT];
	uint64_t unit_free[WL_UNIT_COUNT];
	uint64_t horizon; /* by which all that has started is over */
};

struct wl_alu_history {
	uint64_t issued[WL_ALU_HISTORY], done[WL_ALU_HISTORY]; /* rings */
	uint32_t count;
};

struct wl_wave {
	struct wl_shared *shared;
	uint64_t now; /* the earliest cycle for the next instruction */
	/* Time in inner loops, which is off the clock, but in which memory operations end. */
	uint64_t skipped;
	uint32_t awaited;	       /* queues that it has waited for, as bits */
	uint32_t used;		       /* queues that it has used */
	bool touched_memory;	       /* LDS or VMEM, since its last barrier */
	uint8_t delays[2], delay_skip; /* what the last s_delay_alu still asks for */
	uint32_t operations[WL_QUEUE_COUNT];

	/* The rest are events. */
	uint64_t port_opens[WL_PORT_COUNT]; /* as this wave left them */
	uint64_t memory_may_issue, scalar_may_issue, wait_may_issue;
	/* Only where latency is exposed. */
	uint64_t scalar_written;
	struct wl_alu_history valu, trans;
	uint64_t *ready; /* by register */

	/* Rings: when each operation and all before it in its queue end, `skipped` included. */
	uint64_t done[WL_QUEUE_COUNT][WL_QUEUE_HISTORY];
};

/* Also fills in what the steps' costs await. */
void wl_init_shared(struct wl_shared *shared, struct wl_arena *arena,
		    const struct wl_timing *timing, struct wl_step *steps);
struct wl_wave *wl_new_wave(struct wl_arena *arena, struct wl_shared *shared);
/* Starts it anew, with nothing in flight, at a time after all that it has done. */
void wl_restart_wave(struct wl_wave *wave, uint64_t time);

/* Call each once for an instruction. The first gives an event; other waves may delay it more. */
uint64_t wl_wave_ready(struct wl_wave *wave, uint32_t index, bool jumps);
/* If it then stalls in the ALU, as from gfx11 it can, the result is the event that it waits for. */
uint64_t wl_wave_issue(struct wl_wave *wave, uint32_t index, uint64_t time);

/* The event by which all operations in these queues have ended. */
uint64_t wl_queues_done(const struct wl_wave *wave, uint32_t queues);
/* A measure of all that is under way and can delay what follows. */
uint64_t wl_backlog(const struct wl_wave *wave);

#endif
