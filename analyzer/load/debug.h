/* Source lines from DWARF. */
#ifndef WL_LOAD_DEBUG_H
#define WL_LOAD_DEBUG_H

#include "analyzer/load/source.h"
#include "analyzer/load/state.h"

/* As wl_source_lines(). */
size_t wl_debug_lines(struct wl_object_state *state, struct wl_position position,
		      struct wl_source_line *lines, size_t capacity);
void wl_debug_close(struct wl_object_state *state);

/*
 * The object in a form that libdw can read: itself, or else a copy in the arena with its debug
 * sections unpacked and relocated. Empty if that fails.
 */
struct wl_bytes wl_debug_image(struct wl_object_state *state);
/* The address that `position` has in that image. */
uint64_t wl_debug_address(const struct wl_object_state *state, struct wl_position position);

#endif
