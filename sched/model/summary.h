/* Adds up instructions, and says what limits them. */
#ifndef WL_SCHED_MODEL_SUMMARY_H
#define WL_SCHED_MODEL_SUMMARY_H

#include "sched/model/schedule.h"

void wl_add_steps(struct wl_totals *summary, const struct wl_step *steps, uint32_t first,
		  uint32_t end);
void wl_add_loop(struct wl_totals *summary, const struct wl_step *steps,
		 const struct wl_scope *loop);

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

/* Such as "vmem-latency". For a busy unit it is the unit's name. */
const char *wl_stall_name(enum wl_stall reason);

#endif
