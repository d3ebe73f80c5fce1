/* Makes an object's debug sections readable for libdw. */
#ifndef WL_LOAD_DEBUG_IMAGE_H
#define WL_LOAD_DEBUG_IMAGE_H

#include "analyzer/load/state.h"

/*
 * The object in a form that libdw can read: itself, or else a copy in the arena with its debug
 * sections unpacked and relocated. Empty if that fails.
 */
struct wl_bytes wl_debug_image(struct wl_object_state *state);
/* The address that `position` has in that image. */
uint64_t wl_debug_address(const struct wl_object_state *state, struct wl_position position);

#endif
