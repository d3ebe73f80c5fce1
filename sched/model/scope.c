#include "sched/model/scope.h"

#include <sys/param.h>

static void offer_stall(struct wl_totals *summary, const struct wl_step *steps, uint32_t inst)
{
	uint32_t place = summary->worst_count;
	for (; place && steps[summary->worst[place - 1]].stall < steps[inst].stall; place--)
		if (place < WL_WORST_STALLS)
			summary->worst[place] = summary->worst[place - 1];
	if (place < WL_WORST_STALLS) {
		summary->worst[place] = inst;
		summary->worst_count = MIN(summary->worst_count + 1, WL_WORST_STALLS);
	}
}

void wl_add_steps(struct wl_totals *summary, const struct wl_step *steps, uint32_t first,
		  uint32_t end)
{
	for (uint32_t inst = first; inst < end; inst++) {
		const struct wl_step *step = &steps[inst];
		summary->cycles += wl_step_cycles(step);
		summary->contention += step->contention;
		summary->mix[step->cost.kind]++;
		wl_add_work(&summary->work, step);
		if (!step->stall)
			continue;
		summary->stalled[step->reason] += step->stall;
		/* Every loop ends in a taken branch, which is no news. */
		if (step->reason != WL_STALL_BRANCH)
			offer_stall(summary, steps, inst);
	}
	summary->instructions += end - first;
}

void wl_add_loop(struct wl_totals *summary, const struct wl_step *steps,
		 const struct wl_scope *loop)
{
	const struct wl_totals *part = &loop->summary;
	summary->cycles += part->cycles + loop->entry_stall;
	summary->stalled[loop->entry_reason] += loop->entry_stall;
	summary->contention += part->contention;
	summary->instructions += part->instructions;
	wl_add_scaled_work(&summary->work, &part->work, 1, 1);
	wl_add_scaled_work(&summary->other_paths, &part->other_paths, 1, 1);
	for (unsigned reason = 0; reason < WL_STALL_COUNT; reason++)
		summary->stalled[reason] += part->stalled[reason];
	for (unsigned kind = 0; kind < WL_KIND_COUNT; kind++)
		summary->mix[kind] += part->mix[kind];
	for (uint32_t i = 0; i < part->worst_count; i++)
		offer_stall(summary, steps, part->worst[i]);
}
