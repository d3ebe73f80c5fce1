/* Small steps over a view of bytes, or over a string. */
#ifndef WL_LOAD_SLICES_H
#define WL_LOAD_SLICES_H

#include "analyzer/base/arena.h"
#include "analyzer/base/bytes.h"

static inline struct wl_bytes wl_bytes_of_text(const char *text)
{
	return (struct wl_bytes){ (const uint8_t *)text, strlen(text) };
}

static inline bool wl_starts_with(struct wl_bytes data, const char *text)
{
	return data.size >= strlen(text) && memcmp(data.data, text, strlen(text)) == 0;
}

static inline bool wl_has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Where `text` first occurs, or null. */
static inline const uint8_t *wl_find_text(struct wl_bytes data, const char *text)
{
	return memmem(data.data, data.size, text, strlen(text));
}

/* As a string. */
static inline const char *wl_copy_text(struct wl_arena *arena, struct wl_bytes text)
{
	return wl_arena_printf(arena, "%.*s", (int)text.size, (const char *)text.data);
}

static inline struct wl_bytes wl_after(struct wl_bytes data, size_t count)
{
	return (struct wl_bytes){ data.data + count, data.size - count };
}

/* That of UTF-8. */
static inline struct wl_bytes wl_without_byte_order_mark(struct wl_bytes text)
{
	return wl_starts_with(text, "\xef\xbb\xbf") ? wl_after(text, 3) : text;
}

/* Stores the low `size` bytes of `value`, little-endian. Any past the eighth are left. */
static inline void wl_store_le(uint8_t *at, uint64_t value, size_t size)
{
	value = htole64(value);
	memcpy(at, &value, size < sizeof(value) ? size : sizeof(value));
}

#endif
