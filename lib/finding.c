/* A parcel is the struct, then its locations, then each of its strings that is not null. */
#include "lib/finding.h"

enum {
	COPIED_STRINGS = 9
};

struct copied {
	const char **strings[COPIED_STRINGS];
};

static struct copied copied_strings(struct wl_finding *finding)
{
	return (struct copied){ {
		&finding->target,
		&finding->instruction,
		&finding->label,
		&finding->message,
		&finding->fix,
		&finding->help,
		&finding->cause_instruction,
		&finding->cause_label,
		&finding->between,
	} };
}

void wl_pack_finding(struct wl_text *text, const struct wl_finding *finding)
{
	struct wl_finding copy = *finding;
	wl_put_bytes(text, &copy, sizeof(copy));
	wl_put_block(text, copy.source, copy.source_count * sizeof(*copy.source));
	struct copied copied = copied_strings(&copy);
	for (size_t i = 0; i < COPIED_STRINGS; i++)
		if (*copied.strings[i])
			wl_put_bytes(text, *copied.strings[i], strlen(*copied.strings[i]) + 1);
}

struct wl_finding wl_unpack_finding(const void *parcel)
{
	const struct wl_finding *packed = parcel;
	struct wl_finding finding = *packed;
	finding.source = (const void *)(packed + 1);
	const char *next = (const char *)(finding.source + finding.source_count);
	struct copied copied = copied_strings(&finding);
	for (size_t i = 0; i < COPIED_STRINGS; i++) {
		if (*copied.strings[i]) {
			*copied.strings[i] = next;
			next += strlen(next) + 1;
		}
	}
	return finding;
}
