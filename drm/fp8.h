/*
 * On gfx942, FP8 and BF8 instructions give right results only with the F8_MODE bit of
 * SH_MEM_CONFIG. ROCm's driver sets it (Linux, kfd_device_queue_manager_v9.c), but a DRM context
 * lacks it.
 */
#ifndef WL_DRM_FP8_H
#define WL_DRM_FP8_H

#include "drm/device.h"
#include "drm/plan.h"

/* The name of such an instruction in the kernel or in what it may call, or null. */
const char *wl_miscomputed_instruction(const struct wl_device *device,
				       const struct wl_call_plan *plan);

#endif
