/* Puts a planned call on a GPU: its code, buffers, arguments and scratch. */
#ifndef WL_DRM_LAUNCH_H
#define WL_DRM_LAUNCH_H

#include "drm/call.h"
#include "drm/gpu.h"
#include "drm/pm4.h"

struct wl_gpu_launch {
	struct wl_dispatch kernel;
	struct wl_dispatch empty;  /* one wave that ends at once */
	struct wl_memory *buffers; /* for each value; those that are read back are mapped */
	bool scratch_limits_waves;
};

/* Release it with wl_launch_free() even after a failure. Its memory belongs to the GPU. */
bool wl_launch_prepare(struct wl_gpu *gpu, const struct wl_device *device,
		       const struct wl_call_plan *plan, struct wl_gpu_launch *launch,
		       struct wl_error *error);
void wl_launch_free(struct wl_gpu_launch *launch);

#endif
