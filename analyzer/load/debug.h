/* Source lines from DWARF. */
#ifndef WL_LOAD_DEBUG_H
#define WL_LOAD_DEBUG_H

#include "analyzer/load/source_line.h"
#include "analyzer/load/state.h"

/* As wl_source_lines(). */
size_t wl_debug_lines(struct wl_object_state *state, struct wl_position position,
		      struct wl_source_line *lines, size_t capacity);
/* That of the first compile unit, or null. */
const char *wl_debug_producer(struct wl_object_state *state);
void wl_debug_close(struct wl_object_state *state);

#endif
