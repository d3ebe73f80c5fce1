/* Follows the origins of a function, and reports those that reach an address, a store or a branch.
 */
#ifndef WL_HAZARDS_SETUP_TAINT_H
#define WL_HAZARDS_SETUP_TAINT_H

#include "hazards/setup/context.h"

void wl_follow_origins(struct wl_setup *setup);

#endif
