/* Clang's offload bundle: a magic, a count, and an offset, size and id for each entry. */
#include "analyzer/load/formats/bundle.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/load/limits.h"

enum {
	ENTRY_SIZE = 24, /* without the id */
	LONGEST_ID = 1024,
};

bool wl_next_bundle_entry(struct wl_bytes bundle, size_t *cursor, struct wl_bundle_entry *entry)
{
	struct wl_bytes fields;
	if (!wl_slice(bundle, *cursor, ENTRY_SIZE, &fields) ||
	    !wl_slice(bundle, *cursor + ENTRY_SIZE, wl_le64(fields.data + 16), &entry->id) ||
	    entry->id.size == 0 || entry->id.size > LONGEST_ID)
		return false;
	entry->offset = wl_le64(fields.data);
	entry->size = wl_le64(fields.data + 8);
	*cursor += ENTRY_SIZE + entry->id.size;
	return true;
}

void wl_scan_bundle_entry(const struct wl_place *place, struct wl_bytes id, struct wl_bytes data)
{
	/* The id only says whether an entry must be readable; its header gives the target. */
	struct wl_place entry = *place;
	entry.required =
		!wl_starts_with(id, "host-") &&
		(wl_find_text(id, "amd") || wl_find_text(id, "gfx") || wl_find_text(id, "spirv"));
	entry.files.on_disk = false;
	if (data.size == 0)
		return;

	const struct wl_format *format = wl_identify(place, data);
	if (entry.required && (!format || format->refusal))
		wl_report_problem(place, "%.*s: %s", (int)MIN(id.size, LONGEST_ID),
				  (const char *)id.data,
				  format ? format->refusal : "the entry is not a code object");
	else
		wl_scan_bytes(&entry, data);
}

static bool is_plausible(struct wl_bytes data)
{
	size_t cursor = WL_BUNDLE_HEADER_SIZE;
	struct wl_bundle_entry first;
	return wl_next_bundle_entry(data, &cursor, &first) &&
	       wl_le64(data.data + WL_BUNDLE_COUNT_AT) - 1 < UINT16_MAX && first.offset >= cursor &&
	       wl_find_text(first.id, "-");
}

static uint64_t accounted(struct wl_bytes start)
{
	size_t cursor = WL_BUNDLE_HEADER_SIZE;
	uint64_t end = 0;
	struct wl_bundle_entry entry;
	for (uint64_t i = wl_le64(start.data + WL_BUNDLE_COUNT_AT);
	     i && wl_next_bundle_entry(start, &cursor, &entry); i--)
		end = MAX(end, entry.offset + entry.size);
	return end;
}

static bool is_spirv(const struct wl_bundle_entry *entry)
{
	return wl_find_text(entry->id, "spirv");
}

static bool has_machine_code(struct wl_bytes bundle, size_t table_end)
{
	struct wl_bundle_entry entry;
	struct wl_bytes contents;
	for (size_t cursor = WL_BUNDLE_HEADER_SIZE;
	     cursor < table_end && wl_next_bundle_entry(bundle, &cursor, &entry);)
		if (wl_slice(bundle, entry.offset, entry.size, &contents) &&
		    wl_code_object_format.is_plausible(contents))
			return true;
	return false;
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	if (data.size < WL_BUNDLE_HEADER_SIZE)
		return wl_report_problem(place, "truncated bundle: its header is cut off");
	uint64_t count = wl_le64(data.data + WL_BUNDLE_COUNT_AT);
	size_t table_end = WL_BUNDLE_HEADER_SIZE;
	struct wl_bundle_entry entry;
	for (uint64_t i = 0; i < count; i++)
		if (i == WL_MAX_OBJECTS_PER_FILE || !wl_next_bundle_entry(data, &table_end, &entry))
			return wl_report_problem(place,
						 "damaged bundle: its table does not hold the "
						 "%" PRIu64 " entries that it claims",
						 count);

	/* A bundle has no size field: it ends with its furthest entry. */
	struct wl_place inside = wl_place_inside(place, NULL);
	bool beside_machine_code = has_machine_code(data, table_end);
	size_t end = table_end;
	uint64_t used = table_end;
	for (size_t cursor = WL_BUNDLE_HEADER_SIZE; cursor < table_end && !wl_scan_done(place);) {
		struct wl_bytes contents;
		wl_next_bundle_entry(data, &cursor, &entry);
		if (entry.size == 0)
			continue;
		if (!wl_slice(data, entry.offset, entry.size, &contents)) {
			wl_report_problem(place, "truncated bundle: %.*s lies beyond its end",
					  (int)entry.id.size, (const char *)entry.id.data);
			continue;
		}
		end = MAX(end, entry.offset + entry.size);
		used += entry.size;
		if (entry.offset < table_end || used > data.size)
			return wl_report_problem(place, "damaged bundle: its entries overlap");
		if (is_spirv(&entry) && beside_machine_code)
			wl_report_passed_over(place,
					      "its SPIR-V entry has no machine code to check");
		else
			wl_scan_bundle_entry(&inside, entry.id, contents);
	}
	return end;
}

const struct wl_format wl_bundle_format = {
	.magic = WL_MAGIC("__CLANG_OFFLOAD_BUNDLE__"),
	.scan = scan,
	.accounted = accounted,
	.noun = "bundle",
	.is_plausible = is_plausible,
};
