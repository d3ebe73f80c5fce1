#include "sched/model/summary.h"

#include <sys/param.h>

/* A unit this busy is the limit whatever the waves wait for: they wait while it works. */
enum {
	SATURATED_PERCENT = 75
};

struct wl_work wl_simd_work(const struct wl_schedule *schedule, const struct wl_totals *summary)
{
	struct wl_work work = summary->other_paths;
	wl_add_scaled_work(&work, &summary->work, schedule->waves, 1);
	return work;
}

static uint64_t busy_cycles(const struct wl_schedule *schedule, const struct wl_totals *summary,
			    enum wl_unit unit)
{
	return (uint64_t)(summary->work.busy[unit] * schedule->waves +
			  summary->other_paths.busy[unit]);
}

/* Work that a region starts may outlast it. */
static unsigned percent_of(const struct wl_totals *summary, uint64_t cycles)
{
	if (!summary->cycles)
		return 0;
	return (unsigned)((100 * MIN(cycles, summary->cycles) + summary->cycles / 2) /
			  summary->cycles);
}

unsigned wl_percent_of_peak(const struct wl_schedule *schedule, const struct wl_totals *summary)
{
	return percent_of(summary, (uint64_t)wl_simd_work(schedule, summary).cycles_at_peak);
}

unsigned wl_percent_busy(const struct wl_schedule *schedule, const struct wl_totals *summary,
			 enum wl_unit unit)
{
	return percent_of(summary, busy_cycles(schedule, summary, unit));
}

/* A region can queue more memory work than fits in it, and not be held up by that. */
static bool only_queues(const struct wl_totals *summary, enum wl_unit unit)
{
	return (unit == WL_UNIT_LDS || unit == WL_UNIT_VMEM) &&
	       (uint64_t)summary->work.busy[unit] > summary->cycles &&
	       !summary->stalled[WL_STALL_UNIT + unit] && !summary->contention;
}

enum wl_unit wl_busiest_unit(const struct wl_totals *summary)
{
	enum wl_unit busiest = WL_UNIT_MATRIX;
	for (enum wl_unit unit = busiest; unit < WL_UNIT_COUNT; unit++)
		if (summary->work.busy[unit] > summary->work.busy[busiest] &&
		    !only_queues(summary, unit))
			busiest = unit;
	return busiest;
}

const char *wl_bound(const struct wl_schedule *schedule, const struct wl_totals *summary)
{
	enum wl_unit unit = wl_busiest_unit(summary);
	uint64_t most = busy_cycles(schedule, summary, unit);
	const char *bound = most ? wl_unit_name(unit) : "issue";
	if (100 * most >= SATURATED_PERCENT * summary->cycles)
		return bound;
	for (enum wl_stall reason = WL_STALL_VMEM_LATENCY; reason < WL_STALL_UNIT; reason++) {
		if (summary->stalled[reason] > most) {
			most = summary->stalled[reason];
			bound = wl_stall_name(reason);
		}
	}
	return bound;
}

double wl_per_cycle_and_cu(const struct wl_schedule *schedule, const struct wl_totals *summary,
			   int64_t amount)
{
	unsigned simds =
		wl_simds_of_workgroup(schedule->code->processor, &(struct wl_resources){ 0 });
	return (double)amount * simds / (double)MAX(1, summary->cycles);
}

enum measure {
	MATRIX_FLOPS,
	BYTES,
	INSTRUCTIONS,
	MEASURE_COUNT
};

static int64_t measure_of(const struct wl_totals *summary, enum measure measure)
{
	if (measure == INSTRUCTIONS)
		return summary->instructions;
	const struct wl_work *work = &summary->work;
	return measure == MATRIX_FLOPS ? work->matrix_flops : work->global_bytes + work->lds_bytes;
}

/* Without that of inner loops, and weighted by depth. */
static double own_work(const struct wl_schedule *schedule, uint32_t loop, enum measure measure)
{
	int64_t work = measure_of(&schedule->scopes[loop].summary, measure);
	WL_FOR_LEGS(leg, schedule->scopes[loop].route)
		if (leg->loop != WL_NONE)
			work -= measure_of(&schedule->scopes[leg->loop].summary, measure);
	return (double)work * (double)wl_loop_weight(schedule, loop);
}

/* By work and not by cycles: a remainder loop, with its masks, often takes the longer. */
struct wl_main_loop wl_main_loop(const struct wl_schedule *schedule)
{
	static const char *const reasons[MEASURE_COUNT] = { "it does the most matrix FLOPs",
							    "it moves the most bytes",
							    "it has the most instructions" };
	if (schedule->loops.count == 1)
		return (struct wl_main_loop){ 0, "it is the only loop" };
	struct wl_main_loop main = { WL_NONE, NULL };
	for (enum measure measure = 0; measure < MEASURE_COUNT && !main.reason; measure++) {
		double most = 0;
		for (uint32_t loop = 0; loop < schedule->loops.count; loop++) {
			double work = own_work(schedule, loop, measure);
			bool is_quicker = main.reason && work >= most &&
					  schedule->scopes[loop].summary.cycles <
						  schedule->scopes[main.loop].summary.cycles;
			if (work > most || is_quicker) {
				most = work;
				main = (struct wl_main_loop){ loop, reasons[measure] };
			}
		}
	}
	return main;
}

const char *wl_stall_name(enum wl_stall reason)
{
	static const char *const names[WL_STALL_UNIT] = {
		[WL_NO_STALL] = "none",
		[WL_STALL_VMEM_LATENCY] = "vmem-latency",
		[WL_STALL_LDS_LATENCY] = "lds-latency",
		[WL_STALL_SMEM_LATENCY] = "smem-latency",
		[WL_STALL_DEPENDENCY] = "dependency",
		[WL_STALL_HANDOVER] = "handover",
		[WL_STALL_PACKED] = "packed-under-mai",
		[WL_STALL_NOP] = "nop",
		[WL_STALL_BARRIER] = "barrier",
		[WL_STALL_BRANCH] = "branch",
	};
	return reason < WL_STALL_UNIT ? names[reason]
				      : wl_unit_name((enum wl_unit)(reason - WL_STALL_UNIT));
}
