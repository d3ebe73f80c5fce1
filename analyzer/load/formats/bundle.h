/* What other containers share with offload bundles. */
#ifndef WL_LOAD_FORMATS_BUNDLE_H
#define WL_LOAD_FORMATS_BUNDLE_H

#include "analyzer/load/walk.h"

/* One entry of a bundle, whose `id` names its target. Entries for other devices are skipped. */
void wl_walk_bundle_entry(const struct wl_place *place, struct wl_bytes id, struct wl_bytes data);

#endif
