/* Where the sides of a branch come together again, and what they may have changed. */
#ifndef WL_VALUES_REJOINING_H
#define WL_VALUES_REJOINING_H

#include "analyzer/values/slice.h"

struct wl_rejoining {
	const struct wl_block *block;
	struct wl_registers written;
};

/* Null if a side may end or go back first, or is too long to look through. */
const struct wl_rejoining *wl_find_rejoining(const struct wl_slice *slice,
					     const struct wl_block *branch);

#endif
