/*
 * The waves of one SIMD, each stepping through its own route. They compete for the units, and
 * those of one workgroup meet at its barriers. The CU's other SIMDs are taken to do the same at
 * the same time, so this one gets its share of the LDS and of the path to memory.
 */
#ifndef WL_SCHED_MODEL_SIMD_H
#define WL_SCHED_MODEL_SIMD_H

#include "sched/model/scope.h"

/* What one wave is to run. */
struct wl_assignment {
	struct wl_route route; /* not empty */
	uint64_t delay;	       /* cycles until it starts */
	uint8_t workgroup;     /* waves of the same one stand together, the oldest first */
	uint8_t number;	       /* in its workgroup */
	uint8_t behind;	       /* barriers that it passes before it starts */
	bool is_tied;	       /* to the wave before it, by barriers */
	bool is_timed;	       /* its stalls go into the steps. All such have the same route */
};

/* The steps' costs must be filled in. A run needs the `cycles_alone` of the loops on its route. */
struct wl_simd *wl_new_simd(struct wl_arena *arena, const struct wl_timing *timing,
			    struct wl_step *steps, struct wl_scope *scopes, uint32_t scope_count);

/*
 * These start with nothing in flight, and fill in the stall, cause, reason and contention of each
 * step on the timed route. `timeline` may be null.
 */
void wl_run_once(struct wl_simd *simd, const struct wl_assignment *waves, unsigned count,
		 struct wl_timeline *timeline);
/* Until it is steady. This must come before the loop is run by several waves. */
void wl_run_loop_alone(struct wl_simd *simd, uint32_t loop, struct wl_timeline *timeline);

enum wl_effort {
	WL_TIMELINE_ONLY, /* the steps are left as they are */
	WL_QUICK,	  /* one lap to settle, and one that counts */
	WL_THOROUGH,
};
void wl_run_loop(struct wl_simd *simd, uint32_t loop, const struct wl_assignment *waves,
		 unsigned count, enum wl_effort effort, struct wl_timeline *timeline);

#endif
