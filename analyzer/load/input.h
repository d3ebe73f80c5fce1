/* Finds the code objects in whatever the user points at. */
#ifndef WL_LOAD_INPUT_H
#define WL_LOAD_INPUT_H

#include "analyzer/load/options.h"
#include "analyzer/load/visitor.h"

/*
 * A file, a directory, or "-" for standard input. A path that yields nothing is a problem; within
 * a directory or archive, files without GPU code are passed over.
 */
void wl_scan_path(const char *path, const struct wl_load_options *options,
		  const struct wl_visitor *visitor);
/* `data` must outlive what is found in it. Assembly finds its includes beside `name`. */
void wl_scan_buffer(struct wl_bytes data, const char *name, const struct wl_load_options *options,
		    const struct wl_visitor *visitor);

#endif
