#include "sched/advice/adviser.h"

#include <sys/param.h>

struct wl_advice *wl_offer(struct wl_adviser *adviser, enum wl_advice_rule rule, uint32_t inst,
			   uint64_t cycles)
{
	const struct wl_schedule *schedule = adviser->schedule;
	struct wl_advice *advice = WL_APPEND(adviser->arena, &adviser->list);
	*advice = (struct wl_advice){
		.rule = &wl_advice_rules[rule],
		.inst = inst,
		.cause = WL_NONE,
		.cycles = (uint32_t)MIN(cycles, UINT32_MAX),
	};
	advice->weight = advice->cycles * wl_loop_weight(schedule, schedule->steps[inst].loop);
	return advice;
}

uint32_t wl_own_cycles(const struct wl_adviser *adviser, uint32_t inst)
{
	const struct wl_cost *cost = &adviser->schedule->steps[inst].cost;
	return MAX(cost->issue, cost->busy);
}
