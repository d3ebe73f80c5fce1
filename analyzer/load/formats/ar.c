/*
 * Static archives: GNU, BSD and Windows, whole or thin. Neither libelf nor libarchive reads thin
 * ones, and members are wanted in place, not as copies.
 */
#include <ar.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/scan.h"

#define THIN_MAGIC "!<thin>\n"

static bool read_decimal(const char *field, size_t width, uint64_t *value)
{
	char digits[sizeof(struct ar_hdr)];
	char *end = NULL;
	snprintf(digits, sizeof(digits), "%.*s", (int)width, field);
	*value = strtoull(digits, &end, 10);
	return digits[0] >= '0' && digits[0] <= '9' && (*end == ' ' || *end == '\0');
}

/* A BSD long name is taken off the front of `contents`. */
static void read_name(const struct ar_hdr *header, struct wl_bytes long_names,
		      struct wl_bytes *contents, char name[PATH_MAX])
{
	const char *field = header->ar_name;
	const size_t width = sizeof(header->ar_name);
	struct wl_bytes text = { (const uint8_t *)field, width };
	uint64_t number = 0;

	if (field[0] == '/' && read_decimal(field + 1, width - 1, &number) &&
	    number < long_names.size)
		text = wl_after(long_names, number);
	else if (wl_starts_with(text, "#1/") && read_decimal(field + 3, width - 3, &number) &&
		 wl_slice(*contents, 0, number, &text))
		*contents = wl_after(*contents, number);

	size_t length = 0;
	while (length < MIN(text.size, PATH_MAX - 1) && text.data[length] &&
	       text.data[length] != '\n')
		length++;
	while (length && (text.data[length - 1] == ' ' || text.data[length - 1] == '/'))
		length--;
	*(char *)mempcpy(name, text.data, length) = '\0';
}

struct cursor {
	struct wl_bytes archive, long_names;
	size_t at;
	struct wl_error damage; /* empty unless it stopped for that */
	char name[PATH_MAX];
	struct wl_bytes contents; /* empty in a thin archive */
};

static bool next_member(struct cursor *cursor)
{
	struct wl_bytes data = cursor->archive;
	struct wl_bytes *contents = &cursor->contents;
	bool thin = wl_starts_with(data, THIN_MAGIC);
	while (cursor->at < data.size) {
		uint64_t size = 0;
		if (!wl_slice(data, cursor->at, sizeof(struct ar_hdr), contents))
			return wl_fail(&cursor->damage, "truncated archive: a header is cut off");
		const struct ar_hdr *header = (const struct ar_hdr *)contents->data;
		if (memcmp(header->ar_fmag, ARFMAG, sizeof(header->ar_fmag)) != 0 ||
		    !read_decimal(header->ar_size, sizeof(header->ar_size), &size))
			return wl_fail(&cursor->damage, "damaged archive: no header at byte %zu",
				       cursor->at);

		/* The symbol index and the long names, which even a thin archive holds itself. */
		const char *field = header->ar_name;
		bool is_table = field[0] == '/' && (field[1] < '0' || field[1] > '9');
		cursor->at += sizeof(*header);
		if (!wl_slice(data, cursor->at, thin && !is_table ? 0 : size, contents))
			return wl_fail(&cursor->damage, "truncated archive: a member is cut off");
		cursor->at += roundup(contents->size, 2);

		if (!is_table) {
			read_name(header, cursor->long_names, contents, cursor->name);
			return true;
		}
		if (field[1] == '/')
			cursor->long_names = *contents;
	}
	return false;
}

struct member_stream {
	struct wl_stream stream;
	struct wl_bytes rest;
};

static ssize_t read_member(struct wl_stream *stream, uint8_t *buffer, size_t capacity,
			   struct wl_error *error)
{
	struct wl_bytes *rest = &((struct member_stream *)stream)->rest;
	size_t size = MIN(capacity, rest->size);
	(void)error;
	memcpy(buffer, rest->data, size);
	*rest = wl_after(*rest, size);
	return (ssize_t)size;
}

static void list_members(struct wl_bytes data, struct wl_members *members)
{
	struct cursor cursor = { .archive = data, .at = SARMAG };
	while (next_member(&cursor)) {
		struct member_stream contents = {
			.stream = { .read = read_member, .size = cursor.contents.size },
			.rest = cursor.contents,
		};
		struct wl_member member = { .name = cursor.name, .contents = &contents.stream };
		if (!wl_offer_member(members, &member))
			return;
	}
}

static void scan_thin_member(const struct wl_place *archive, const char *name)
{
	struct wl_place member = wl_place_of_member(archive, name, NULL);
	char *path = wl_path_beside(archive->name, name);
	member.name = path;
	if (path)
		wl_scan_file(&member);
	else
		wl_report_problem(&member, "out of memory");
	free(path);
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	bool thin = wl_starts_with(data, THIN_MAGIC);
	if (thin && !place->status)
		return wl_report_problem(place, "the members of a thin archive are other files; "
						"name the archive where it lies on disk");
	struct wl_members *members = wl_members_new(place->store, data, list_members);
	if (!members)
		return wl_report_problem(place, "out of memory");

	struct cursor cursor = { .archive = data, .at = SARMAG };
	while (!wl_scan_done(place) && next_member(&cursor)) {
		if (thin) {
			scan_thin_member(place, cursor.name);
		} else {
			struct wl_place member = wl_place_of_member(place, cursor.name, members);
			wl_scan_bytes(&member, cursor.contents);
		}
	}
	wl_members_release(members);
	return cursor.damage.message[0] ? wl_report_problem(place, "%s", cursor.damage.message)
					: data.size;
}

const struct wl_format wl_ar_format = {
	.magic = WL_MAGIC(ARMAG),
	.scan = scan,
};

const struct wl_format wl_thin_ar_format = {
	.magic = WL_MAGIC(THIN_MAGIC),
	.scan = scan,
};
