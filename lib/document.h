/*
 * Reads the files that users keep: baselines and configuration. Both are a format version and one
 * list of flat entries, in YAML or in JSON, which is a subset of it:
 *
 *	version: 1
 *	waivers:
 *	  - rule: mfma-valu-read
 *
 * libyaml reads them as a stream, in UTF-8 or UTF-16, with or without a byte-order mark.
 */
#ifndef WL_LIB_DOCUMENT_H
#define WL_LIB_DOCUMENT_H

#include <stdint.h>
#include <stdio.h>

#include "analyzer/base/error.h"

enum {
	WL_MAX_ENTRY_FIELDS = 10
};

struct wl_entry {
	char *values[WL_MAX_ENTRY_FIELDS]; /* in the order of the format's fields; null if absent */
	uint32_t line;
};

struct wl_document_format {
	const char *name; /* "baseline" */
	unsigned version; /* the latest; each from 1 is read */
	const char *list;
	const char *fields[WL_MAX_ENTRY_FIELDS + 1]; /* then a null; any other is an error */
	bool (*take)(void *context, const struct wl_entry *entry, struct wl_error *error);
};

/* The file's version, or 0. An error starts with the line, as "line 3: ", where there is one. */
unsigned wl_read_document(FILE *file, const struct wl_document_format *format, void *context,
			  struct wl_error *error);

#endif
