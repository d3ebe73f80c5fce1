/* Code objects, and offload bundles of them, compressed or not. */
#ifndef WL_LIB_FIX_BINARY_BUNDLE_H
#define WL_LIB_FIX_BINARY_BUNDLE_H

#include "lib/fix/repair.h"

/* By the first bytes of a file. */
bool wl_is_fixable_binary(struct wl_bytes start);

/* Appends `file` with its code objects guarded. What needs no guard keeps its bytes. */
bool wl_fix_binary(struct wl_repair *repair, struct wl_bytes file, struct wl_text *result,
		   struct wl_error *error);

#endif
