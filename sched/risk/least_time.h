/*
 * The least time from one instruction's issue to another's, on any path. It counts only what the
 * hardware must take: issue slots, and waits for a busy unit. Other waves, memory and taken
 * branches can only add to it.
 */
#ifndef WL_SCHED_RISK_LEAST_TIME_H
#define WL_SCHED_RISK_LEAST_TIME_H

#include "hazards/analysis.h"

/* In cycles, up to `limit`, which is below 2^15. 0 if it cannot be told. */
unsigned wl_least_time(struct wl_analysis *analysis, uint32_t cause, uint32_t use, unsigned limit);

#endif
