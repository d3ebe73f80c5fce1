/* Which compiler made a code object. */
#ifndef WL_LOAD_PRODUCER_H
#define WL_LOAD_PRODUCER_H

#include "analyzer/load/object.h"

/*
 * Such as "clang version 19.1.7", from .comment or else DW_AT_producer. Null if the object names
 * no compiler. It lives as long as the object.
 */
const char *wl_producer_of(const struct wl_object *object);

#endif
