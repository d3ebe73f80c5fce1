/* The configuration file, which holds waivers by rule, kernel and target. */
#ifndef WL_LIB_CONFIGURATION_H
#define WL_LIB_CONFIGURATION_H

#include <stdint.h>
#include <stdio.h>

#include "analyzer/base/error.h"

struct wl_waiver {
	char *rule;	       /* or a group */
	char *kernel, *target; /* globs, or null for all */
	uint32_t line;
};

/* All zeros is an empty one. */
struct wl_configuration {
	char *path;
	struct wl_waiver *waivers;
	size_t waiver_count, waiver_capacity;
};

bool wl_configuration_read(struct wl_configuration *configuration, FILE *file,
			   struct wl_error *error);
/* The error names the file. On failure `configuration` is left empty. */
bool wl_load_configuration(struct wl_configuration *configuration, const char *path,
			   struct wl_error *error);
void wl_configuration_free(struct wl_configuration *configuration);

#endif
