/* Reads of registers, lanes and scratch memory that a kernel has not set. */
#ifndef WL_HAZARDS_SETUP_UNSET_H
#define WL_HAZARDS_SETUP_UNSET_H

#include "hazards/setup/context.h"

/* Adds them as origins, going by the paths without back edges. */
void wl_find_unset_reads(struct wl_setup *setup);

/* Whether an origin still holds once all paths are taken into account. It reaches `sink`. */
bool wl_confirm_origin(struct wl_setup *setup, const struct wl_origin *origin, uint32_t sink);

/* The lane that v_readlane or v_writelane names; WL_NONE if it is no constant. */
uint32_t wl_lane_of(const struct wl_inst *inst);

#endif
