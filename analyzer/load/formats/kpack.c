/*
 * ROCm's kpack archives, which hold the code objects that were taken out of its host libraries.
 * A MessagePack index maps each binary and processor to the ordinal of a code object.
 */
#include "analyzer/load/formats/kpack.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/packed.h"
#include "analyzer/load/unpack.h"

enum {
	VERSION_AT = 4,
	INDEX_OFFSET_AT = 8,
	HEADER_SIZE = 16,
	MOST_SEARCH_PATHS = 64,
};

struct blob {
	struct wl_bytes bytes;
	bool scanned;
};

struct archive {
	const struct wl_place *place;
	struct wl_bytes data;
	const msgpack_object *index;
	struct blob *blobs;
	size_t blob_count;
	bool compressed;
};

static bool allocate_blobs(struct archive *archive, size_t count, msgpack_zone *zone)
{
	if (count > WL_MAX_OBJECTS_PER_FILE || count > archive->data.size / 4)
		return false;
	archive->blob_count = count;
	archive->blobs = msgpack_zone_malloc(zone, (count + 1) * sizeof(struct blob));
	return archive->blobs;
}

/* A count, then a length and a zstd frame for each. */
static bool list_frames(struct archive *archive, msgpack_zone *zone)
{
	uint64_t at = wl_packed_number(wl_packed_get(archive->index, "zstd_offset"));
	struct wl_bytes word;
	if (!wl_slice(archive->data, at, 4, &word) ||
	    !allocate_blobs(archive, wl_le32(word.data), zone))
		return false;
	at += 4;
	for (size_t i = 0; i < archive->blob_count; i++) {
		struct wl_bytes frame;
		if (!wl_slice(archive->data, at, 4, &word) ||
		    !wl_slice(archive->data, at + 4, wl_le32(word.data), &frame))
			return false;
		archive->blobs[i] = (struct blob){ .bytes = frame };
		at += 4 + frame.size;
	}
	return true;
}

static bool list_plain_blobs(struct archive *archive, msgpack_zone *zone)
{
	msgpack_object_array list = wl_packed_array(wl_packed_get(archive->index, "blobs"));
	size_t unused = archive->data.size;
	if (!allocate_blobs(archive, list.size, zone))
		return false;
	for (size_t i = 0; i < list.size; i++) {
		struct wl_bytes bytes;
		if (!wl_slice(archive->data,
			      wl_packed_number(wl_packed_get(&list.ptr[i], "offset")),
			      wl_packed_number(wl_packed_get(&list.ptr[i], "size")), &bytes) ||
		    bytes.size > unused)
			return false;
		unused -= bytes.size;
		archive->blobs[i] = (struct blob){ .bytes = bytes };
	}
	return true;
}

static bool read_index(struct archive *archive, msgpack_zone *zone, struct wl_error *error)
{
	struct wl_bytes data = archive->data;
	if (data.size < HEADER_SIZE || !wl_starts_with(data, "KPAK"))
		return wl_fail(error, "not a whole kpack archive");
	if (wl_le32(data.data + VERSION_AT) != 1)
		return wl_fail(error, "kpack archive of the unknown version %" PRIu32,
			       wl_le32(data.data + VERSION_AT));
	uint64_t offset = wl_le64(data.data + INDEX_OFFSET_AT);
	if (offset < data.size)
		archive->index = wl_packed_parse(wl_after(data, offset), zone);
	if (!wl_packed_get(archive->index, "toc"))
		return wl_fail(error, "truncated or damaged kpack archive: it has no index");

	const msgpack_object *scheme = wl_packed_get(archive->index, "compression_scheme");
	archive->compressed = wl_packed_is(scheme, "zstd-per-kernel");
	if (!archive->compressed && scheme && !wl_packed_is(scheme, "none"))
		return wl_fail(error, "kpack archive with the unknown compression %.*s",
			       (int)wl_packed_text(scheme).size, wl_packed_text(scheme).ptr);
	return (archive->compressed ? list_frames : list_plain_blobs)(archive, zone) ||
	       wl_fail(error, "damaged kpack archive: its code objects are misplaced");
}

static void scan_blob(struct archive *archive, const struct wl_place *place,
		      const msgpack_object *entry)
{
	const msgpack_object *ordinal = wl_packed_get(entry, "ordinal");
	uint64_t number = wl_packed_number(ordinal);
	if (!ordinal || number >= archive->blob_count) {
		wl_report_problem(place, "damaged kpack archive: the index names a missing object");
		return;
	}

	/* A sweep meets each object twice: through its library, and in the archive itself. */
	struct blob *blob = &archive->blobs[number];
	const struct stat *status = archive->place->status;
	if (blob->scanned || (status && !wl_first_visit(place->scan, status, number + 1)))
		return;
	blob->scanned = true;

	const msgpack_object *size = wl_packed_get(entry, "original_size");
	struct wl_compressed packed = {
		.codec = WL_ZSTD,
		.input = blob->bytes,
		.size = size ? wl_packed_number(size) : WL_UNKNOWN_SIZE,
	};
	if (archive->compressed)
		wl_scan_compressed(place, &packed);
	else
		wl_scan_bytes(place, blob->bytes);
}

/* The index has a key "BINARY#N" for each bundle of a binary. */
static bool belongs_to(msgpack_object_str key, msgpack_object_str binary)
{
	return key.size >= binary.size && memcmp(key.ptr, binary.ptr, binary.size) == 0 &&
	       (key.size == binary.size || key.ptr[binary.size] == '#');
}

/* Returns how many keys belong to `binary`. Null stands for any. */
static size_t scan_index(struct archive *archive, const msgpack_object *binary)
{
	msgpack_object_map toc = wl_packed_map(wl_packed_get(archive->index, "toc"));
	size_t matches = 0;
	for (uint32_t i = 0; i < toc.size && !wl_scan_done(archive->place); i++) {
		msgpack_object_str key = wl_packed_text(&toc.ptr[i].key);
		if (binary && !belongs_to(key, wl_packed_text(binary)))
			continue;
		matches++;

		char label[256];
		snprintf(label, sizeof(label), "%.*s", (int)MIN(key.size, sizeof(label) - 1),
			 key.ptr);
		struct wl_place inside = wl_place_inside(archive->place, label);
		inside.required = true;
		msgpack_object_map processors = wl_packed_map(&toc.ptr[i].val);
		for (uint32_t j = 0; j < processors.size && !wl_scan_done(&inside); j++)
			scan_blob(archive, &inside, &processors.ptr[j].val);
	}
	return matches;
}

static size_t scan_archive(const struct wl_place *place, struct wl_bytes data,
			   const msgpack_object *binary)
{
	struct archive archive = { .place = place, .data = data };
	struct wl_error error;
	msgpack_zone zone;
	if (!msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE))
		return wl_report_problem(place, "out of memory");
	size_t matches = read_index(&archive, &zone, &error)
				 ? scan_index(&archive, binary)
				 : wl_report_problem(place, "%s", error.message);
	msgpack_zone_destroy(&zone);
	return matches;
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	scan_archive(place, data, NULL);
	return data.size;
}

const struct wl_format wl_kpack_format = {
	.magic = WL_MAGIC("KPAK"),
	.scan = scan,
};

static size_t scan_archive_file(const struct wl_place *library, const char *path,
				const msgpack_object *binary)
{
	struct stat status;
	struct wl_error error;
	struct wl_place place = wl_place_inside(library, basename(path));
	place.status = &status;
	place.store = wl_store_load(path, &status, &error);
	if (!place.store)
		return wl_report_problem(&place, "%s", error.message);
	wl_earn_budget(place.scan, place.store->bytes.size);
	size_t matches = scan_archive(&place, place.store->bytes, binary);
	wl_store_release(place.store);
	return matches;
}

/* A glob() pattern for every processor's archive. False if it could match half of the disk. */
static bool make_pattern(const char *path, char pattern[2 * PATH_MAX])
{
	static const char placeholder[] = "@GFXARCH@";
	unsigned wildcards = 0;
	if (strlen(path) >= PATH_MAX)
		return false;
	while (*path) {
		if (wl_has_prefix(path, placeholder)) {
			*pattern++ = '*';
			path += strlen(placeholder);
			wildcards++;
			continue;
		}
		if (strchr("*?[\\", *path))
			*pattern++ = '\\';
		*pattern++ = *path++;
	}
	*pattern = '\0';
	return wildcards <= 2;
}

static size_t search(const struct wl_place *library, const char *real_path,
		     msgpack_object_str relative, const msgpack_object *binary)
{
	char text[PATH_MAX];
	char pattern[2 * PATH_MAX];
	snprintf(text, sizeof(text), "%.*s", (int)relative.size, relative.ptr);
	char *path = wl_path_beside(real_path, text);
	bool usable = path && make_pattern(path, pattern);
	free(path);

	glob_t found;
	size_t matches = 0;
	if (!usable || glob(pattern, 0, NULL, &found) != 0)
		return 0;
	for (size_t i = 0; i < found.gl_pathc; i++)
		matches += scan_archive_file(library, found.gl_pathv[i], binary);
	globfree(&found);
	return matches;
}

static void follow(const struct wl_place *library, const msgpack_object *reference)
{
	const msgpack_object *binary = wl_packed_get(reference, "kernel_name");
	msgpack_object_array paths =
		wl_packed_array(wl_packed_get(reference, "kpack_search_paths"));
	if (!binary || paths.size == 0 || paths.size > MOST_SEARCH_PATHS) {
		wl_report_problem(library, "its .rocm_kpack_ref section is damaged");
		return;
	}

	/* Paths are relative to the library itself, not to a link to it. */
	char *real_path = library->status ? realpath(library->name, NULL) : NULL;
	size_t matches = 0;
	for (uint32_t i = 0; real_path && i < paths.size; i++)
		matches += search(library, real_path, wl_packed_text(&paths.ptr[i]), binary);
	free(real_path);

	msgpack_object_str first = wl_packed_text(&paths.ptr[0]);
	if (matches == 0)
		wl_report_problem(library,
				  "its GPU code was moved to a kpack archive, and none that holds "
				  "it is at %.*s",
				  (int)first.size, first.ptr);
}

void wl_scan_kpack_reference(const struct wl_place *place, struct wl_bytes reference)
{
	msgpack_zone zone;
	if (!msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE)) {
		wl_report_problem(place, "out of memory");
		return;
	}
	follow(place, wl_packed_parse(reference, &zone));
	msgpack_zone_destroy(&zone);
}
