/* The order of the signals and waits of the workgroup's and the cluster's barrier. */
#ifndef WL_HAZARDS_BARRIERS_SPLIT_H
#define WL_HAZARDS_BARRIERS_SPLIT_H

#include "hazards/barriers/routes.h"

/* False if each signal has its wait in the same block, as in compiled code. */
bool wl_may_not_alternate(const struct wl_analysis *analysis, const struct wl_wave_routes *routes);

/* True if it reported something. */
bool wl_check_alternation(struct wl_analysis *analysis, const struct wl_wave_routes *routes);

#endif
