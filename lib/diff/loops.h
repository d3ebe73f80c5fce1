/* What `diff` keeps of a function's loops, and which loop of one build is which of the other. */
#ifndef WL_LIB_DIFF_LOOPS_H
#define WL_LIB_DIFF_LOOPS_H

#include "analyzer/base/text.h"
#include "sched/model/schedule.h"

/* A loop, or the whole function at depth 0. */
struct wl_timed_scope {
	uint64_t address;
	uint64_t cycles, cycles_alone;
	uint64_t inner_cycles; /* of those, in the loops within it */
	/* Of one wave, as in wl_work. */
	int64_t matrix_flops, global_bytes, stored_bytes, arithmetic;
	double repeats; /* how many waves do each part of that work; 0 if unknown */
	double waves;	/* how many times that the SIMD gets done in those cycles */
	uint32_t mix[WL_KIND_COUNT];
	uint32_t instructions;
	uint32_t depth;
	bool can_run_alone; /* no barrier ties its wave to another on the SIMD */
};

/* The function, then its loops by address. None if it could not be timed. */
struct wl_timed_scopes {
	const struct wl_timed_scope *items;
	size_t count;
};

/* Appends them as an array. */
void wl_put_timed_scopes(struct wl_text *text, const struct wl_schedule *schedule);

/* How many iterations of `before` one of `after` stands for. 1 unless the code shows otherwise. */
double wl_work_ratio(const struct wl_timed_scope *before, const struct wl_timed_scope *after);

/* In place of a partner. */
#define WL_UNPAIRED UINT32_MAX
#define WL_REMAINDER (UINT32_MAX - 1) /* it finishes what an unrolled loop beside it leaves */

/*
 * For each scope of either side, writes the index of its partner on the other. Neither side may be
 * empty. False if there is no memory.
 */
bool wl_pair_loops(const struct wl_timed_scopes sides[2], uint32_t *const partners[2]);

#endif
