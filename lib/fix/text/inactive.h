/*
 * Distances in the parts of a text that are not assembled, such as one side of an .if. They cannot
 * be measured, and another build would use them.
 */
#ifndef WL_LIB_FIX_TEXT_INACTIVE_H
#define WL_LIB_FIX_TEXT_INACTIVE_H

#include "analyzer/base/arena.h"
#include "analyzer/load/object.h"

enum wl_inactive_part {
	WL_HAS_INACTIVE_CODE = 1 << 0,
	WL_HAS_INACTIVE_DISTANCE = 1 << 1,
};

/* Those bits for each function of `object`, which was made from `text`. Under wl_arena_run(). */
const uint8_t *wl_find_inactive_parts(struct wl_arena *arena, const struct wl_object *object,
				      struct wl_bytes text);

#endif
