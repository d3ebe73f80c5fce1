/* Input that arrives piece by piece: the output of a decompressor, or a pipe. */
#ifndef WL_LOAD_STREAM_H
#define WL_LOAD_STREAM_H

#include <sys/types.h>

#include "analyzer/base/bytes.h"
#include "analyzer/base/error.h"

#define WL_UNKNOWN_SIZE UINT64_MAX

/* The first member of the structure that `read` works on. */
struct wl_stream {
	/* Returns how many bytes it gave, 0 at the end, or -1 with the reason. */
	ssize_t (*read)(struct wl_stream *stream, uint8_t *buffer, size_t capacity,
			struct wl_error *error);
	uint64_t size; /* as a header claims, and as it must then turn out */
	bool uncompressed;
};

/* Fills `buffer`. A stream that ends before that is an error. */
bool wl_read_stream(struct wl_stream *stream, uint8_t *buffer, size_t size, struct wl_error *error);

#endif
