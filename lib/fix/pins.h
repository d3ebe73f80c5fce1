/* The code into which nothing may be inserted, as failed attempts have shown. */
#ifndef WL_LIB_FIX_PINS_H
#define WL_LIB_FIX_PINS_H

#include "lib/fix/draft.h"

/* All zeros pins nothing. */
struct wl_pins {
	struct wl_pin *items; /* by position, and apart from each other */
	size_t count, capacity;
	const char *everything; /* why all is pinned, or null */
	unsigned failures;	/* in a row */
};

/* Why nothing may be inserted before the instruction at `at`, or null. */
const char *wl_pin_at(const struct wl_pins *pins, struct wl_position at);

/* Pins enough that the attempt, which has failed, will not be made again. */
void wl_add_pins(struct wl_arena *arena, struct wl_pins *pins, const struct wl_object *object,
		 const struct wl_attempt *attempt);

/* After an attempt that has succeeded. */
void wl_move_pins(struct wl_pins *pins, const struct wl_moves *moves);

#endif
