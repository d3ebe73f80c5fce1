/* Which work-items stay within the LDS, and so what size of workgroup a kernel is written for. */
#ifndef WL_VALUES_LIKELY_SIZE_H
#define WL_VALUES_LIKELY_SIZE_H

#include "analyzer/values/values.h"

/* Those of a wave that must take part in an access, and those that may. */
struct wl_known_lanes {
	uint64_t must, may;
};

struct wl_known_lanes wl_lanes_of(const struct wl_launch *launch,
				  const struct wl_lds_sample *sample, unsigned wave);

enum {
	WL_RECENT_TABLES = 32
};

/* The first work-items of a workgroup, and the LDS that they have. Zero the rest. */
struct wl_lds_limit {
	const struct wl_workgroup *group;
	unsigned work_items; /* may be lowered later */
	uint32_t bytes;
	struct wl_entry_bounds {
		const uint32_t *table;
		unsigned work_items;
		int32_t low, high;
	} recent[WL_RECENT_TABLES];
};

/* A quick test, true only if the known part of the address keeps every lane inside. */
bool wl_stays_inside(struct wl_lds_limit *limit, const struct wl_lds_access *access,
		     const struct wl_value *address);

struct wl_likely_size {
	unsigned work_items; /* no finding may need a work-item from this one on */
	bool is_inferred;    /* otherwise it is wl_launch.work_items */
};

/*
 * The most work-items whose indices all stay within the kernel's LDS. Launch bounds are kept as
 * they are. So is the hardware's limit if the indices show nothing.
 */
struct wl_likely_size wl_likely_size_of(const struct wl_values *values);

/* Such as "a workgroup of 256 work-items, as inferred from the kernel's LDS and indices". */
const char *wl_describe_size(const struct wl_launch *launch, struct wl_likely_size size);

#endif
