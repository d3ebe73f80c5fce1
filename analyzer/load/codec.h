/* Decompression with zlib and zstd. */
#ifndef WL_LOAD_CODEC_H
#define WL_LOAD_CODEC_H

#include "analyzer/load/stream.h"

enum wl_codec {
	WL_ZLIB,
	WL_GZIP,
	WL_ZSTD
};

struct wl_compressed {
	enum wl_codec codec;
	struct wl_bytes input;
	uint64_t size;	   /* of the output, or WL_UNKNOWN_SIZE */
	bool single_frame; /* other things may follow it in `input` */
};

/* The stream of its output; null with the reason. `packed` must outlive it. */
struct wl_stream *wl_decompress(const struct wl_compressed *packed, struct wl_error *error);
/* Frees the stream, and returns how much input it took. */
size_t wl_end_decompressing(struct wl_stream *stream);

/* Fills `output`, which has room for packed->size bytes. */
bool wl_unpack(const struct wl_compressed *packed, uint8_t *output, struct wl_error *error);

#endif
