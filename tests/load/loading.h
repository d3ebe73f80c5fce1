/* Loads the one code object of an input, or keeps the reason why it could not. */
#ifndef WL_TESTS_LOAD_LOADING_H
#define WL_TESTS_LOAD_LOADING_H

#include "analyzer/load/input.h"

struct loaded {
	struct wl_found *found;
	struct wl_object *object; /* null if there was a problem */
	struct wl_error error;
};

/* Fails the test if there is a problem. */
struct loaded load_path(const char *path);
/* `target` may be null. The bytes must outlive the result. */
struct loaded try_load(struct wl_bytes bytes, const char *name, const char *target);
void unload(struct loaded *loaded);

const struct wl_function *function_named(const struct wl_object *object, const char *name);

#endif
