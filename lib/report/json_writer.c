#include "lib/report/json_writer.h"

#include <math.h>

#include "lib/names.h"

static void start_line(struct wl_json *json)
{
	wl_put_char(json->text, '\n');
	wl_put_spaces(json->text, 2 * (ptrdiff_t)json->depth);
}

static void start_value(struct wl_json *json, const char *key)
{
	bool starts_line = json->depth && json->depth <= json->line_depth;
	if (starts_line && json->after_value)
		wl_put_char(json->text, ',');
	if (starts_line)
		start_line(json);

	/* Reports are mostly keys, so room is made once for the key and what stands around it. */
	size_t length = key ? strlen(key) : 0;
	char *start = wl_text_room(json->text, length + sizeof(", \"\": "));
	if (!start)
		return;
	char *end = json->after_value && !starts_line ? mempcpy(start, ", ", 2) : start;
	if (key) {
		*end++ = '"';
		end = mempcpy(mempcpy(end, key, length), "\": ", 3);
	}
	json->text->size += (size_t)(end - start);
	json->after_value = true;
}

static void descend(struct wl_json *json, bool array)
{
	wl_put_char(json->text, array ? '[' : '{');
	json->arrays = json->arrays << 1 | array;
	json->depth++;
	json->after_value = false;
}

void wl_json_object(struct wl_json *json, const char *key)
{
	start_value(json, key);
	descend(json, false);
}

void wl_json_array(struct wl_json *json, const char *key)
{
	start_value(json, key);
	descend(json, true);
}

void wl_json_end(struct wl_json *json)
{
	json->depth--;
	if (json->after_value && json->depth < json->line_depth)
		start_line(json);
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

void wl_json_string(struct wl_json *json, const char *key, const char *value)
{
	start_value(json, key);
	if (!value) {
		wl_put(json->text, "null");
		return;
	}
	wl_put_char(json->text, '"');
	while (*value) {
		const char *start = value;
		while (*value >= ' ' && *value <= '~' && *value != '"' && *value != '\\')
			value++;
		wl_put_bytes(json->text, start, (size_t)(value - start));
		if (*value)
			value += put_special(json->text, value);
	}
	wl_put_char(json->text, '"');
}

void wl_json_uint(struct wl_json *json, const char *key, uint64_t value)
{
	start_value(json, key);
	wl_put_unsigned(json->text, value);
}

void wl_json_int(struct wl_json *json, const char *key, int64_t value)
{
	start_value(json, key);
	if (value < 0)
		wl_put_char(json->text, '-');
	wl_put_unsigned(json->text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void wl_json_double(struct wl_json *json, const char *key, double value)
{
	start_value(json, key);
	if (isfinite(value))
		wl_printf(json->text, "%.10g", value);
	else
		wl_put(json->text, "null");
}

void wl_json_bool(struct wl_json *json, const char *key, bool value)
{
	start_value(json, key);
	wl_put(json->text, value ? "true" : "false");
}

void wl_json_raw(struct wl_json *json, const char *key, const void *value, size_t size)
{
	start_value(json, key);
	wl_put_block(json->text, value, size);
}

struct wl_json wl_json_defer(const struct wl_json *json, struct wl_text *text)
{
	struct wl_json deferred = *json;
	deferred.text = text;
	descend(&deferred, true);
	return deferred;
}

void wl_json_resume(struct wl_json *json, const char *key, struct wl_json *deferred)
{
	wl_json_end(deferred);
	wl_json_raw(json, key, deferred->text->data, deferred->text->size);
	wl_text_free_part(deferred->text, json->text);
}
