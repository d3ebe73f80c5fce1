/* What `rank` keeps of each build of a kernel, and the order that it puts them in. */
#ifndef WL_LIB_RANK_BUILDS_H
#define WL_LIB_RANK_BUILDS_H

#include "sched/model/schedule.h"

/* What a kernel's speed is counted in, for each cycle and CU. */
enum wl_measure {
	WL_BY_FLOPS,
	WL_BY_BYTES,
	WL_BY_WAVES, /* it has neither matrix instructions nor global memory */
};

struct wl_build {
	const char *path, *member, *function;
	const struct wl_processor *processor;
	uint32_t warps, stages; /* 0 if unknown */
	uint32_t lds_bytes, spills, vgpr_spills, vgprs, scratch_bytes, occupancy;
	bool lacks_launch_lds;
	bool has_too_much_lds; /* it cannot be launched, and its speed is 0 */

	/* Of the main loop, or of the whole kernel if no loop does its kind of work. */
	bool is_loop;
	uint64_t address, cycles;
	const char *bound;
	enum wl_measure measure;
	struct wl_repetition repetition;
	double speed; /* with repeated work counted once */
	unsigned peak_percent;
	unsigned error_percent; /* what the model is typically off by, for this kind of loop */

	size_t order; /* in the input */
	/* Set by wl_rank_builds(). */
	bool has_namesake;
	size_t rank;	  /* from 1, in its group */
	size_t tied_with; /* the best rank that is ahead by no more than the error, or 0 */
};

/* Its strings are those of the schedule's object. */
struct wl_build wl_build_of(const struct wl_schedule *schedule);

/* Sorts them into groups, each with the fastest first. Returns how many are not duplicates. */
size_t wl_rank_builds(struct wl_build *builds, size_t count);

#endif
