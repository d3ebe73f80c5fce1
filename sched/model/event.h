/*
 * Issue is in order, so an instruction starts at the latest of the events that it waits for. An
 * event is one number with its time in the high bits, and why and by whom it was set in the low
 * ones. Taking the maximum then yields the stall's cause with its length.
 */
#ifndef WL_SCHED_MODEL_EVENT_H
#define WL_SCHED_MODEL_EVENT_H

#include "sched/model/step.h"

enum {
	WL_REASON_SHIFT = WL_TIMED_INST_BITS,
	WL_TIME_SHIFT = WL_REASON_SHIFT + 4,
	WL_NOBODY = (1 << WL_TIMED_INST_BITS) - 1,
};
_Static_assert(WL_STALL_COUNT <= 1 << (WL_TIME_SHIFT - WL_REASON_SHIFT), "a reason fits its bits");

static inline uint64_t wl_event(uint64_t time, enum wl_stall reason, uint32_t inst)
{
	return time << WL_TIME_SHIFT | (uint64_t)reason << WL_REASON_SHIFT | inst;
}

static inline uint64_t wl_time_of(uint64_t event)
{
	return event >> WL_TIME_SHIFT;
}

static inline uint8_t wl_reason_of(uint64_t event)
{
	return event >> WL_REASON_SHIFT & 0xf;
}

/* Or WL_NONE. */
static inline uint32_t wl_cause_of(uint64_t event)
{
	return (event & WL_NOBODY) == WL_NOBODY ? WL_NONE : event & WL_NOBODY;
}

static inline uint64_t wl_later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t wl_postponed(uint64_t event, uint64_t cycles)
{
	return event + (cycles << WL_TIME_SHIFT);
}

static inline uint64_t wl_advanced(uint64_t event, uint64_t cycles)
{
	return wl_time_of(event) > cycles ? event - (cycles << WL_TIME_SHIFT) : 0;
}

#endif
