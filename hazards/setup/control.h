/* Stores under an empty EXEC, and compares whose SCC is lost before it is tested. */
#ifndef WL_HAZARDS_SETUP_CONTROL_H
#define WL_HAZARDS_SETUP_CONTROL_H

#include "hazards/setup/context.h"

void wl_check_control(struct wl_setup *setup);

#endif
