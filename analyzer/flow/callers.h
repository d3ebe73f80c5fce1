/* What a function without a descriptor inherits from the kernels that call it. */
#ifndef WL_FLOW_CALLERS_H
#define WL_FLOW_CALLERS_H

#include "analyzer/load/object.h"

enum wl_callers {
	WL_CALLED_IN_WAVE32 = 1 << 0,
	WL_CALLED_IN_WAVE64 = 1 << 1,
	WL_CALLED = 1 << 2,
};

/*
 * The wave size of every kernel in the object, as a wl_callers bit, if they agree. Otherwise 0.
 * This and wl_callers_of() look at the whole object once, and remember.
 */
unsigned wl_common_wave_size(const struct wl_object *object);
/* wl_callers bits. Calls through pointers from memory are not seen. */
unsigned wl_callers_of(const struct wl_object *object, const struct wl_function *function);

#endif
