/* Clang's compressed offload bundle (CCOB). The hash in its header is not checked. */
#include "analyzer/load/formats/compressed_bundle.h"

#include "analyzer/load/unpack.h"

enum {
	VERSION_AT = 4,
	METHOD_AT = 6,
	SIZES_AT = 8,
	NEWEST_VERSION = 3,
	METHOD_ZLIB = 0,
	METHOD_ZSTD = 1,
};

static const size_t header_sizes[NEWEST_VERSION + 1] = { [1] = 20, [2] = 24, [3] = 32 };

bool wl_read_compressed_bundle(struct wl_bytes data, struct wl_compressed *packed,
			       struct wl_error *error)
{
	if (data.size < header_sizes[NEWEST_VERSION])
		return wl_fail(error, "truncated compressed bundle: its header is cut off");
	unsigned version = wl_le16(data.data + VERSION_AT);
	unsigned method = wl_le16(data.data + METHOD_AT);
	if (version == 0 || version > NEWEST_VERSION)
		return wl_fail(error, "compressed bundle of the unknown version %u", version);
	if (method != METHOD_ZLIB && method != METHOD_ZSTD)
		return wl_fail(error, "compressed bundle with the unknown method %u", method);

	const uint8_t *sizes = data.data + SIZES_AT;
	uint64_t total = data.size; /* version 1 ends where its stream does */
	*packed = (struct wl_compressed){
		.codec = method == METHOD_ZSTD ? WL_ZSTD : WL_ZLIB,
		.single_frame = version == 1,
	};
	if (version == 1) {
		packed->size = wl_le32(sizes);
	} else if (version == 2) {
		total = wl_le32(sizes);
		packed->size = wl_le32(sizes + 4);
	} else {
		total = wl_le64(sizes);
		packed->size = wl_le64(sizes + 8);
	}
	if (!wl_slice(data, header_sizes[version], total - header_sizes[version], &packed->input))
		return wl_fail(error, "truncated compressed bundle: it is shorter than it claims");
	return true;
}

static bool is_plausible(struct wl_bytes data)
{
	if (data.size < header_sizes[NEWEST_VERSION] + 4)
		return false;
	unsigned version = wl_le16(data.data + VERSION_AT);
	unsigned method = wl_le16(data.data + METHOD_AT);
	if (version == 0 || version > NEWEST_VERSION)
		return false;
	struct wl_bytes stream = wl_after(data, header_sizes[version]);
	if (method == METHOD_ZLIB)
		return stream.data[0] == 0x78;
	return method == METHOD_ZSTD && wl_zstd_format.recognise(stream);
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	struct wl_compressed packed = { 0 };
	struct wl_error error;
	if (!wl_read_compressed_bundle(data, &packed, &error))
		return wl_report_problem(place, "%s", error.message);

	struct wl_place inside = wl_place_inside(place, NULL);
	inside.required = true;
	size_t taken = wl_scan_compressed(&inside, &packed);
	size_t header_size = (size_t)(packed.input.data - data.data);
	if (packed.single_frame)
		return taken ? header_size + taken : 0;
	return header_size + packed.input.size;
}

/* Text may start with these letters too, but no version number has a printable high byte. */
static bool is_not_text(struct wl_bytes data)
{
	return data.size <= VERSION_AT + 1 || data.data[VERSION_AT + 1] == 0;
}

const struct wl_format wl_compressed_bundle_format = {
	.magic = WL_MAGIC("CCOB"),
	.recognise = is_not_text,
	.scan = scan,
	.noun = "bundle",
	.is_plausible = is_plausible,
};
