/* Looks things up in MessagePack that msgpack-c has parsed. A null or mistyped value is absent. */
#ifndef WL_LOAD_PACKED_H
#define WL_LOAD_PACKED_H

#include <msgpack.h>

#include "analyzer/base/bytes.h"

/* The document in `bytes`, or null. Its strings point into `bytes`, and the rest into `zone`. */
const msgpack_object *wl_packed_parse(struct wl_bytes bytes, msgpack_zone *zone);

const msgpack_object *wl_packed_get(const msgpack_object *map, const char *key);
msgpack_object_map wl_packed_map(const msgpack_object *value);
msgpack_object_array wl_packed_array(const msgpack_object *value);
msgpack_object_str wl_packed_text(const msgpack_object *value);
bool wl_packed_is(const msgpack_object *value, const char *text);
/* 0 where absent. A boolean is 0 or 1. */
uint64_t wl_packed_number(const msgpack_object *value);

#endif
