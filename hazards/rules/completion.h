/* Whether a VALU's result is there by the time it is read, with no help from the interlock. */
#ifndef WL_HAZARDS_RULES_COMPLETION_H
#define WL_HAZARDS_RULES_COMPLETION_H

#include "hazards/spacing/spacing.h"

/* For a gfx11 row's `follow` and `need`. */
int wl_follow_completion(const struct wl_pair *pair);
void wl_excuse_if_complete(struct wl_pair *pair);

#endif
