/* The header of a compressed offload bundle. */
#ifndef WL_LOAD_FORMATS_COMPRESSED_BUNDLE_H
#define WL_LOAD_FORMATS_COMPRESSED_BUNDLE_H

#include "analyzer/load/codec.h"

/* `data` starts with the magic. */
bool wl_read_compressed_bundle(struct wl_bytes data, struct wl_compressed *packed,
			       struct wl_error *error);

#endif
