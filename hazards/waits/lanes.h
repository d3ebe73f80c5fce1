/* Tells the two sides of a divergent branch apart by their lanes. */
#ifndef WL_HAZARDS_WAITS_LANES_H
#define WL_HAZARDS_WAITS_LANES_H

#include "analyzer/flow/walk.h"

/*
 * Whether `use`, in `block`, works on none of the lanes that the load `cause` writes, on a
 * processor where that is safe. `walk` goes backward.
 */
bool wl_uses_other_lanes(struct wl_path_walk *walk, uint32_t block, const struct wl_inst *use,
			 uint32_t cause);

#endif
