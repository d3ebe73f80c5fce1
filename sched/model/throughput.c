#include "sched/model/throughput.h"

/* For how long the step keeps other work out of `unit`. */
static uint32_t hold_on(const struct wl_step *step, enum wl_unit unit)
{
	uint32_t cycles = step->cost.unit == unit ? step->cost.busy : 0;
	if (unit == WL_UNIT_VALU)
		return cycles + step->cost.valu + step->valu_stall;
	/* Packed f32 does not run beneath another wave's MFMA either (tingqli/pyhip). */
	return unit == WL_UNIT_MATRIX && step->cost.port == WL_PORT_PACKED ? step->cost.busy
									   : cycles;
}

static struct wl_unit_load load_of(const struct wl_step *steps, struct wl_route route)
{
	uint64_t held[WL_UNIT_COUNT + 1] = { 0 };
	struct wl_unit_load load = { 0 };
	WL_FOR_ROUTE(inst, route) {
		const struct wl_step *step = &steps[inst];
		load.cycles += wl_step_cycles(step);
		held[WL_UNIT_MATRIX] += hold_on(step, WL_UNIT_MATRIX);
		held[WL_UNIT_VALU] += hold_on(step, WL_UNIT_VALU);
		held[step->cost.unit] += step->cost.unit > WL_UNIT_VALU ? step->cost.busy : 0;
		load.uses_matrix |= step->cost.unit == WL_UNIT_MATRIX;
	}
	for (enum wl_unit unit = 0; unit < WL_UNIT_COUNT; unit++)
		load.busiest = held[unit] > held[load.busiest] ? unit : load.busiest;
	load.held = held[load.busiest];
	return load;
}

struct wl_unit_load wl_enforce_throughput(struct wl_step *steps, struct wl_route route,
					  unsigned waves)
{
	struct wl_unit_load load = load_of(steps, route);
	if (load.held * waves <= load.cycles)
		return load;
	double share = (double)(load.held * waves - load.cycles) / (double)load.held;
	double owed = 0.5;
	WL_FOR_ROUTE(inst, route) {
		struct wl_step *step = &steps[inst];
		owed += share * hold_on(step, load.busiest);
		uint32_t part = (uint32_t)owed;
		owed -= part;
		if (waves == 1 && part > step->stall) {
			step->reason = (uint8_t)(WL_STALL_UNIT + load.busiest);
			step->cause = inst;
		}
		*(waves == 1 ? &step->stall : &step->contention) += part;
	}
	load.cycles = load.held * waves;
	return load;
}
