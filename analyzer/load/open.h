/* Opens and closes a bare code object. */
#ifndef WL_LOAD_OPEN_H
#define WL_LOAD_OPEN_H

#include "analyzer/load/object.h"

/*
 * Opens a bare code object. `image` must outlive it. Any number of threads may then read it. Its
 * code is read as if it were for `target`, unless that is null.
 */
struct wl_object *wl_object_open(struct wl_bytes image, const char *path, const char *member,
				 const struct wl_target *target, struct wl_error *error);
/* Takes null too. */
void wl_object_close(struct wl_object *object);

#endif
