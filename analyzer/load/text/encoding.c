#include "analyzer/load/text/encoding.h"

#include <iconv.h>
#include <stdlib.h>

#include "analyzer/load/limits.h"

/* Whether the first characters are ASCII, with their zero byte at `high`. */
static bool starts_as_ascii(struct wl_bytes text, size_t high)
{
	const size_t sample = 16;
	if (text.size < sample)
		return false;
	for (size_t at = 0; at < sample; at += 2) {
		uint8_t low = text.data[at + 1 - high];
		if (text.data[at + high] || low < '\t' || low > '~')
			return false;
	}
	return true;
}

static bool is_little_endian(struct wl_bytes text)
{
	return wl_starts_with(text, "\xff\xfe") || starts_as_ascii(text, 1);
}

bool wl_is_utf16(struct wl_bytes text)
{
	return is_little_endian(text) || wl_starts_with(text, "\xfe\xff") ||
	       starts_as_ascii(text, 0);
}

static const char *encoding_of(struct wl_bytes utf16)
{
	return is_little_endian(utf16) ? "UTF-16LE" : "UTF-16BE";
}

/* No text more than doubles, either way. */
static struct wl_store *convert(struct wl_bytes text, const char *from, const char *to,
				const char *failure, struct wl_error *error)
{
	if (text.size > WL_MAX_ASSEMBLY_BYTES) {
		wl_fail(error, "the text is over the limit of 256 MiB");
		return NULL;
	}
	size_t capacity = 2 * text.size + 1;
	size_t room = capacity;
	char *input = (char *)text.data;
	uint8_t *converted = malloc(capacity);
	char *output = (char *)converted;

	iconv_t converter = iconv_open(to, from);
	bool sound = (intptr_t)converter != -1;
	if (sound) {
		sound = converted && iconv(converter, &input, &text.size, &output, &room) == 0;
		iconv_close(converter);
	}
	if (sound)
		return wl_store_adopt(converted, capacity - room, error);
	free(converted);
	wl_fail(error, "%s", failure);
	return NULL;
}

struct wl_store *wl_utf16_to_utf8(struct wl_bytes text, struct wl_error *error)
{
	return convert(text, encoding_of(text), "UTF-8",
		       "it looks like UTF-16, but cannot be read as that; save it as UTF-8", error);
}

struct wl_store *wl_utf8_to_utf16(struct wl_bytes text, struct wl_bytes original,
				  struct wl_error *error)
{
	return convert(text, "UTF-8", encoding_of(original), "it cannot be written as UTF-16",
		       error);
}

char *wl_string_of_text(struct wl_bytes text, struct wl_error *error)
{
	struct wl_store *converted = NULL;
	if (wl_is_utf16(text) && !(converted = wl_utf16_to_utf8(text, error)))
		return NULL;
	text = wl_without_byte_order_mark(converted ? converted->bytes : text);
	char *string = strndup(text.size ? (const char *)text.data : "", text.size);
	wl_store_release(converted);
	if (string && strlen(string) == text.size)
		return string;
	wl_fail(error, "%s", string ? "it is not text: it has a NUL byte" : "out of memory");
	free(string);
	return NULL;
}
