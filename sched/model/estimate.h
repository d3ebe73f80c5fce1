/* The model's figure for a whole function, for callers that need nothing else. */
#ifndef WL_SCHED_MODEL_ESTIMATE_H
#define WL_SCHED_MODEL_ESTIMATE_H

#include "analyzer/load/object.h"

struct wl_estimate {
	uint64_t cycles; /* shader clocks for one wave's pass, with each loop run once */
	unsigned waves_per_simd;
	unsigned loop_count;
	bool validated; /* the target's model has been compared with hardware */
};

/* With the default memory latencies. `waves_per_simd` may be 0, for the kernel's occupancy. */
bool wl_estimate_cycles(const struct wl_object *object, const struct wl_function *function,
			unsigned waves_per_simd, struct wl_estimate *estimate,
			struct wl_error *error);

#endif
