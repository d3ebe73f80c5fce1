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

#endif
