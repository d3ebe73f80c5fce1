/*
 * Writes JSON as it goes, so that no report is built in memory:
 *
 *	struct wl_json json = { .text = &output.text, .line_depth = 2 };
 *	wl_json_object(&json, NULL);
 *	wl_json_uint(&json, "schema", 1);
 *	wl_json_end(&json);
 *
 * `key` is null in an array and at the top, and needs no escaping.
 */
#ifndef WL_LIB_REPORT_JSON_WRITER_H
#define WL_LIB_REPORT_JSON_WRITER_H

#include "analyzer/base/text.h"

struct wl_json {
	struct wl_text *text;
	/* Values down to this depth start a line. With 0, there is no newline even at the end. */
	unsigned line_depth;

	unsigned depth;	  /* below 64 */
	uint64_t arrays;  /* a bit for each depth */
	bool after_value; /* the next one needs a comma */
};

/* Private: the parts of what follows that do not depend on the key. */
void wl_json_start_line(struct wl_json *json);
void wl_json_descend(struct wl_json *json, bool array);
void wl_json_put_string(struct wl_text *text, const char *value);

/* Private. Reports are mostly keys, and where this is inlined, a key is a store or two. */
__attribute__((always_inline)) static inline void wl_json_key(struct wl_json *json, const char *key)
{
	if (json->depth <= json->line_depth)
		wl_json_start_line(json);
	size_t length = key ? strlen(key) : 0;
	char *start = wl_text_room(json->text, length + sizeof(", \"\": "));
	if (!start)
		return;
	char *end = json->after_value ? mempcpy(start, ", ", 2) : start;
	if (key) {
		*end++ = '"';
		end = mempcpy(mempcpy(end, key, length), "\": ", 3);
	}
	json->text->size += (size_t)(end - start);
	json->after_value = true;
}

__attribute__((always_inline)) static inline void wl_json_object(struct wl_json *json,
								 const char *key)
{
	wl_json_key(json, key);
	wl_json_descend(json, false);
}

__attribute__((always_inline)) static inline void wl_json_array(struct wl_json *json,
								const char *key)
{
	wl_json_key(json, key);
	wl_json_descend(json, true);
}

/* Closes the innermost object or array. */
void wl_json_end(struct wl_json *json);

/* Null gives null. Bytes that are not UTF-8 become U+FFFD. */
__attribute__((always_inline)) static inline void wl_json_string(struct wl_json *json,
								 const char *key, const char *value)
{
	wl_json_key(json, key);
	wl_json_put_string(json->text, value);
}

__attribute__((always_inline)) static inline void wl_json_uint(struct wl_json *json,
							       const char *key, uint64_t value)
{
	wl_json_key(json, key);
	wl_put_unsigned(json->text, value);
}

void wl_json_int(struct wl_json *json, const char *key, int64_t value);
/* Ten significant digits; null if it is not finite. */
void wl_json_double(struct wl_json *json, const char *key, double value);
void wl_json_bool(struct wl_json *json, const char *key, bool value);
/* A value that another wl_json has written, such as on a worker thread. */
void wl_json_raw(struct wl_json *json, const char *key, const void *value, size_t size);

/*
 * An array that is collected in `text` while something else streams: write its values to the
 * writer that this returns, and later put it in place with wl_json_resume(), which frees `text`.
 * It belongs in the object or array that `json` is in now.
 */
struct wl_json wl_json_defer(const struct wl_json *json, struct wl_text *text);
void wl_json_resume(struct wl_json *json, const char *key, struct wl_json *deferred);

#endif
