/* Finds out from the assembler's result how edits to a text have moved its code. */
#ifndef WL_LIB_FIX_TEXT_MEASURE_H
#define WL_LIB_FIX_TEXT_MEASURE_H

#include "lib/fix/draft.h"
#include "lib/fix/text/lines.h"

/*
 * Sets the attempt's moves. `after` was assembled from `lines`, which are those of `before` with
 * the attempt's edits. False if the two differ in more than that.
 */
bool wl_measure_moves(struct wl_attempt *attempt, const struct wl_object *before,
		      const struct wl_object *after, const struct wl_lines *lines);

#endif
