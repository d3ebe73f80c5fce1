/*
 * Static archives: GNU, BSD and Windows, whole or thin. Neither libelf nor libarchive reads thin
 * ones, and members are wanted in place, not as copies.
 */
#include <ar.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/walk.h"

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

static void walk_member(const struct wl_place *archive, const char *name, struct wl_bytes contents,
			bool thin)
{
	struct wl_place member = wl_place_inside(archive, name);
	member.required = false;
	member.name = name;
	if (!thin) {
		wl_walk_bytes(&member, contents);
		return;
	}

	char *path = wl_path_beside(archive->name, name);
	member.name = path;
	if (path)
		wl_walk_file(&member);
	else
		wl_report_problem(&member, "out of memory");
	free(path);
}

static size_t walk(const struct wl_place *place, struct wl_bytes data)
{
	bool thin = wl_starts_with(data, THIN_MAGIC);
	if (thin && !place->status)
		return wl_report_problem(place, "the members of a thin archive are other files; "
						"name the archive where it lies on disk");

	struct wl_bytes long_names = { 0 };
	for (size_t at = SARMAG; at < data.size && !wl_walk_done(place);) {
		struct wl_bytes contents;
		uint64_t size = 0;
		if (!wl_slice(data, at, sizeof(struct ar_hdr), &contents))
			return wl_report_problem(place, "truncated archive: a header is cut off");
		const struct ar_hdr *header = (const struct ar_hdr *)contents.data;
		if (memcmp(header->ar_fmag, ARFMAG, sizeof(header->ar_fmag)) != 0 ||
		    !read_decimal(header->ar_size, sizeof(header->ar_size), &size))
			return wl_report_problem(place, "damaged archive: no header at byte %zu",
						 at);

		/* The symbol index and the long names, which even a thin archive holds itself. */
		const char *field = header->ar_name;
		bool is_table = field[0] == '/' && (field[1] < '0' || field[1] > '9');
		at += sizeof(*header);
		if (!wl_slice(data, at, thin && !is_table ? 0 : size, &contents))
			return wl_report_problem(place, "truncated archive: a member is cut off");
		at += roundup(contents.size, 2);

		if (!is_table) {
			char name[PATH_MAX];
			read_name(header, long_names, &contents, name);
			walk_member(place, name, contents, thin);
		} else if (field[1] == '/') {
			long_names = contents;
		}
	}
	return data.size;
}

const struct wl_format wl_ar_format = {
	.magic = WL_MAGIC(ARMAG),
	.walk = walk,
};

const struct wl_format wl_thin_ar_format = {
	.magic = WL_MAGIC(THIN_MAGIC),
	.walk = walk,
};
