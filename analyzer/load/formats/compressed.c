/* Single files compressed with gzip or zstd. */
#include "analyzer/load/unpack.h"

static size_t scan_with(enum wl_codec codec, const struct wl_place *place, struct wl_bytes data)
{
	struct wl_place inside = wl_place_inside(place, NULL);
	struct wl_compressed packed = { .codec = codec, .input = data, .size = WL_UNKNOWN_SIZE };
	return wl_scan_compressed(&inside, &packed);
}

static size_t scan_gzip(const struct wl_place *place, struct wl_bytes data)
{
	return scan_with(WL_GZIP, place, data);
}

static size_t scan_zstd(const struct wl_place *place, struct wl_bytes data)
{
	return scan_with(WL_ZSTD, place, data);
}

/* A frame, or one of the sixteen kinds of skippable frame in front of it (RFC 8878). */
static bool is_zstd(struct wl_bytes data)
{
	return data.size >= 4 &&
	       (wl_le32(data.data) == 0xfd2fb528 || (wl_le32(data.data) & ~0xfU) == 0x184d2a50);
}

const struct wl_format wl_gzip_format = {
	.magic = WL_MAGIC("\x1f\x8b\x08"),
	.scan = scan_gzip,
};

const struct wl_format wl_zstd_format = {
	.recognise = is_zstd,
	.scan = scan_zstd,
};
