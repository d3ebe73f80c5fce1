/* The check that a call fits its kernel. Needs no GPU. */
#ifndef WL_DRM_CALL_H
#define WL_DRM_CALL_H

#include "drm/arguments.h"
#include "drm/kernarg.h"

/* `function` has an HSA descriptor. The error says what does not fit. */
bool wl_plan_call(const struct wl_object *object, const struct wl_function *function,
		  struct wl_call *call, struct wl_call_plan *plan, struct wl_error *error);

#endif
