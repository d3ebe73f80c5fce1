/* Puts hazards and gaps into words. */
#ifndef WL_HAZARDS_DESCRIBE_H
#define WL_HAZARDS_DESCRIBE_H

#include "hazards/analysis.h"
#include "hazards/finding.h"

/* Fills in all but the words. */
void wl_outline(const struct wl_code *code, const struct wl_hazard *hazard,
		struct wl_full_finding *full);
/* Adds the words, once `full->fingerprint` is set. They last as long as `arena` and the object. */
void wl_describe(struct wl_arena *arena, const struct wl_code *code, const struct wl_hazard *hazard,
		 struct wl_full_finding *full);

/* One line for each reason among the function's gaps. */
const char *const *wl_describe_gaps(struct wl_arena *arena, const struct wl_code *code,
				    size_t *count);

#endif
