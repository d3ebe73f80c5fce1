/* What other containers, and code that rewrites bundles, need of them. */
#ifndef WL_LOAD_FORMATS_BUNDLE_H
#define WL_LOAD_FORMATS_BUNDLE_H

#include "analyzer/load/scan.h"

enum {
	WL_BUNDLE_COUNT_AT = 24,
	WL_BUNDLE_HEADER_SIZE = 32,
};

struct wl_bundle_entry {
	uint64_t offset, size;
	struct wl_bytes id;
};

/* Reads a row of the table. `cursor` starts at WL_BUNDLE_HEADER_SIZE. False if it is damaged. */
bool wl_next_bundle_entry(struct wl_bytes bundle, size_t *cursor, struct wl_bundle_entry *entry);

/* One entry of a bundle, whose `id` names its target. Entries for other devices are skipped. */
void wl_scan_bundle_entry(const struct wl_place *place, struct wl_bytes id, struct wl_bytes data);

#endif
