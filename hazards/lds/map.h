/* Where a function's barriers stand and what its accesses touch, worked out once for all rules. */
#ifndef WL_HAZARDS_LDS_MAP_H
#define WL_HAZARDS_LDS_MAP_H

#include "hazards/analysis.h"
#include "hazards/lds/footprint.h"

enum wl_sync {
	WL_SIGNALS = 1 << 0,
	WL_AWAITS = 1 << 1,
	/* A named or cluster barrier, or a call out: which waves it holds back is not known. */
	WL_OTHER_BARRIER = 1 << 2,
};

/* Of a barrier instruction, as enum wl_sync bits. */
unsigned wl_sync_of(const struct wl_inst *inst);

struct wl_sync_point {
	uint32_t inst;
	unsigned sync; /* not 0 */
};

struct wl_syncs {
	WL_LIST(struct wl_sync_point) points; /* by instruction */
	bool has_lds_barriers; /* which order accesses in ways that are not followed */
};

const struct wl_syncs *wl_syncs_of(struct wl_analysis *analysis);

struct wl_lds_map {
	/* Its `waves` are those that the kernel is likely to have. Each user takes a copy. */
	struct wl_footprints finder;
	/* One for each sample of each copy, in their order. */
	const struct wl_footprint *footprints;
	const uint32_t *first_of_copy;
};

const struct wl_lds_map *wl_lds_map_of(struct wl_analysis *analysis);

#endif
