/* The registers and scratch memory that a kernel uses, against what its descriptor asks for. */
#ifndef WL_HAZARDS_SETUP_ALLOCATION_H
#define WL_HAZARDS_SETUP_ALLOCATION_H

#include "hazards/setup/callees.h"
#include "hazards/setup/context.h"

void wl_check_allocation(struct wl_setup *setup, const struct wl_needs *const *callees);

#endif
