/* Findings that a team has accepted for now, so that only new ones fail a run. */
#ifndef WL_LIB_BASELINE_H
#define WL_LIB_BASELINE_H

#include <stdio.h>

#include "analyzer/base/error.h"
#include "analyzer/base/text.h"
#include "include/wavelint.h"

/* How often each finding may occur. It holds no path and no address. All zeros is an empty one. */
struct wl_baseline {
	void *entries; /* a tsearch() tree */
	uint64_t count;
	bool failed; /* memory ran out, so what it holds or has answered may be wrong */
};

void wl_baseline_add(struct wl_baseline *baseline, const struct wl_finding *finding);
/* Uses up one occurrence of the finding, if one is left. */
bool wl_baseline_take(struct wl_baseline *baseline, const struct wl_finding *finding);
void wl_baseline_free(struct wl_baseline *baseline);

bool wl_baseline_read(struct wl_baseline *baseline, FILE *file, struct wl_error *error);
/* The error names the file. */
bool wl_load_baseline(struct wl_baseline *baseline, const char *path, struct wl_error *error);
/* Sorted, and an entry to a line, so that version control shows small differences. */
void wl_baseline_write(const struct wl_baseline *baseline, struct wl_text *text);

#endif
