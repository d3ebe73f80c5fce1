/* list --extract: writes code objects to files of their own. */
#ifndef WL_CLI_EXTRACT_H
#define WL_CLI_EXTRACT_H

#include "analyzer/load/object.h"
#include "cli/options.h"

struct wl_extraction {
	const struct wl_arguments *arguments;
	const char *directory;
	size_t count;
	bool failed;
	struct wl_text path;
};

/* Makes the directory and its parents. On failure it complains. */
bool wl_extraction_start(struct wl_extraction *extraction, const struct wl_arguments *arguments,
			 const char *directory);
/*
 * For a wl_extractor, whose context is the extraction. Returns the file's path, valid until the
 * next call; or complains and returns null, as it then does for all later objects.
 */
const char *wl_extract(void *context, const struct wl_object *object);
void wl_extraction_free(struct wl_extraction *extraction);

#endif
