#include "sched/model/work.h"

void wl_add_work(struct wl_work *work, const struct wl_step *step)
{
	const struct wl_cost *cost = &step->cost;
	if (cost->unit == WL_NO_UNIT)
		return;
	work->busy[cost->unit] += cost->busy;
	if (cost->unit == WL_UNIT_MATRIX) {
		work->matrix_flops += cost->amount;
		work->cycles_at_peak += cost->busy >> cost->halvings;
	} else if (cost->unit == WL_UNIT_VMEM) {
		work->global_bytes += cost->amount;
		work->stored_bytes += cost->stores ? cost->amount : 0;
	} else if (cost->unit == WL_UNIT_LDS) {
		work->lds_bytes += cost->amount;
	} else {
		/* A matrix instruction's hold on the VALU is shown as its own time. */
		work->busy[WL_UNIT_VALU] += cost->valu + step->valu_stall;
		work->arithmetic += cost->amount;
	}
}

void wl_add_scaled_work(struct wl_work *sum, const struct wl_work *part, int64_t times,
			int64_t over)
{
	for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++)
		sum->busy[unit] += part->busy[unit] * times / over;
	sum->matrix_flops += part->matrix_flops * times / over;
	sum->cycles_at_peak += part->cycles_at_peak * times / over;
	sum->global_bytes += part->global_bytes * times / over;
	sum->stored_bytes += part->stored_bytes * times / over;
	sum->lds_bytes += part->lds_bytes * times / over;
	sum->arithmetic += part->arithmetic * times / over;
}
