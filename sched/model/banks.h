/* LDS bank conflicts, where the code shows each lane's address. */
#ifndef WL_SCHED_MODEL_BANKS_H
#define WL_SCHED_MODEL_BANKS_H

#include "sched/model/step.h"

/* Sets the bank_ways of the accesses that conflict, and makes them keep the LDS for longer. */
void wl_price_bank_conflicts(struct wl_arena *arena, const struct wl_timing *timing,
			     struct wl_step *steps);

#endif
