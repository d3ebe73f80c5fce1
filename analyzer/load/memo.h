/* Facts about a whole object that later stages work out once, on whichever thread asks first. */
#ifndef WL_LOAD_MEMO_H
#define WL_LOAD_MEMO_H

#include "analyzer/load/object.h"

enum wl_memo {
	WL_MEMO_WAVE_SIZES,
	WL_MEMO_CALLERS,
	WL_MEMO_ENDINGS,
	WL_MEMO_LABELS,
	WL_MEMO_SUMMARIES,
	WL_MEMO_COUNT
};

/*
 * What `make` returned the first time: memory from malloc(), which the object then owns, or null.
 * `make` runs under the object's lock, so it must not ask for metadata, source lines or a memo.
 */
const void *wl_object_memo(const struct wl_object *object, enum wl_memo memo,
			   void *(*make)(const struct wl_object *object));

#endif
