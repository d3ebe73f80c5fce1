/* What the simulation finds for a loop, or for a whole function. */
#ifndef WL_SCHED_MODEL_SCOPE_H
#define WL_SCHED_MODEL_SCOPE_H

#include "sched/model/route.h"
#include "sched/model/work.h"

enum {
	WL_WORST_STALLS = 3
};

/* Of a function, a loop or a region. All zeros is an empty one. */
struct wl_totals {
	uint64_t cycles;
	uint64_t contention;
	struct wl_work work; /* of one wave */
	/* How much more the SIMD's waves do than if all took this path. See wl_simd_work(). */
	struct wl_work other_paths;
	uint64_t stalled[WL_STALL_COUNT];
	uint32_t mix[WL_KIND_COUNT];
	uint32_t instructions;
	uint32_t worst_count;
	uint32_t worst[WL_WORST_STALLS]; /* instructions, the longest stall first */
};

/* One instruction of one wave. Times are cycles from the start of the timeline. */
struct wl_issue {
	uint32_t inst;
	int64_t start;		    /* when the wave reached it; negative if that was before */
	uint32_t stall, contention; /* as in wl_step */
	uint8_t reason;
};

struct wl_wave_lane {
	uint8_t workgroup, number, behind; /* as in wl_assignment */
	WL_LIST(struct wl_issue) issues;
};

/* What every wave of the SIMD does during one iteration or pass of the first timed one. */
struct wl_timeline {
	uint64_t cycles; /* inner loops take none */
	struct wl_wave_lane *lanes;
	unsigned lane_count;
};

/* One iteration of a loop or one pass through the function, with each inner loop run once. */
struct wl_scope {
	struct wl_totals summary;
	uint64_t cycles_alone; /* with no other wave on the SIMD */
	uint32_t first, end;   /* instructions: its header's first, and one past its last */
	struct wl_route route;
	bool is_staggered;	     /* some waves run it one or more barriers behind the others */
	struct wl_timeline timeline; /* only if the options ask for it */

	/* What a loop's first iteration waits, beyond a steady one, for memory asked for before. */
	uint32_t entry_stall;
	uint8_t entry_reason; /* enum wl_stall */
};

void wl_add_steps(struct wl_totals *summary, const struct wl_step *steps, uint32_t first,
		  uint32_t end);
void wl_add_loop(struct wl_totals *summary, const struct wl_step *steps,
		 const struct wl_scope *loop);

#endif
