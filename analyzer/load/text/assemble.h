/* Turns assembly text into a code object. */
#ifndef WL_LOAD_TEXT_ASSEMBLE_H
#define WL_LOAD_TEXT_ASSEMBLE_H

#include "analyzer/load/open.h"
#include "analyzer/load/text/listing.h"

/* The object owns its wl_assembly. */
struct wl_object *wl_assemble(const struct wl_source_text *text, const char *path,
			      const char *member, const struct wl_load_options *options,
			      struct wl_error *error);

#endif
