/* A linked or relocatable code object as a draft. It needs no assembler. */
#ifndef WL_LIB_FIX_BINARY_OBJECT_H
#define WL_LIB_FIX_BINARY_OBJECT_H

#include "lib/fix/rounds.h"

/* Appends the guarded object to `result`, which is the same bytes if it needs no guard. */
bool wl_fix_object(struct wl_repair *repair, struct wl_bytes image, const char *member,
		   struct wl_text *result, struct wl_error *error);

#endif
