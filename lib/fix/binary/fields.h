/* Writes a new distance into an instruction. */
#ifndef WL_LIB_FIX_BINARY_FIELDS_H
#define WL_LIB_FIX_BINARY_FIELDS_H

#include "lib/fix/distances/distance.h"

enum {
	WL_LONGEST_HOLDER = 16 /* bytes */
};

/*
 * Puts into `bytes` the distance's instruction with `value` in its field, and returns its size. An
 * inline constant may become a literal, and does if `as_literal` is set. 0 if it does not fit.
 */
size_t wl_write_distance(const struct wl_object *object, const struct wl_distance *distance,
			 int64_t value, bool as_literal, uint8_t bytes[WL_LONGEST_HOLDER]);

#endif
