/* The least time that the units need for a route. */
#ifndef WL_SCHED_MODEL_THROUGHPUT_H
#define WL_SCHED_MODEL_THROUGHPUT_H

#include "sched/model/route.h"
#include "sched/model/step.h"

/* What one wave asks of the units along a route, without the loops on it. */
struct wl_unit_load {
	uint64_t cycles;
	enum wl_unit busiest;
	uint64_t held; /* cycles of that unit */
	bool uses_matrix;
};

/*
 * In a steady state no unit is more than fully busy. A few laps can fall short of that while a
 * queue fills. What is missing goes to the instructions that use the unit.
 */
struct wl_unit_load wl_enforce_throughput(struct wl_step *steps, struct wl_route route,
					  unsigned waves);

#endif
