/* What callers and callees need to know of each other, worked out once for an object. */
#ifndef WL_FLOW_CALLERS_H
#define WL_FLOW_CALLERS_H

#include "analyzer/base/arena.h"
#include "analyzer/load/object.h"

enum wl_callers {
	WL_CALLED_IN_WAVE32 = 1 << 0,
	WL_CALLED_IN_WAVE64 = 1 << 1,
	WL_CALLED = 1 << 2,
};

/* As a wl_callers bit; 0 if the function does not state it. */
static inline unsigned wl_own_wave_size(const struct wl_function *function)
{
	return function->wave_size == 32   ? WL_CALLED_IN_WAVE32
	       : function->wave_size == 64 ? WL_CALLED_IN_WAVE64
					   : 0;
}

/*
 * The wave size of every kernel in the object, as a wl_callers bit, if they agree. Otherwise 0.
 * This and wl_callers_of() look at the whole object once, and remember.
 */
unsigned wl_common_wave_size(const struct wl_object *object);
/* wl_callers bits. Calls through pointers from memory are not seen. */
unsigned wl_callers_of(const struct wl_object *object, const struct wl_function *function);

/* An excerpt this long holds the 20 instructions that the longest distance asks for. */
enum {
	WL_EXCERPT_BYTES = 256,
	WL_MOST_ENDINGS = 4,
};

/* From the function's start: the instructions that begin an excerpt up to one of its returns. */
struct wl_endings {
	uint32_t offsets[WL_MOST_ENDINGS];
	unsigned count;
};

struct wl_endings wl_endings_of(struct wl_arena *arena, const struct wl_object *object,
				const struct wl_function *function);

#endif
