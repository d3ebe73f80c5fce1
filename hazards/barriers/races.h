/* Two waves that touch the same LDS bytes, one of them writing, with no barrier between. */
#ifndef WL_HAZARDS_BARRIERS_RACES_H
#define WL_HAZARDS_BARRIERS_RACES_H

#include "hazards/analysis.h"

void wl_check_races(struct wl_analysis *analysis);

#endif
