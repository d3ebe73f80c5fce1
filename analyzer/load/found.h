/* A code object that was found but is not yet parsed. It keeps its own bytes alive. */
#ifndef WL_LOAD_FOUND_H
#define WL_LOAD_FOUND_H

#include "analyzer/load/open.h"
#include "analyzer/load/options.h"

struct wl_found;
struct wl_source_text;
struct wl_store;

const char *wl_found_path(const struct wl_found *found);
const char *wl_found_member(const struct wl_found *found);
/* Its size if it was read or unpacked into memory; 0 if it lies in a mapped file. */
size_t wl_found_memory(const struct wl_found *found);
/* See wl_read_own_target(). False for assembly. */
bool wl_found_target(const struct wl_found *found, struct wl_target *target);
/* On any thread. `found` must outlive the object. */
struct wl_object *wl_found_open(struct wl_found *found, struct wl_error *error);
/* Takes null too. */
void wl_found_free(struct wl_found *found);

/* For the scan: what a wl_found is made of. */
struct wl_found_parts {
	const char *path, *member;
	struct wl_store *store;
	struct wl_bytes image;		   /* of a binary */
	const struct wl_source_text *text; /* or of assembly */
	struct wl_given_launch launch_file;
	struct wl_tiling tiling;
};

/* Null without memory. */
struct wl_found *wl_found_new(const struct wl_found_parts *parts,
			      const struct wl_load_options *options);

#endif
