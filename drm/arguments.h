/* Matches a call's values to the kernel's arguments. */
#ifndef WL_DRM_ARGUMENTS_H
#define WL_DRM_ARGUMENTS_H

#include "drm/plan.h"

/* As far as is known: only OpenCL records the names of types. */
bool wl_is_float(const struct wl_argument *argument);

/* Sets the values' offsets, and the plan's sizes of the kernarg segment and the LDS. */
bool wl_place_arguments(struct wl_call_plan *plan, struct wl_call_value *values,
			struct wl_error *error);

#endif
