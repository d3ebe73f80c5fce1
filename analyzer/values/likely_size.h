/* The size of workgroup that a kernel is written for, where nothing states it. */
#ifndef WL_VALUES_LIKELY_SIZE_H
#define WL_VALUES_LIKELY_SIZE_H

#include "analyzer/values/values.h"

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
