#include "sched/advice/advice.h"

#include <stdlib.h>
#include <sys/param.h>

#include "sched/advice/adviser.h"

enum {
	WEIGHT_BITS_PER_LOOP = 3, /* trip counts are unknown, so each loop counts as eight */
	DEEPEST_WEIGHED = 6,
};

struct wl_advice *wl_offer(struct wl_adviser *adviser, enum wl_advice_rule rule, uint32_t inst,
			   uint64_t cycles)
{
	const struct wl_schedule *schedule = adviser->schedule;
	unsigned depth = MIN(wl_loop_depth(schedule, schedule->steps[inst].loop), DEEPEST_WEIGHED);
	struct wl_advice *advice = WL_APPEND(adviser->arena, &adviser->list);
	*advice = (struct wl_advice){
		.rule = &wl_advice_rules[rule],
		.inst = inst,
		.cause = WL_NONE,
		.cycles = (uint32_t)MIN(cycles, UINT32_MAX),
	};
	advice->weight = (uint64_t)advice->cycles << WEIGHT_BITS_PER_LOOP * depth;
	return advice;
}

uint32_t wl_own_cycles(const struct wl_adviser *adviser, uint32_t inst)
{
	const struct wl_cost *cost = &adviser->schedule->steps[inst].cost;
	return MAX(cost->issue, cost->busy);
}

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

struct wl_advice_list wl_advise(struct wl_arena *arena, const struct wl_schedule *schedule,
				const struct wl_check_options *options)
{
	struct wl_check_options with_notes = *options;
	with_notes.severity = WL_NOTE;
	struct wl_adviser adviser = { .arena = arena,
				      .schedule = schedule,
				      .code = schedule->code };
	for (unsigned rule = 0; rule < WL_ADVICE_RULE_COUNT; rule++)
		adviser.wanted[rule] = wl_rule_wanted(schedule->code->processor, &with_notes,
						      &wl_advice_rules[rule]);

	wl_advise_on_guards(&adviser);
	wl_advise_on_arithmetic(&adviser);
	wl_advise_on_modes(&adviser);
	wl_advise_on_resources(&adviser);
	if (adviser.list.count)
		qsort(adviser.list.items, adviser.list.count, sizeof(struct wl_advice),
		      compare_weights);
	return adviser.list;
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
	const struct wl_schedule *schedule =
		wl_schedule(arena, analysis->code, &(struct wl_sched_options){ 0 }, &too_large);
	if (!schedule)
		return;
	struct wl_advice_list list = wl_advise(arena, schedule, analysis->options);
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
