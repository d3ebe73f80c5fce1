/* Assembly text as a draft. Only guards change in it, and the numbers that they make wrong. */
#ifndef WL_LIB_FIX_TEXT_SOURCE_H
#define WL_LIB_FIX_TEXT_SOURCE_H

#include "lib/fix/rounds.h"

/* Appends the guarded text in the encoding that it has, or with the option "diff" the change. */
bool wl_fix_text(struct wl_repair *repair, struct wl_bytes text, struct wl_text *result,
		 struct wl_error *error);

#endif
