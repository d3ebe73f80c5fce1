#include "analyzer/load/packed.h"

const msgpack_object *wl_packed_parse(struct wl_bytes bytes, msgpack_zone *zone)
{
	msgpack_object *root = msgpack_zone_malloc(zone, sizeof(*root));
	if (!root || msgpack_unpack((const char *)bytes.data, bytes.size, NULL, zone, root) <=
			     MSGPACK_UNPACK_CONTINUE)
		return NULL;
	return root;
}

const msgpack_object *wl_packed_get(const msgpack_object *map, const char *key)
{
	msgpack_object_map pairs = wl_packed_map(map);
	size_t length = strlen(key);
	for (uint32_t i = 0; i < pairs.size; i++) {
		msgpack_object_str own = wl_packed_text(&pairs.ptr[i].key);
		if (own.size == length && memcmp(own.ptr, key, length) == 0)
			return &pairs.ptr[i].val;
	}
	return NULL;
}

msgpack_object_map wl_packed_map(const msgpack_object *value)
{
	if (value && value->type == MSGPACK_OBJECT_MAP)
		return value->via.map;
	return (msgpack_object_map){ 0 };
}

msgpack_object_array wl_packed_array(const msgpack_object *value)
{
	if (value && value->type == MSGPACK_OBJECT_ARRAY)
		return value->via.array;
	return (msgpack_object_array){ 0 };
}

msgpack_object_str wl_packed_text(const msgpack_object *value)
{
	if (value && value->type == MSGPACK_OBJECT_STR && value->via.str.size &&
	    value->via.str.size <= INT32_MAX)
		return value->via.str;
	return (msgpack_object_str){ 0, "" };
}

bool wl_packed_is(const msgpack_object *value, const char *text)
{
	msgpack_object_str own = wl_packed_text(value);
	return own.size == strlen(text) && memcmp(own.ptr, text, own.size) == 0;
}

uint64_t wl_packed_number(const msgpack_object *value)
{
	if (value && value->type == MSGPACK_OBJECT_BOOLEAN)
		return value->via.boolean;
	return value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? value->via.u64 : 0;
}
