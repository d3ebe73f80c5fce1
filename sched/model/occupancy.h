/* How many waves of a kernel fit on one SIMD, and what keeps that number down. */
#ifndef WL_SCHED_MODEL_OCCUPANCY_H
#define WL_SCHED_MODEL_OCCUPANCY_H

#include "analyzer/load/object.h"

struct wl_resources {
	uint32_t vgprs; /* what counts against the file, so with the AGPRs from gfx90a */
	uint32_t sgprs; /* reserved ones included */
	uint32_t lds_bytes;
	uint32_t workgroup_size; /* work-items; 0 if unknown, which is taken as 256 */
	bool wave32;
	bool workgroup_processor_mode;
};

enum wl_occupancy_limit {
	WL_LIMIT_WAVE_SLOTS,
	WL_LIMIT_VGPRS,
	WL_LIMIT_SGPRS,
	WL_LIMIT_LDS,
};

struct wl_occupancy {
	unsigned waves; /* per SIMD, at least 1; 0 for a function that is not a kernel */
	enum wl_occupancy_limit limit;
	/* How many registers of each kind must go for `next_waves`. Both 0 if that cannot help. */
	unsigned next_waves;
	unsigned excess_vgprs, excess_sgprs;
	bool lacks_launch_lds; /* it takes LDS from its launch, and how much is not stated */
	struct wl_resources resources; /* what it was worked out from */
};

/* Over how many SIMDs the waves of a workgroup are spread, and how many waves those are. */
unsigned wl_simds_of_workgroup(const struct wl_processor *processor,
			       const struct wl_resources *resources);
unsigned wl_waves_of_workgroup(const struct wl_resources *resources);

struct wl_occupancy wl_occupancy(const struct wl_processor *processor,
				 const struct wl_resources *resources);

/* By the descriptor, the metadata and the launch, as far as that is stated. */
struct wl_occupancy wl_occupancy_of(const struct wl_object *object,
				    const struct wl_function *function);

/* "wave slots", "vgprs", "sgprs" or "lds". */
const char *wl_occupancy_limit_name(enum wl_occupancy_limit limit);

#endif
