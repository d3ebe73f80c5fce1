/* Matches a call's values to the kernel's arguments. Private to this folder. */
#ifndef WL_DRM_ARGUMENTS_H
#define WL_DRM_ARGUMENTS_H

#include "drm/call.h"

/* Sets the values' offsets, and the plan's sizes of the kernarg segment and the LDS. */
bool wl_place_arguments(struct wl_call_plan *plan, struct wl_call_value *values,
			struct wl_error *error);

#endif
