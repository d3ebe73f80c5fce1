/* Fills the kernarg segment: the call's values, and the hidden arguments of LLVM's AMDGPUUsage. */
#ifndef WL_DRM_KERNARG_H
#define WL_DRM_KERNARG_H

#include "drm/plan.h"

bool wl_is_hidden(const struct wl_argument *argument);

/* A service that only ROCm's runtime gives and the kernel may use, in words; or null. */
const char *wl_needed_service(const struct wl_call_plan *plan);

/* `buffers` has an item for each value. `kernarg` starts zeroed. */
void wl_write_kernarg(const struct wl_call_plan *plan, const struct wl_memory *buffers,
		      uint64_t queue, uint8_t *kernarg);

#endif
