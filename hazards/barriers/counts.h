/* Waves that pass different numbers of barriers, and split barriers that do not alternate. */
#ifndef WL_HAZARDS_BARRIERS_COUNTS_H
#define WL_HAZARDS_BARRIERS_COUNTS_H

#include "hazards/analysis.h"

void wl_check_barrier_counts(struct wl_analysis *analysis);

#endif
