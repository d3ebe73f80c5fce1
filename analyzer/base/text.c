#include "analyzer/base/text.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	FIRST_CAPACITY = 256,
	SINK_CAPACITY = 64 << 10,
	LINE_WIDTH = 80,
};

void wl_text_drain(struct wl_text *text)
{
	if (!text->sink || !text->size)
		return;
	text->sink(text, text->data, text->size);
	text->size = 0;
}

bool wl_text_make_room(struct wl_text *text, size_t size)
{
	wl_text_drain(text);
	if (text->capacity - text->size > size)
		return true;
	size_t least = text->sink ? SINK_CAPACITY : FIRST_CAPACITY;
	size_t wanted = 2 * (text->size + size);
	size_t capacity = wanted > least ? wanted : least;
	char *data = text->failed ? NULL : realloc(text->data, capacity);
	if (!data) {
		text->failed = true;
		return false;
	}
	text->data = data;
	text->capacity = capacity;
	return true;
}

void wl_text_free(struct wl_text *text)
{
	free(text->data);
	text->data = NULL;
	text->size = text->capacity = 0;
}

void wl_text_free_part(struct wl_text *part, struct wl_text *whole)
{
	whole->failed |= part->failed;
	wl_text_free(part);
}

const char *wl_text_string(struct wl_text *text)
{
	char *end = wl_text_room(text, 1);
	if (!end || text->failed)
		return "out of memory";
	*end = '\0';
	return text->data;
}

void wl_put_block(struct wl_text *text, const void *data, size_t size)
{
	if (text->sink && size >= SINK_CAPACITY / 2) {
		wl_text_drain(text);
		text->sink(text, data, size);
	} else if (size) {
		wl_put_bytes(text, data, size);
	}
}

void wl_put_spaces(struct wl_text *text, ptrdiff_t count)
{
	char *start = count > 0 ? wl_text_room(text, (size_t)count) : NULL;
	if (!start)
		return;
	memset(start, ' ', (size_t)count);
	text->size += (size_t)count;
}

void wl_put_unsigned(struct wl_text *text, uint64_t value)
{
	size_t size = 1;
	for (uint64_t least = 10; size < sizeof("18446744073709551615") - 1 && value >= least;
	     least *= 10)
		size++;
	char *start = wl_text_room(text, size);
	if (!start)
		return;
	for (char *at = start + size; at > start; value /= 10)
		*--at = (char)('0' + value % 10);
	text->size += size;
}

unsigned wl_hex_digits(uint64_t value)
{
	return (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
}

void wl_put_hexadecimal(struct wl_text *text, uint64_t value, unsigned width)
{
	unsigned digits = wl_hex_digits(value);
	unsigned size = digits > width ? digits : width;
	char *start = wl_text_room(text, size);
	if (!start)
		return;
	memset(start, ' ', width);
	for (char *at = start + size; digits--; value >>= 4)
		*--at = "0123456789abcdef"[value & 15];
	text->size += size;
}

void wl_put_percent_encoded(struct wl_text *text, char byte)
{
	static const char digits[] = "0123456789ABCDEF";
	const char encoded[] = { '%', digits[(uint8_t)byte >> 4], digits[byte & 15] };
	wl_put_bytes(text, encoded, sizeof(encoded));
}

void wl_put_count(struct wl_text *text, uint64_t count, const char *noun)
{
	wl_put_unsigned(text, count);
	wl_put_char(text, ' ');
	wl_put(text, noun);
	if (count != 1)
		wl_put_char(text, 's');
}

void wl_put_wrapped(struct wl_text *text, const char *words, unsigned indent)
{
	size_t column = indent;
	for (const char *word = words; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " \n");
		if (*word == '\n' || (column > indent && column + 1 + length > LINE_WIDTH)) {
			wl_put_char(text, '\n');
			wl_put_spaces(text, indent);
			column = indent;
		} else if (column > indent) {
			wl_put_char(text, ' ');
			column++;
		}
		wl_put_bytes(text, word, length);
		column += length;
		word += length + (*word == '\n');
	}
	wl_put_char(text, '\n');
}

void wl_vprintf(struct wl_text *text, const char *format, va_list arguments)
{
	char *start = wl_text_room(text, 1);
	if (!start)
		return;
	va_list again;
	va_copy(again, arguments);
	size_t room = text->capacity - text->size;
	int length = vsnprintf(start, room, format, arguments);
	size_t size = length > 0 ? (size_t)length : 0;
	if (size >= room && (start = wl_text_room(text, size + 1)))
		vsnprintf(start, size + 1, format, again);
	text->size += start ? size : 0;
	va_end(again);
}

void wl_printf(struct wl_text *text, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	wl_vprintf(text, format, arguments);
	va_end(arguments);
}

void wl_style(struct wl_text *text, enum wl_style style)
{
	static const char *const escapes[] = {
		[WL_PLAIN] = "\033[0m",	  [WL_BOLD] = "\033[1m",     [WL_DIM] = "\033[2m",
		[WL_RED] = "\033[1;31m",  [WL_GREEN] = "\033[1;32m", [WL_YELLOW] = "\033[1;33m",
		[WL_BLUE] = "\033[1;34m", [WL_CYAN] = "\033[1;36m",
	};
	if (text->colour)
		wl_put(text, escapes[style]);
}

void wl_put_styled(struct wl_text *text, enum wl_style style, const char *string)
{
	wl_style(text, style);
	wl_put(text, string);
	wl_style(text, WL_PLAIN);
}
