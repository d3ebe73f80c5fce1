/* What may differ between the waves of a workgroup, even where no value is known. */
#ifndef WL_VALUES_VARIATION_H
#define WL_VALUES_VARIATION_H

#include "analyzer/values/slice.h"

/* Takes `varying` through the slice's instructions in `block`, and gives their number. */
unsigned wl_track_variation(const struct wl_slice *slice, const struct wl_block *block,
			    struct wl_registers *varying);

/* Of a block that ends in a two-way branch: it may wait for a flag that another wave sets. */
bool wl_may_poll_lds(const struct wl_code *code, const struct wl_block *block);

/* Where the sides of a branch come together again, and what they may have changed. */
struct wl_rejoining {
	const struct wl_block *block;
	struct wl_registers written;
};

/* Null if a side may end or go back first, or is too long to look through. */
const struct wl_rejoining *wl_find_rejoining(const struct wl_slice *slice,
					     const struct wl_block *branch);

#endif
