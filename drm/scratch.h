/* The memory that holds each resident wave's private variables and spills. */
#ifndef WL_DRM_SCRATCH_H
#define WL_DRM_SCRATCH_H

#include "drm/device.h"
#include "drm/plan.h"

/* All zeros for a kernel without scratch. */
struct wl_scratch {
	uint64_t bytes;
	uint32_t ring_size; /* the value of COMPUTE_TMPRING_SIZE */
	bool limits_waves;  /* there is room for fewer than would be resident */
};

bool wl_size_scratch(const struct wl_device *device, const struct wl_call_plan *plan,
		     struct wl_scratch *scratch, struct wl_error *error);

/* The buffer resource through which gfx9 and gfx10 reach scratch at `address`. */
void wl_scratch_resource(const struct wl_call_plan *plan, uint64_t address, uint32_t words[4]);

#endif
