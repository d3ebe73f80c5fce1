/* LLVM's offload binary, as in .llvm.offloading. Offsets count from its magic. */
#include "analyzer/load/formats/bundle.h"

enum {
	VERSION_AT = 4,
	TOTAL_SIZE_AT = 8,
	ENTRIES_AT = 16,
	ENTRY_COUNT_AT = 24, /* in version 1, the size of the only entry */
	HEADER_SIZE = 32,
	NEWEST_VERSION = 2,

	ENTRY_STRINGS_AT = 8,
	ENTRY_STRING_COUNT_AT = 16,
	ENTRY_IMAGE_AT = 24,
	ENTRY_IMAGE_SIZE_AT = 32,
	ENTRY_SIZE = 40,
	MOST_STRINGS = 64,
};

static struct wl_bytes string_at(struct wl_bytes binary, uint64_t offset)
{
	const size_t longest = 256;
	if (offset >= binary.size)
		return (struct wl_bytes){ binary.data, 0 };
	struct wl_bytes rest = wl_after(binary, offset);
	rest.size = strnlen((const char *)rest.data, rest.size < longest ? rest.size : longest);
	return rest;
}

/* An entry that does not name its target is taken to be ours. */
static struct wl_bytes triple_of(struct wl_bytes binary, const uint8_t *entry, unsigned version)
{
	size_t pair_size = version == 1 ? 16 : 24;
	uint64_t count = wl_le64(entry + ENTRY_STRING_COUNT_AT);
	struct wl_bytes pairs = { 0 };
	if (count <= MOST_STRINGS)
		wl_slice(binary, wl_le64(entry + ENTRY_STRINGS_AT), count * pair_size, &pairs);
	for (size_t at = 0; at < pairs.size; at += pair_size)
		if (wl_starts_with(string_at(binary, wl_le64(pairs.data + at)), "triple"))
			return string_at(binary, wl_le64(pairs.data + at + 8));
	return (struct wl_bytes)WL_MAGIC("amdgcn");
}

static bool is_plausible(struct wl_bytes data)
{
	return data.size >= HEADER_SIZE && wl_le32(data.data + VERSION_AT) - 1 < NEWEST_VERSION &&
	       wl_le64(data.data + ENTRIES_AT) == HEADER_SIZE;
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	if (data.size < HEADER_SIZE)
		return wl_report_problem(place, "truncated offload binary: its header is cut off");
	unsigned version = wl_le32(data.data + VERSION_AT);
	if (version == 0 || version > NEWEST_VERSION)
		return wl_report_problem(place, "offload binary of the unknown version %u",
					 version);

	uint64_t count = version == 1 ? 1 : wl_le64(data.data + ENTRY_COUNT_AT);
	struct wl_bytes binary;
	struct wl_bytes entries;
	if (!wl_slice(data, 0, wl_le64(data.data + TOTAL_SIZE_AT), &binary) ||
	    binary.size < HEADER_SIZE || count > binary.size / ENTRY_SIZE ||
	    !wl_slice(binary, wl_le64(data.data + ENTRIES_AT), count * ENTRY_SIZE, &entries))
		return wl_report_problem(place,
					 "truncated offload binary: it is shorter than it claims");

	struct wl_place inside = wl_place_inside(place, NULL);
	size_t unused = binary.size - HEADER_SIZE;
	for (size_t at = 0; at < entries.size && !wl_scan_done(place); at += ENTRY_SIZE) {
		const uint8_t *entry = entries.data + at;
		struct wl_bytes image;
		if (!wl_slice(binary, wl_le64(entry + ENTRY_IMAGE_AT),
			      wl_le64(entry + ENTRY_IMAGE_SIZE_AT), &image) ||
		    image.size > unused)
			return wl_report_problem(place,
						 "damaged offload binary: an image is misplaced");
		unused -= image.size;
		wl_scan_bundle_entry(&inside, triple_of(binary, entry, version), image);
	}
	return binary.size;
}

const struct wl_format wl_offload_format = {
	.magic = WL_MAGIC("\x10\xff\x10\xad"),
	.scan = scan,
	.noun = "offload binary",
	.is_plausible = is_plausible,
};
