/* What to change in the source, for authors who did not write the instructions. */
#ifndef WL_HAZARDS_RULES_CURES_H
#define WL_HAZARDS_RULES_CURES_H

#include "hazards/analysis.h"

/*
 * Where a load overwrites the address of the next one, a wait would make the wrong result certain.
 * This takes the guard off those findings, and says what is wrong instead.
 */
void wl_find_clobbered_addresses(struct wl_analysis *analysis);

/* For a finding that has its source lines. Null for code that no compiler is known to have made. */
const char *wl_source_cure(const struct wl_code *code, const struct wl_hazard *hazard,
			   const struct wl_finding *finding);

#endif
