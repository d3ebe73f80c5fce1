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

/*
 * What a bare code object was built for, by its header alone. A processor that is not supported is
 * null. False if the header does not tell.
 */
bool wl_read_own_target(struct wl_bytes image, struct wl_target *target);

#endif
