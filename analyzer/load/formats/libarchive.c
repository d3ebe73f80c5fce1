/* What libarchive reads for us: zip files and wheels, tar files, xz and bzip2. */
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>

#include "analyzer/load/import.h"
#include "analyzer/load/unpack.h"

#define ARCHIVE_FUNCTIONS(X)                                                                       \
	X(archive_read_new)                                                                        \
	X(archive_read_support_format_zip_seekable)                                                \
	X(archive_read_support_format_tar)                                                         \
	X(archive_read_support_format_raw)                                                         \
	X(archive_read_support_filter_xz)                                                          \
	X(archive_read_support_filter_bzip2)                                                       \
	X(archive_read_open_memory)                                                                \
	X(archive_read_next_header)                                                                \
	X(archive_read_data)                                                                       \
	X(archive_read_free)                                                                       \
	X(archive_error_string)                                                                    \
	X(archive_entry_pathname)                                                                  \
	X(archive_entry_hardlink)                                                                  \
	X(archive_entry_symlink)                                                                   \
	X(archive_entry_filetype)                                                                  \
	X(archive_entry_size_is_set)                                                               \
	X(archive_entry_size)

enum kind {
	ZIP,
	TAR,
	XZ,
	BZIP2
};

static const char *const kind_names[] = { "zip", "tar", "xz", "bzip2" };

struct reader {
	struct wl_stream stream;
	struct archive *archive;
	enum kind kind;
	/* Called for each entry, with `stream` at its contents. Returns whether to go on. */
	bool (*visit)(struct reader *reader, struct archive_entry *entry, size_t number);
	const struct wl_place *place;
	struct wl_members *members; /* of a zip or tar file */
	struct {
		ARCHIVE_FUNCTIONS(WL_IMPORT_FIELD)
	} lib;
};

static bool fail(const struct reader *reader, struct wl_error *error)
{
	const char *reason = reader->lib.archive_error_string(reader->archive);
	return wl_fail(error, "truncated or damaged %s file: %s", kind_names[reader->kind],
		       reason ? reason : "it cannot be unpacked");
}

static ssize_t read_member(struct wl_stream *stream, uint8_t *buffer, size_t capacity,
			   struct wl_error *error)
{
	const struct reader *reader = (const struct reader *)stream;
	ssize_t got = reader->lib.archive_read_data(reader->archive, buffer, capacity);
	if (got >= 0)
		return got;
	fail(reader, error);
	return -1;
}

/* Anything but ARCHIVE_OK from a filter means that libarchive would start a program for it. */
static bool enable(const struct reader *reader)
{
	struct archive *archive = reader->archive;
	if (reader->kind == ZIP)
		return reader->lib.archive_read_support_format_zip_seekable(archive) == ARCHIVE_OK;
	if (reader->kind == TAR)
		return reader->lib.archive_read_support_format_tar(archive) == ARCHIVE_OK;
	int status = reader->kind == XZ ? reader->lib.archive_read_support_filter_xz(archive)
					: reader->lib.archive_read_support_filter_bzip2(archive);
	return status == ARCHIVE_OK &&
	       reader->lib.archive_read_support_format_raw(archive) == ARCHIVE_OK;
}

static bool visit_entries(struct reader *reader, struct wl_bytes data)
{
	if (!enable(reader) || reader->lib.archive_read_open_memory(reader->archive, data.data,
								    data.size) < ARCHIVE_OK)
		return false;
	for (size_t number = 1;; number++) {
		struct archive_entry *entry = NULL;
		int status = reader->lib.archive_read_next_header(reader->archive, &entry);
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return status == ARCHIVE_EOF;
		reader->stream = (struct wl_stream){
			.read = read_member,
			.size = reader->lib.archive_entry_size_is_set(entry)
					? (uint64_t)reader->lib.archive_entry_size(entry)
					: WL_UNKNOWN_SIZE,
		};
		if (!reader->visit(reader, entry, number))
			return true;
	}
}

static bool read_archive(struct reader *reader, struct wl_bytes data, struct wl_error *error)
{
	if (!WL_IMPORT("libarchive.so.13", ARCHIVE_FUNCTIONS, &reader->lib, error))
		return false;
	reader->archive = reader->lib.archive_read_new();
	if (!reader->archive)
		return wl_fail(error, "out of memory");

	/* libarchive converts names to the locale's character set, and loses them in plain "C". */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t previous = uselocale(utf8);
	bool sound = visit_entries(reader, data) || fail(reader, error);
	reader->lib.archive_read_free(reader->archive);
	uselocale(previous);
	if (utf8)
		freelocale(utf8);
	return sound;
}

static bool offer_entry(struct reader *reader, struct archive_entry *entry, size_t number)
{
	const char *symbolic = reader->lib.archive_entry_symlink(entry);
	struct wl_member member = {
		.name = reader->lib.archive_entry_pathname(entry),
		.link = symbolic ? symbolic : reader->lib.archive_entry_hardlink(entry),
		.link_is_relative = symbolic,
		.contents = &reader->stream,
	};
	(void)number;
	if (!member.name || (!member.link && reader->lib.archive_entry_filetype(entry) != AE_IFREG))
		return true;
	return wl_offer_member(reader->members, &member);
}

static void list_kind(enum kind kind, struct wl_bytes data, struct wl_members *members)
{
	struct reader reader = { .kind = kind, .visit = offer_entry, .members = members };
	struct wl_error ignored; /* the scan reports it */
	read_archive(&reader, data, &ignored);
}

static void list_zip(struct wl_bytes data, struct wl_members *members)
{
	list_kind(ZIP, data, members);
}

static void list_tar(struct wl_bytes data, struct wl_members *members)
{
	list_kind(TAR, data, members);
}

static bool scan_entry(struct reader *reader, struct archive_entry *entry, size_t number)
{
	if (reader->lib.archive_entry_filetype(entry) != AE_IFREG)
		return true;
	const char *name = reader->lib.archive_entry_pathname(entry);
	char numbered[32];
	snprintf(numbered, sizeof(numbered), "member %zu", number);
	struct wl_place member =
		reader->members
			? wl_place_of_member(reader->place, name ? name : numbered, reader->members)
			: wl_place_inside(reader->place, NULL);
	wl_scan_stream(&member, &reader->stream);
	return !wl_scan_done(reader->place);
}

static size_t scan_kind(enum kind kind, const struct wl_place *place, struct wl_bytes data)
{
	struct reader reader = { .kind = kind, .visit = scan_entry, .place = place };
	struct wl_error error;
	if (kind == ZIP || kind == TAR) {
		reader.members =
			wl_members_new(place->store, data, kind == ZIP ? list_zip : list_tar);
		if (!reader.members)
			return wl_report_problem(place, "out of memory");
	}
	bool sound = read_archive(&reader, data, &error);
	wl_members_release(reader.members);
	return sound ? data.size : wl_report_problem(place, "%s", error.message);
}

static size_t scan_zip(const struct wl_place *place, struct wl_bytes data)
{
	return scan_kind(ZIP, place, data);
}

static size_t scan_tar(const struct wl_place *place, struct wl_bytes data)
{
	return scan_kind(TAR, place, data);
}

static size_t scan_xz(const struct wl_place *place, struct wl_bytes data)
{
	return scan_kind(XZ, place, data);
}

static size_t scan_bzip2(const struct wl_place *place, struct wl_bytes data)
{
	return scan_kind(BZIP2, place, data);
}

static bool is_tar(struct wl_bytes data)
{
	const size_t magic_at = 257;
	const size_t header_size = 512;
	return data.size >= header_size && wl_starts_with(wl_after(data, magic_at), "ustar") &&
	       memchr(data.data, '\0', header_size);
}

/* The magic of the first block follows the level. */
static bool is_bzip2(struct wl_bytes data)
{
	return data.size > 4 && wl_starts_with(wl_after(data, 4), "1AY&SY");
}

const struct wl_format wl_zip_format = {
	.magic = WL_MAGIC("PK\3\4"),
	.scan = scan_zip,
};

const struct wl_format wl_tar_format = {
	.recognise = is_tar,
	.scan = scan_tar,
};

const struct wl_format wl_xz_format = {
	.magic = WL_MAGIC("\3757zXZ\0"),
	.scan = scan_xz,
};

const struct wl_format wl_bzip2_format = {
	.magic = WL_MAGIC("BZh"),
	.recognise = is_bzip2,
	.scan = scan_bzip2,
};
