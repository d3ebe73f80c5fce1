/* Runs every engine over one function's code, again where a finding depends on its paths. */
#ifndef WL_HAZARDS_ENGINES_H
#define WL_HAZARDS_ENGINES_H

#include "hazards/analysis.h"

void wl_run_engines(struct wl_analysis *analysis);

#endif
