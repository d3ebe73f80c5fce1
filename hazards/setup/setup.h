/* The group `setup`: code against its descriptor, values that were never set, and calls. */
#ifndef WL_HAZARDS_SETUP_SETUP_H
#define WL_HAZARDS_SETUP_SETUP_H

#include "hazards/analysis.h"

void wl_check_setup(struct wl_analysis *analysis);

#endif
