/* The engine for wait counters: a dataflow over the reservations of operations in flight. */
#ifndef WL_HAZARDS_WAITS_WAITS_H
#define WL_HAZARDS_WAITS_WAITS_H

#include "hazards/analysis.h"

void wl_check_waits(struct wl_analysis *analysis);

#endif
