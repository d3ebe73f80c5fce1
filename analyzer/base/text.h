/*
 * Bytes that are being put together: in memory, or on their way to a sink.
 *
 * Writing cannot fail. Without memory the bytes are dropped and `failed` stays set, as the error
 * flag of a FILE does, so whoever hands the text on looks once, at the end.
 */
#ifndef WL_BASE_TEXT_H
#define WL_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* All zeros is an empty text in memory, without colour. */
struct wl_text {
	char *data;
	size_t size, capacity;
	bool colour; /* whether wl_style() writes anything */
	bool failed; /* something is missing from it, for lack of memory */
	/* If set, a full buffer is emptied into this instead of growing. */
	void (*sink)(struct wl_text *text, const char *data, size_t size);
};

/* Private to wl_text_room(). */
bool wl_text_make_room(struct wl_text *text, size_t size);

void wl_text_drain(struct wl_text *text);
void wl_text_free(struct wl_text *text);
/* Frees a text that `whole` was made from. If it has failed, so has `whole`. */
void wl_text_free_part(struct wl_text *part, struct wl_text *whole);
/* Of a text in memory: its bytes and a NUL, valid until it changes; or "out of memory". */
const char *wl_text_string(struct wl_text *text);

/* Where up to `size` bytes can be written, or null. The caller adds what it wrote to the size. */
static inline char *wl_text_room(struct wl_text *text, size_t size)
{
	if (text->capacity - text->size <= size && !wl_text_make_room(text, size))
		return NULL;
	return text->data + text->size;
}

static inline void wl_put_bytes(struct wl_text *text, const void *data, size_t size)
{
	if (text->capacity - text->size <= size && !wl_text_make_room(text, size))
		return;
	memcpy(text->data + text->size, data, size);
	text->size += size;
}

static inline void wl_put(struct wl_text *text, const char *string)
{
	wl_put_bytes(text, string, strlen(string));
}

static inline void wl_put_char(struct wl_text *text, char character)
{
	wl_put_bytes(text, &character, 1);
}

/* Like wl_put_bytes(), but a large block goes to the sink without being copied. */
void wl_put_block(struct wl_text *text, const void *data, size_t size);
/* Nothing if `count` is not positive. */
void wl_put_spaces(struct wl_text *text, ptrdiff_t count);
void wl_put_unsigned(struct wl_text *text, uint64_t value);
/* Lower case, without "0x", and with spaces in front up to `width`. */
void wl_put_hexadecimal(struct wl_text *text, uint64_t value, unsigned width);
unsigned wl_hex_digits(uint64_t value);
/* "%0A" */
void wl_put_percent_encoded(struct wl_text *text, char byte);
/* "1 kernel", "2 kernels". */
void wl_put_count(struct wl_text *text, uint64_t count, const char *noun);
/* Breaks `words` into lines of at most 80 columns. The cursor is at `indent` already. */
void wl_put_wrapped(struct wl_text *text, const char *words, unsigned indent);

__attribute__((format(printf, 2, 3))) void wl_printf(struct wl_text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void wl_vprintf(struct wl_text *text, const char *format,
						      va_list arguments);

enum wl_style {
	WL_PLAIN,
	WL_BOLD,
	WL_DIM,
	WL_RED,
	WL_GREEN,
	WL_YELLOW,
	WL_BLUE,
	WL_CYAN,
};

void wl_style(struct wl_text *text, enum wl_style style);
/* `string` in that style, then WL_PLAIN again. */
void wl_put_styled(struct wl_text *text, enum wl_style style, const char *string);

#endif
