#include "lib/fix/binary/bundle.h"

#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

#include "analyzer/load/formats/bundle.h"
#include "analyzer/load/formats/compressed_bundle.h"
#include "analyzer/load/import.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/slices.h"
#include "lib/fix/binary/object.h"

#define ZSTD_FUNCTIONS(X) X(ZSTD_compress) X(ZSTD_compressBound) X(ZSTD_isError)

/* From libiberty, whose package leaves this one header out. */
void *md5_buffer(const char *buffer, size_t size, void *digest);

enum {
	LARGEST_ALIGNMENT = 4096,
	/* Of a compressed bundle. */
	VERSION_AT = 4,
	HASH_SIZE = 8,
	ZSTD_LEVEL = 9,
};

struct rewriter {
	struct wl_repair *repair;
	WL_LIST(const char *) members; /* of the code objects that the loader finds, in its order */
	size_t next_member;
	struct wl_error *error;
};

struct entry {
	struct wl_position order; /* its offset */
	size_t header;
	struct wl_bytes old;
	size_t start, size; /* among the guarded entries */
};

static bool is_format(const struct wl_format *format, struct wl_bytes data)
{
	return data.size >= format->magic.size &&
	       memcmp(data.data, format->magic.data, format->magic.size) == 0 &&
	       (!format->recognise || format->recognise(data));
}

bool wl_is_fixable_binary(struct wl_bytes start)
{
	return is_format(&wl_code_object_format, start) || is_format(&wl_bundle_format, start) ||
	       is_format(&wl_compressed_bundle_format, start);
}

static bool fix_part(struct rewriter *rewriter, struct wl_bytes data, unsigned depth,
		     struct wl_text *result);

static void put_zeros(struct wl_text *text, size_t count)
{
	char *room = wl_text_room(text, count);
	if (!room)
		return;
	memset(room, 0, count);
	text->size += count;
}

static bool read_entry(struct wl_bytes bundle, size_t *cursor, struct entry *entry)
{
	struct wl_bundle_entry row = { 0 };
	*entry = (struct entry){ .header = *cursor };
	bool is_sound = wl_next_bundle_entry(bundle, cursor, &row);
	entry->order.address = row.offset;
	return is_sound && (!row.size || wl_slice(bundle, row.offset, row.size, &entry->old));
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left;
	const struct entry *b = right;
	int order = wl_compare_positions(a, b);
	return order ? order : (a->old.size > b->old.size) - (a->old.size < b->old.size);
}

/* Each entry stays as well aligned as it was. `entries` are by offset. */
static bool put_bundle(struct wl_bytes bundle, size_t table_end, const struct entry *entries,
		       size_t count, const struct wl_text *contents, struct wl_text *result)
{
	size_t start = result->size;
	size_t old_end = table_end;
	wl_put_bytes(result, bundle.data, table_end);
	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		uint64_t old = entry->order.address;
		if (entry->old.size && old < old_end)
			return false;
		if (!entry->old.size && (old < old_end || old > bundle.size))
			continue;
		uint64_t alignment = UINT64_C(1) << __builtin_ctzll(old | LARGEST_ALIGNMENT);
		uint64_t offset = MAX(old, roundup(result->size - start, alignment));
		put_zeros(result, offset - (result->size - start));
		if (contents->data)
			wl_put_bytes(result, contents->data + entry->start, entry->size);
		if (result->failed)
			return true;
		wl_store_le((uint8_t *)result->data + start + entry->header, offset, 8);
		wl_store_le((uint8_t *)result->data + start + entry->header + 8, entry->size, 8);
		old_end = old + entry->old.size;
	}
	wl_put_bytes(result, bundle.data + old_end, bundle.size - old_end);
	return true;
}

static bool fix_bundle(struct rewriter *rewriter, struct wl_bytes bundle, unsigned depth,
		       struct wl_text *result)
{
	WL_LIST(struct entry) entries = { 0 };
	size_t cursor = WL_BUNDLE_HEADER_SIZE;
	bool is_sound = bundle.size >= WL_BUNDLE_HEADER_SIZE;
	for (uint64_t n = is_sound ? wl_le64(bundle.data + WL_BUNDLE_COUNT_AT) : 0; n && is_sound;
	     n--)
		is_sound =
			read_entry(bundle, &cursor, WL_APPEND(rewriter->repair->arena, &entries));

	struct wl_text contents = { 0 };
	bool done = true;
	for (size_t i = 0; is_sound && done && i < entries.count; i++) {
		struct entry *entry = &entries.items[i];
		entry->start = contents.size;
		done = fix_part(rewriter, entry->old, depth + 1, &contents);
		entry->size = contents.size - entry->start;
	}
	if (is_sound && done) {
		WL_SORT(&entries, compare_entries);
		is_sound =
			put_bundle(bundle, cursor, entries.items, entries.count, &contents, result);
	}
	wl_text_free_part(&contents, result);
	return is_sound ? done : wl_fail(rewriter->error, "damaged bundle: its entries overlap");
}

static bool put_packed(enum wl_codec codec, const struct wl_text *plain, struct wl_text *result,
		       struct wl_error *error)
{
	struct {
		ZSTD_FUNCTIONS(WL_IMPORT_FIELD)
	} zstd;
	if (codec == WL_ZSTD && !WL_IMPORT("libzstd.so.1", ZSTD_FUNCTIONS, &zstd, error))
		return false;
	size_t size = codec == WL_ZSTD ? zstd.ZSTD_compressBound(plain->size)
				       : compressBound(plain->size);
	char *room = wl_text_room(result, size);
	bool packed = false;
	if (room && codec == WL_ZSTD) {
		size = zstd.ZSTD_compress(room, size, plain->data, plain->size, ZSTD_LEVEL);
		packed = !zstd.ZSTD_isError(size);
	} else if (room) {
		packed = compress((Bytef *)room, &size, (const Bytef *)plain->data, plain->size) ==
			 Z_OK;
	}
	result->size += packed ? size : 0;
	return packed || wl_fail(error, "out of memory");
}

/* The header has the total size from version 2, then the plain size, then the start of its MD5. */
static bool put_compressed_bundle(struct wl_bytes header, enum wl_codec codec,
				  const struct wl_text *plain, struct wl_text *result,
				  struct wl_error *error)
{
	size_t start = result->size;
	size_t width = wl_le16(header.data + VERSION_AT) >= 3 ? 8 : 4;
	wl_put_bytes(result, header.data, header.size);
	if (width == 4 && plain->size > UINT32_MAX)
		return wl_fail(error,
			       "with the guards added, the bundle is too large for its header");
	if (!put_packed(codec, plain, result, error))
		return false;
	if (result->failed)
		return true;

	uint32_t digest[4];
	uint8_t *hash = (uint8_t *)result->data + start + header.size - HASH_SIZE;
	memcpy(hash, md5_buffer(plain->data, plain->size, digest), HASH_SIZE);
	wl_store_le(hash - width, plain->size, width);
	if (wl_le16(header.data + VERSION_AT) >= 2)
		wl_store_le(hash - 2 * width, result->size - start, width);
	return true;
}

static bool fix_compressed(struct rewriter *rewriter, struct wl_bytes data, unsigned depth,
			   struct wl_text *result)
{
	struct wl_compressed packed;
	if (!wl_read_compressed_bundle(data, &packed, rewriter->error))
		return false;
	if (packed.size > WL_MAX_UNPACKED_BYTES)
		return wl_fail(rewriter->error, "damaged compressed bundle");
	struct wl_bytes header = { data.data, (size_t)(packed.input.data - data.data) };
	struct wl_bytes rest = wl_after(data, header.size + packed.input.size);
	uint64_t guarded = rewriter->repair->guarded;
	struct wl_text plain = { 0 };
	uint8_t *old = malloc(packed.size + 1);
	bool done = old ? wl_unpack(&packed, old, rewriter->error) &&
				    fix_part(rewriter, (struct wl_bytes){ old, packed.size },
					     depth + 1, &plain)
			: wl_fail(rewriter->error, "out of memory");
	free(old);
	if (done && rewriter->repair->guarded == guarded)
		rest = data;
	else if (done)
		done = put_compressed_bundle(header, packed.codec, &plain, result, rewriter->error);
	wl_put_bytes(result, rest.data, rest.size);
	wl_text_free_part(&plain, result);
	return done;
}

static bool fix_part(struct rewriter *rewriter, struct wl_bytes data, unsigned depth,
		     struct wl_text *result)
{
	if (!data.data)
		return true;
	if (depth > WL_MAX_NESTING || !wl_is_fixable_binary(data)) {
		wl_put_bytes(result, data.data, data.size);
		return true;
	}
	if (is_format(&wl_bundle_format, data))
		return fix_bundle(rewriter, data, depth, result);
	if (is_format(&wl_compressed_bundle_format, data))
		return fix_compressed(rewriter, data, depth, result);
	if (rewriter->next_member == rewriter->members.count)
		return wl_fail(rewriter->error, WL_NOT_FIXABLE);
	return wl_fix_object(rewriter->repair, data,
			     rewriter->members.items[rewriter->next_member++], result,
			     rewriter->error);
}

/* What the loader finds, as names that each end in a NUL. It must not be left by a jump. */
struct census {
	struct wl_text members;
	struct wl_error *error;
	bool failed;
};

static bool note_member(void *context, struct wl_found *found)
{
	struct census *census = context;
	wl_put_bytes(&census->members, wl_found_member(found), strlen(wl_found_member(found)) + 1);
	wl_found_free(found);
	return true;
}

static void note_problem(void *context, const char *path, const char *member, const char *message)
{
	struct census *census = context;
	(void)path;
	if (!census->failed)
		wl_fail(census->error, "%s%s%s", member, *member ? ": " : "", message);
	census->failed = true;
}

bool wl_fix_binary(struct wl_repair *repair, struct wl_bytes file, struct wl_text *result,
		   struct wl_error *error)
{
	/* The loader goes first, with its limits and its words for what is damaged. */
	struct census census = { .error = error };
	struct wl_visitor visitor = { .found = note_member,
				      .problem = note_problem,
				      .context = &census };
	wl_scan_buffer(file, repair->path, &repair->options->load, &visitor);

	struct rewriter rewriter = { .repair = repair, .error = error };
	const struct wl_text *names = &census.members;
	for (size_t at = 0; !names->failed && at < names->size;
	     at += strlen(names->data + at) + 1) {
		const char *member = wl_arena_printf(repair->arena, "%s", names->data + at);
		*WL_APPEND(repair->arena, &rewriter.members) = member;
	}
	wl_text_free_part(&census.members, result);
	return !census.failed && fix_part(&rewriter, file, 0, result) &&
	       (rewriter.next_member == rewriter.members.count || wl_fail(error, WL_NOT_FIXABLE));
}
