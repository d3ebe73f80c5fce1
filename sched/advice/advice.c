#include "sched/advice/advice.h"

#include <stdlib.h>

static int compare_weights(const void *left, const void *right)
{
	const struct wl_advice *a = left;
	const struct wl_advice *b = right;
	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	if (a->inst != b->inst)
		return a->inst < b->inst ? -1 : 1;
	if (a->rule != b->rule)
		return a->rule < b->rule ? -1 : 1;
	return (a->cause > b->cause) - (a->cause < b->cause);
}

static struct wl_advice_list advise(struct wl_arena *arena, const struct wl_schedule *schedule,
				    const struct wl_check_options *options,
				    const struct wl_analysis *checked)
{
	struct wl_check_options with_notes = *options;
	with_notes.severity = WL_NOTE;
	struct wl_adviser adviser = {
		.arena = arena, .schedule = schedule, .code = schedule->code, .checked = checked
	};
	for (unsigned rule = 0; rule < WL_ADVICE_RULE_COUNT; rule++)
		adviser.wanted[rule] = wl_rule_wanted(schedule->code->processor, &with_notes,
						      &wl_advice_rules[rule]);

	wl_advise_on_guards(&adviser);
	wl_advise_on_arithmetic(&adviser);
	wl_advise_on_modes(&adviser);
	wl_advise_on_loads(&adviser);
	wl_advise_on_habits(&adviser);
	wl_advise_on_resources(&adviser);
	if (adviser.list.count)
		qsort(adviser.list.items, adviser.list.count, sizeof(struct wl_advice),
		      compare_weights);
	return adviser.list;
}

struct wl_advice_list wl_advise(struct wl_arena *arena, const struct wl_schedule *schedule,
				const struct wl_check_options *options)
{
	return advise(arena, schedule, options, NULL);
}

static const char *stake(struct wl_arena *arena, const struct wl_schedule *schedule,
			 const struct wl_advice *advice)
{
	unsigned depth = wl_loop_depth(schedule, schedule->steps[advice->inst].loop);
	const char *plural = advice->cycles == 1 ? "" : "s";
	if (!depth)
		return wl_arena_printf(arena, "%u cycle%s at stake", advice->cycles, plural);
	return wl_arena_printf(arena, "%u cycle%s at stake, at loop depth %u", advice->cycles,
			       plural, depth);
}

void wl_add_advice(struct wl_analysis *analysis)
{
	bool wanted = false;
	for (unsigned rule = 0; rule < WL_ADVICE_RULE_COUNT; rule++)
		wanted |= wl_rule_wanted(analysis->code->processor, analysis->options,
					 &wl_advice_rules[rule]);
	if (!wanted)
		return;

	struct wl_arena *arena = analysis->arena;
	struct wl_error too_large;
	/* Most advice is priced without a stall, and much code gets none. */
	const struct wl_sched_options options = { .on_demand = true };
	const struct wl_schedule *schedule =
		wl_schedule(arena, analysis->code, &options, &too_large);
	if (!schedule)
		return;
	struct wl_advice_list list = advise(arena, schedule, analysis->options, analysis);
	for (size_t i = 0; i < list.count; i++) {
		const struct wl_advice *advice = &list.items[i];
		struct wl_hazard *hazard =
			wl_add_hazard(analysis, advice->rule, advice->inst, advice->cause);
		hazard->message = advice->message;
		hazard->help = advice->help;
		hazard->label = stake(arena, schedule, advice);
		hazard->cause_label = "is a part of it";
	}
}
