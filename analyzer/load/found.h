/* The loader's side of a wl_found. */
#ifndef WL_LOAD_FOUND_H
#define WL_LOAD_FOUND_H

#include "analyzer/load/text/listing.h"
#include "analyzer/load/walk.h"

struct wl_found {
	struct wl_store *store;
	struct wl_bytes image;	    /* empty for assembly */
	struct wl_source_text text; /* without a name for a binary */
	struct wl_target target;    /* the user's; without a processor if there is none */
	const char *path, *member, *assembler;
	char strings[];
};

/* Null without memory. */
struct wl_found *wl_found_new(const struct wl_place *place, struct wl_bytes image);
struct wl_found *wl_found_new_text(const struct wl_place *place, const struct wl_source_text *text);

#endif
