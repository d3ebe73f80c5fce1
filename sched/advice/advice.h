/* Performance advice: what could be changed, and how many cycles hang on it. */
#ifndef WL_SCHED_ADVICE_ADVICE_H
#define WL_SCHED_ADVICE_ADVICE_H

#include "hazards/analysis.h"
#include "sched/advice/adviser.h"

/* Leaves out the rules that `options` disables, whatever its severity. Under wl_arena_run(). */
struct wl_advice_list wl_advise(struct wl_arena *arena, const struct wl_schedule *schedule,
				const struct wl_check_options *options);

/* For wl_check_options.more_rules: makes advice a part of the findings, if notes are wanted. */
void wl_add_advice(struct wl_analysis *analysis);

#endif
