#include "analyzer/load/codec.h"

#include <stdlib.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "analyzer/load/import.h"
#include "analyzer/load/limits.h"

#define ZSTD_FUNCTIONS(X)                                                                          \
	X(ZSTD_createDCtx)                                                                         \
	X(ZSTD_DCtx_setParameter)                                                                  \
	X(ZSTD_decompressStream)                                                                   \
	X(ZSTD_isError)                                                                            \
	X(ZSTD_getErrorName)                                                                       \
	X(ZSTD_freeDCtx)

struct decoder {
	struct wl_stream stream;
	const struct wl_compressed *packed;
	size_t taken;
	bool between_frames, gave_output;
	z_stream zlib;
	ZSTD_DCtx *zstd;
	struct {
		ZSTD_FUNCTIONS(WL_IMPORT_FIELD)
	} lib;
};

static ssize_t step_zlib(struct decoder *decoder, uint8_t *buffer, size_t capacity,
			 struct wl_error *error)
{
	struct wl_bytes input = decoder->packed->input;
	z_stream *zlib = &decoder->zlib;
	if (decoder->between_frames)
		inflateReset(zlib);
	zlib->next_in = input.data + decoder->taken;
	zlib->avail_in = (uInt)MIN(input.size - decoder->taken, WL_GIB);
	zlib->next_out = buffer;
	zlib->avail_out = (uInt)MIN(capacity, WL_GIB);

	int status = inflate(zlib, Z_NO_FLUSH);
	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
		wl_fail(error, "damaged compressed data: %s",
			zlib->msg ? zlib->msg : zError(status));
		return -1;
	}
	decoder->taken = (size_t)(zlib->next_in - input.data);
	decoder->between_frames = status == Z_STREAM_END;
	return zlib->next_out - buffer;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): written through `output` */
static ssize_t step_zstd(struct decoder *decoder, uint8_t *buffer, size_t capacity,
			 struct wl_error *error)
{
	struct wl_bytes whole = decoder->packed->input;
	ZSTD_inBuffer input = { whole.data, whole.size, decoder->taken };
	ZSTD_outBuffer output = { buffer, capacity, 0 };
	size_t status = decoder->lib.ZSTD_decompressStream(decoder->zstd, &output, &input);
	if (decoder->lib.ZSTD_isError(status)) {
		wl_fail(error, "damaged compressed data: %s",
			decoder->lib.ZSTD_getErrorName(status));
		return -1;
	}
	decoder->taken = input.pos;
	decoder->between_frames = status == 0;
	return (ssize_t)output.pos;
}

/* Zeros after the last frame are padding: no frame starts with one. */
static bool at_end(const struct decoder *decoder)
{
	struct wl_bytes input = decoder->packed->input;
	return decoder->between_frames &&
	       (decoder->taken == input.size || input.data[decoder->taken] == 0 ||
		(decoder->packed->single_frame && decoder->gave_output));
}

static ssize_t read_decoded(struct wl_stream *stream, uint8_t *buffer, size_t capacity,
			    struct wl_error *error)
{
	struct decoder *decoder = (struct decoder *)stream;
	while (!at_end(decoder)) {
		size_t before = decoder->taken;
		ssize_t got =
			(decoder->zstd ? step_zstd : step_zlib)(decoder, buffer, capacity, error);
		decoder->gave_output |= got > 0;
		if (got != 0)
			return got;
		if (decoder->taken == before && !decoder->between_frames) {
			wl_fail(error, "truncated: the compressed data ends early");
			return -1;
		}
	}
	return 0;
}

static bool start(struct decoder *decoder, const struct wl_compressed *packed,
		  struct wl_error *error)
{
	const int gzip_wrapper = 16;
	const int widest_zstd_window = 31; /* what `zstd --long` can write */
	*decoder = (struct decoder){
		.stream = { .read = read_decoded, .size = packed->size },
		.packed = packed,
	};
	if (packed->codec != WL_ZSTD) {
		int window = MAX_WBITS + (packed->codec == WL_GZIP ? gzip_wrapper : 0);
		return inflateInit2(&decoder->zlib, window) == Z_OK ||
		       wl_fail(error, "out of memory");
	}

	if (!WL_IMPORT("libzstd.so.1", ZSTD_FUNCTIONS, &decoder->lib, error))
		return false;
	decoder->zstd = decoder->lib.ZSTD_createDCtx();
	if (!decoder->zstd)
		return wl_fail(error, "out of memory");
	decoder->lib.ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, widest_zstd_window);
	return true;
}

struct wl_stream *wl_decompress(const struct wl_compressed *packed, struct wl_error *error)
{
	struct decoder *decoder = malloc(sizeof(*decoder));
	if (decoder ? start(decoder, packed, error) : wl_fail(error, "out of memory"))
		return &decoder->stream;
	free(decoder);
	return NULL;
}

size_t wl_end_decompressing(struct wl_stream *stream)
{
	struct decoder *decoder = (struct decoder *)stream;
	size_t taken = decoder->taken;
	if (decoder->zstd)
		decoder->lib.ZSTD_freeDCtx(decoder->zstd);
	else
		inflateEnd(&decoder->zlib);
	free(decoder);
	return taken;
}

bool wl_unpack(const struct wl_compressed *packed, uint8_t *output, struct wl_error *error)
{
	struct wl_stream *stream = wl_decompress(packed, error);
	bool filled = stream && wl_read_stream(stream, output, packed->size, error);
	if (stream)
		wl_end_decompressing(stream);
	return filled;
}
