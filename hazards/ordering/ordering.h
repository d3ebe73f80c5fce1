/* The order of global memory between workgroups: flags, arrival counters and their data. */
#ifndef WL_HAZARDS_ORDERING_ORDERING_H
#define WL_HAZARDS_ORDERING_ORDERING_H

#include "hazards/analysis.h"

void wl_check_ordering(struct wl_analysis *analysis);

#endif
