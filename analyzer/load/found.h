/* The loader's side of a wl_found. */
#ifndef WL_LOAD_FOUND_H
#define WL_LOAD_FOUND_H

#include "analyzer/load/walk.h"

struct wl_found {
	struct wl_store *store;
	struct wl_bytes bytes;
	struct wl_target target; /* the user's; without a processor if there is none */
	const char *member;
	char path[];
};

/* Null without memory. */
struct wl_found *wl_found_new(const struct wl_place *place, struct wl_bytes bytes);

#endif
