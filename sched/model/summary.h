/* What limits a loop, how much it gets done, and which loop matters most. */
#ifndef WL_SCHED_MODEL_SUMMARY_H
#define WL_SCHED_MODEL_SUMMARY_H

#include "sched/model/schedule.h"

/* What all waves of the SIMD get done in those cycles. */
struct wl_work wl_simd_work(const struct wl_schedule *schedule, const struct wl_totals *summary);

/* Their matrix FLOPs, as a share of what the processor could do with the same types of data. */
unsigned wl_percent_of_peak(const struct wl_schedule *schedule, const struct wl_totals *summary);
/* The share of the cycles, 0 to 100, for which all waves together keep `unit` busy. */
unsigned wl_percent_busy(const struct wl_schedule *schedule, const struct wl_totals *summary,
			 enum wl_unit unit);
enum wl_unit wl_busiest_unit(const struct wl_totals *summary);

/* The name of the unit or the kind of stall that takes the most cycles; "issue" if none does. */
const char *wl_bound(const struct wl_schedule *schedule, const struct wl_totals *summary);

/* `amount` of a SIMD's work in those cycles, as a rate for a whole CU. */
double wl_per_cycle_and_cu(const struct wl_schedule *schedule, const struct wl_totals *summary,
			   int64_t amount);

/* The loop in which the function most likely does its work. */
struct wl_main_loop {
	uint32_t loop; /* WL_NONE if there is none */
	const char *reason;
};
struct wl_main_loop wl_main_loop(const struct wl_schedule *schedule);

/* Such as "vmem-latency". For a busy unit it is the unit's name. */
const char *wl_stall_name(enum wl_stall reason);

#endif
