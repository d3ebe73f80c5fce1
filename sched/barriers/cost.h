/* Estimates what a sched_barrier costs. */
#ifndef WL_SCHED_BARRIERS_COST_H
#define WL_SCHED_BARRIERS_COST_H

#include "sched/barriers/mask.h"

/* Fills in the cost of each sched_barrier. `barriers` are all those of the block. */
void wl_price_barriers(const struct wl_schedule *schedule, const struct wl_block *block,
		       struct wl_barrier *barriers, size_t count);

#endif
