/*
 * The files that a text may #include, found without a preprocessor: all that are named in quotes or
 * angle brackets on its preprocessor lines, on theirs, or in a -D.
 */
#ifndef WL_LOAD_TEXT_HEADERS_H
#define WL_LOAD_TEXT_HEADERS_H

#include "analyzer/load/text/includes.h"

struct wl_header {
	const char *path;
	struct wl_file file;
};

struct wl_headers {
	struct wl_arena arena;
	WL_LIST(struct wl_header) list;
};

/* Free `headers` even after a failure. It stops at WL_MAX_INCLUDES. */
bool wl_find_headers(const struct wl_source_text *text, struct wl_headers *headers,
		     struct wl_error *error);
void wl_headers_free(struct wl_headers *headers);

#endif
