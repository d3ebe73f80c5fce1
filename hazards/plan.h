/* The rules that apply to one processor under one set of options, laid out for the engines. */
#ifndef WL_HAZARDS_PLAN_H
#define WL_HAZARDS_PLAN_H

#include "hazards/errata/errata.h"
#include "hazards/events/events.h"
#include "hazards/spacing/spacing.h"
#include "hazards/waits/inflight.h"

struct wl_plan {
	struct wl_spacing_plan spacing[WL_CLOCK_COUNT];
	struct wl_event_plan events;
	struct wl_errata_plan errata;
	struct wl_queue_plan queues;
	uint32_t wait_rules; /* wl_wait_rule bits */
	struct wl_kinds kinds;
};

struct wl_plan *wl_make_plan(struct wl_arena *arena, const struct wl_processor *processor,
			     const struct wl_check_options *options);

/* Each engine, with its part of `analysis->plan`. */
struct wl_spacing wl_spacing(struct wl_analysis *analysis, enum wl_clock clock);
void wl_check_spacing(struct wl_analysis *analysis, enum wl_clock clock);
void wl_check_events(struct wl_analysis *analysis);
void wl_check_errata(struct wl_analysis *analysis);

#endif
