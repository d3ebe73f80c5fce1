/* The configuration file, which holds waivers by rule, kernel and target. */
#ifndef WL_LIB_CONFIGURATION_H
#define WL_LIB_CONFIGURATION_H

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "analyzer/base/error.h"

struct wl_waiver {
	char *rule;	       /* or a group */
	char *kernel, *target; /* globs, or null for all */
	uint32_t line;
	atomic_bool used;
};

/* All zeros is an empty one. */
struct wl_configuration {
	const char *path;
	struct wl_waiver *waivers;
	size_t waiver_count, waiver_capacity;
};

bool wl_configuration_read(struct wl_configuration *configuration, FILE *file,
			   struct wl_error *error);
/* From `path`; if that is null, from .wavelint.yaml if there is one. Dies if it is wrong. */
void wl_load_configuration(struct wl_configuration *configuration, const char *path);
void wl_configuration_free(struct wl_configuration *configuration);

#endif
