/* LDS addresses against the kernel's size, and against the alignment that the processor needs. */
#ifndef WL_HAZARDS_SETUP_LDS_H
#define WL_HAZARDS_SETUP_LDS_H

#include "hazards/setup/context.h"

void wl_check_lds_addresses(struct wl_setup *setup);

#endif
