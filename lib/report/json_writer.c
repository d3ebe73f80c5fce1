#include "lib/report/json_writer.h"

#include <math.h>

#include "lib/names.h"

static void indent(struct wl_json *json)
{
	wl_put_char(json->text, '\n');
	wl_put_spaces(json->text, 2 * (ptrdiff_t)json->depth);
}

void wl_json_start_line(struct wl_json *json)
{
	if (!json->depth)
		return;
	if (json->after_value)
		wl_put_char(json->text, ',');
	json->after_value = false;
	indent(json);
}

void wl_json_descend(struct wl_json *json, bool array)
{
	wl_put_char(json->text, array ? '[' : '{');
	json->arrays = json->arrays << 1 | array;
	json->depth++;
	json->after_value = false;
}

void wl_json_end(struct wl_json *json)
{
	json->depth--;
	if (json->after_value && json->depth < json->line_depth)
		indent(json);
	wl_put_char(json->text, json->arrays & 1 ? ']' : '}');
	json->arrays >>= 1;
	json->after_value = true;
	if (!json->depth && json->line_depth)
		wl_put_char(json->text, '\n');
}

/* Writes the character that starts `string`, and returns its length. */
static size_t put_special(struct wl_text *text, const char *string)
{
	uint32_t code = 0;
	size_t length = wl_utf8_character(string, &code);
	if (!length) {
		wl_put(text, "\\ufffd");
		return 1;
	}
	if (code == '"' || code == '\\')
		wl_printf(text, "\\%c", *string);
	else if (code == '\n')
		wl_put(text, "\\n");
	else if (wl_is_control(code))
		wl_printf(text, "\\u%04x", code);
	else
		wl_put_bytes(text, string, length);
	return length;
}

typedef int8_t characters __attribute__((vector_size(16)));

/* Works on one signed character, or on a vector of them. */
#define IS_SPECIAL(c) (((c) < ' ') | ((c) > '~') | ((c) == '"') | ((c) == '\\'))

static bool has_special(const char *sixteen)
{
	characters block;
	uint64_t halves[2];
	memcpy(&block, sixteen, sizeof(block));
	block = IS_SPECIAL(block);
	memcpy(halves, &block, sizeof(halves));
	return halves[0] | halves[1];
}

/* How many characters at the start need no escape. */
static size_t plain_length(const char *string, size_t size)
{
	const size_t block = sizeof(characters);
	size_t at = 0;
	while (size - at >= block && !has_special(string + at))
		at += block;
	if (at && size - at < block && !has_special(string + size - block))
		return size;
	while (!IS_SPECIAL((int8_t)string[at]))
		at++;
	return at;
}

void wl_json_put_string(struct wl_text *text, const char *value)
{
	if (!value) {
		wl_put(text, "null");
		return;
	}
	wl_put_char(text, '"');
	for (const char *end = value + strlen(value); value < end;) {
		size_t length = plain_length(value, (size_t)(end - value));
		wl_put_bytes(text, value, length);
		value += length;
		if (value < end)
			value += put_special(text, value);
	}
	wl_put_char(text, '"');
}

void wl_json_int(struct wl_json *json, const char *key, int64_t value)
{
	wl_json_key(json, key);
	if (value < 0)
		wl_put_char(json->text, '-');
	wl_put_unsigned(json->text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void wl_json_double(struct wl_json *json, const char *key, double value)
{
	wl_json_key(json, key);
	if (isfinite(value))
		wl_printf(json->text, "%.10g", value);
	else
		wl_put(json->text, "null");
}

void wl_json_bool(struct wl_json *json, const char *key, bool value)
{
	wl_json_key(json, key);
	wl_put(json->text, value ? "true" : "false");
}

void wl_json_raw(struct wl_json *json, const char *key, const void *value, size_t size)
{
	wl_json_key(json, key);
	wl_put_block(json->text, value, size);
}

struct wl_json wl_json_defer(const struct wl_json *json, struct wl_text *text)
{
	struct wl_json deferred = *json;
	deferred.text = text;
	wl_json_descend(&deferred, true);
	return deferred;
}

void wl_json_resume(struct wl_json *json, const char *key, struct wl_json *deferred)
{
	wl_json_end(deferred);
	wl_json_raw(json, key, deferred->text->data, deferred->text->size);
	wl_text_free_part(deferred->text, json->text);
}
