/*
 * Which waves share a SIMD, and what each of them runs. The waves of one workgroup can differ:
 * half of them may pass an extra barrier and stay behind the rest, or run another loop.
 */
#ifndef WL_SCHED_MODEL_WORKGROUP_H
#define WL_SCHED_MODEL_WORKGROUP_H

#include "sched/model/occupancy.h"
#include "sched/model/simd.h"

enum {
	WL_MAX_MATES = 16 /* 1,024 work-items in waves of 32, on two SIMDs */
};

/* Waves that can reach the same blocks. */
struct wl_wave_role {
	struct wl_routes routes;
	const bool *reaches; /* by block; null for all */
};

struct wl_workgroup_paths {
	const struct wl_loops *loops;
	unsigned simds;
	unsigned mates; /* waves of one workgroup on one SIMD */
	const struct wl_wave_role *role_of[WL_MAX_MATES];
	struct wl_wave_role roles[WL_MAX_MATES];
	unsigned role_count;
	/* For each role, and each loop with barriers that not all run: its place among those. */
	uint32_t *own_loop_places[WL_MAX_MATES];
	WL_LIST(uint32_t) own_loops[WL_MAX_MATES];
};

const struct wl_workgroup_paths *wl_find_paths(struct wl_arena *arena, const struct wl_code *code,
					       const struct wl_loops *loops,
					       const struct wl_resources *resources,
					       unsigned waves_per_simd);

/* Of the wave that has the most to do in the scope, which is the one that is timed. */
const struct wl_scope_routes *wl_timed_routes(const struct wl_workgroup_paths *paths,
					      uint32_t scope);

/*
 * What the waves of `waves` places do while the timed one runs the scope. Returns how many take
 * part. Workgroups start evenly spread over `period` cycles.
 */
unsigned wl_assign_waves(const struct wl_workgroup_paths *paths, uint32_t scope, unsigned waves,
			 uint64_t period, struct wl_assignment assignments[WL_MAX_SIMD_WAVES]);

#endif
