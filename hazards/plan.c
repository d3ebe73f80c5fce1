#include "hazards/plan.h"

#include "hazards/waits/reservations.h"

struct wl_plan *wl_make_plan(struct wl_arena *arena, const struct wl_processor *processor,
			     const struct wl_check_options *options)
{
	struct wl_plan *plan = WL_ZEROED(arena, struct wl_plan, 1);
	plan->kinds.processor = processor;
	for (unsigned clock = 0; clock < WL_CLOCK_COUNT; clock++)
		wl_plan_spacing(&plan->spacing[clock], clock, processor, options, &plan->kinds);
	wl_plan_events(&plan->events, processor, options, &plan->kinds);
	wl_plan_errata(&plan->errata, processor, options, &plan->kinds);
	wl_plan_queues(&plan->queues, processor);
	for (unsigned rule = 0; rule < WL_WAIT_RULE_COUNT; rule++)
		if (wl_rule_wanted(processor, options, &wl_wait_rows[rule].rule))
			plan->wait_rules |= 1U << rule;
	return plan;
}

struct wl_spacing wl_spacing(struct wl_analysis *analysis, enum wl_clock clock)
{
	return wl_start_spacing(analysis, &analysis->plan->spacing[clock], clock);
}

void wl_check_spacing(struct wl_analysis *analysis, enum wl_clock clock)
{
	struct wl_spacing spacing = wl_spacing(analysis, clock);
	wl_run_spacing_rows(&spacing);
}

void wl_check_events(struct wl_analysis *analysis)
{
	wl_run_event_rows(analysis, &analysis->plan->events);
}

void wl_check_errata(struct wl_analysis *analysis)
{
	wl_run_errata_rows(analysis, &analysis->plan->errata);
}
