/* The wave size that a kernel's code is written for, against that of its descriptor. */
#ifndef WL_HAZARDS_SETUP_WAVE_SIZE_H
#define WL_HAZARDS_SETUP_WAVE_SIZE_H

#include "hazards/setup/context.h"

void wl_check_wave_size(struct wl_setup *setup);

#endif
