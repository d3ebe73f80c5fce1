#include "lib/disasm/metadata.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "analyzer/load/packed.h"

/* LLVM takes these for another type, quoted or not, unless a tag says that they are strings. */
static bool looks_like_other_type(msgpack_object_str string)
{
	static const char *const words[] = { "y",  "n",	  "yes",  "no",	 "true", "false",
					     "on", "off", "null", "nan", "inf",	 "infinity" };
	for (size_t i = 0; i < WL_COUNT_OF(words); i++)
		if (string.size == strlen(words[i]) &&
		    strncasecmp(string.ptr, words[i], string.size) == 0)
			return true;
	size_t first = string.size > 1 && string.ptr[0] == '.';
	return !string.size || !(isalpha((uint8_t)string.ptr[first]) || string.ptr[first] == '_');
}

static void put_string(struct wl_text *text, msgpack_object_str string)
{
	bool is_plain = string.size > 0;
	for (size_t i = 0; i < string.size; i++)
		is_plain &= isalnum((uint8_t)string.ptr[i]) || string.ptr[i] == '_' ||
			    string.ptr[i] == '.';
	wl_put(text, looks_like_other_type(string) ? "!str " : "");
	wl_put(text, is_plain ? "" : "\"");
	for (size_t i = 0; i < string.size; i++) {
		uint8_t byte = (uint8_t)string.ptr[i];
		if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
			wl_printf(text, "\\x%02x", byte);
		else
			wl_put_char(text, (char)byte);
	}
	wl_put(text, is_plain ? "" : "\"");
}

static void put_scalar(struct wl_text *text, const msgpack_object *value)
{
	if (value->type == MSGPACK_OBJECT_STR)
		put_string(text, value->via.str);
	else if (value->type == MSGPACK_OBJECT_BOOLEAN)
		wl_put(text, value->via.boolean ? "true" : "false");
	else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
		wl_put_unsigned(text, value->via.u64);
	else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
		wl_printf(text, "%" PRId64, value->via.i64);
	else
		wl_put(text, value->type == MSGPACK_OBJECT_MAP ? "{}" : "[]");
}

static bool has_parts(const msgpack_object *value)
{
	return wl_packed_map(value).size || wl_packed_array(value).size;
}

/* The cursor is at `indent` already. The parser has limited the depth. */
static void put_value(struct wl_text *text, const msgpack_object *value, ptrdiff_t indent)
{
	msgpack_object_map map = wl_packed_map(value);
	msgpack_object_array array = wl_packed_array(value);
	for (size_t i = 0; i < array.size; i++) {
		wl_put_spaces(text, i ? indent : 0);
		wl_put(text, "- ");
		put_value(text, &array.ptr[i], indent + 2);
	}
	for (size_t i = 0; i < map.size; i++) {
		wl_put_spaces(text, i ? indent : 0);
		put_scalar(text, &map.ptr[i].key);
		wl_put(text, has_parts(&map.ptr[i].val) ? ":\n" : ": ");
		wl_put_spaces(text, has_parts(&map.ptr[i].val) ? indent + 2 : 0);
		put_value(text, &map.ptr[i].val, indent + 2);
	}
	if (!has_parts(value)) {
		put_scalar(text, value);
		wl_put_char(text, '\n');
	}
}

void wl_put_metadata(struct wl_text *text, struct wl_bytes note)
{
	msgpack_zone zone;
	if (!msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE)) {
		text->failed = true;
		return;
	}
	const msgpack_object *document = wl_packed_parse(note, &zone);
	wl_put(text, ".amdgpu_metadata\n---\n");
	if (document)
		put_value(text, document, 0);
	wl_put(text, "...\n.end_amdgpu_metadata\n");
	msgpack_zone_destroy(&zone);
}
