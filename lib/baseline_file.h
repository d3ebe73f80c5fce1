/* A baseline as a file. docs/baselines-and-waivers.md describes both versions of the format. */
#ifndef WL_LIB_BASELINE_FILE_H
#define WL_LIB_BASELINE_FILE_H

#include <stdio.h>

#include "lib/baseline.h"

enum {
	WL_BASELINE_VERSION = 2
};

bool wl_baseline_read(struct wl_baseline *baseline, FILE *file, struct wl_error *error);
/* The error names the file. */
bool wl_load_baseline(struct wl_baseline *baseline, const char *path, struct wl_error *error);
/*
 * Sorted, and an entry to a line, so that version control shows small differences. It must not
 * have been read from version 1.
 */
void wl_baseline_write(struct wl_baseline *baseline, struct wl_text *text);

#endif
