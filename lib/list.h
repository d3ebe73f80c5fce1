/* `list`: code objects, and what each kernel asks of the hardware. */
#ifndef WL_LIB_LIST_H
#define WL_LIB_LIST_H

#include "analyzer/load/object.h"
#include "include/wavelint.h"

/* Is given each object in turn. Returns the file that it went to, or null. */
struct wl_extractor {
	const char *(*extract)(void *context, const struct wl_object *object);
	void *context;
};

/* As wl_lint_check(), in "text" or "json". `extractor` may be null. */
struct wl_lint_report *wl_list(const struct wl_lint_input *inputs, size_t count,
			       const struct wl_lint_options *options,
			       const struct wl_extractor *extractor, wl_lint_sink *sink,
			       void *context);

#endif
