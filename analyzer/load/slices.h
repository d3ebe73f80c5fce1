/* Small steps over a view of bytes. */
#ifndef WL_LOAD_SLICES_H
#define WL_LOAD_SLICES_H

#include "analyzer/base/bytes.h"

static inline bool wl_starts_with(struct wl_bytes data, const char *text)
{
	return data.size >= strlen(text) && memcmp(data.data, text, strlen(text)) == 0;
}

static inline struct wl_bytes wl_after(struct wl_bytes data, size_t count)
{
	return (struct wl_bytes){ data.data + count, data.size - count };
}

/* Stores the low `size` bytes of `value`, little-endian. Any past the eighth are left. */
static inline void wl_store_le(uint8_t *at, uint64_t value, size_t size)
{
	value = htole64(value);
	memcpy(at, &value, size < sizeof(value) ? size : sizeof(value));
}

#endif
