/* The price of too many registers, of bank conflicts, and of latency that nothing hides. */
#include <sys/param.h>

#include "sched/advice/adviser.h"
#include "sched/model/summary.h"

enum {
	FEW_REGISTERS = 8
};

static void advise_on_occupancy(struct wl_adviser *adviser)
{
	const struct wl_schedule *schedule = adviser->schedule;
	const struct wl_occupancy *occupancy = &schedule->occupancy;
	unsigned vgprs = occupancy->excess_vgprs;
	unsigned sgprs = occupancy->excess_sgprs;
	if (!(vgprs || sgprs) || MAX(vgprs, sgprs) > FEW_REGISTERS ||
	    8 * vgprs > occupancy->resources.vgprs || schedule->waves != occupancy->waves)
		return;

	wl_time_scope(schedule, WL_NONE);
	/* One more wave gets the same work done sooner, as far as the busiest unit has room. */
	const struct wl_totals *summary = &schedule->function->summary;
	uint64_t busy = (uint64_t)summary->work.busy[wl_busiest_unit(summary)] * occupancy->waves;
	unsigned more = occupancy->next_waves - occupancy->waves;
	uint64_t idle = summary->cycles - MIN(busy, summary->cycles);
	uint64_t gain = MIN(idle, summary->cycles * more / (occupancy->waves + more));
	if (!gain)
		return;

	struct wl_arena *arena = adviser->arena;
	const struct wl_resources *used = &occupancy->resources;
	struct wl_advice *advice = wl_offer(adviser, WL_NEAR_OCCUPANCY_STEP, 0, gain);
	advice->message =
		wl_arena_printf(arena, "a few registers fewer would fit %u waves on a SIMD, not %u",
				occupancy->next_waves, occupancy->waves);
	const char *vector = !vgprs ? ""
				    : wl_arena_printf(arena, "%u VGPRs (now %u)",
						      used->vgprs - vgprs, used->vgprs);
	const char *scalar = !sgprs ? ""
				    : wl_arena_printf(arena, "%u SGPRs (now %u)",
						      used->sgprs - sgprs, used->sgprs);
	advice->help = wl_arena_printf(arena, "use at most %s%s%s", vector,
				       vgprs && sgprs ? " and " : "", scalar);
}

static void advise_on_banks(struct wl_adviser *adviser)
{
	for (uint32_t inst = 0; inst < adviser->code->inst_count; inst++) {
		const struct wl_cost *cost = &adviser->schedule->steps[inst].cost;
		if (cost->bank_ways < 2)
			continue;
		struct wl_advice *advice = wl_offer(adviser, WL_LDS_BANK_CONFLICT, inst,
						    cost->busy - cost->busy / cost->bank_ways);
		advice->message = wl_arena_printf(
			adviser->arena, "the stride between lanes makes a %u-way bank conflict",
			cost->bank_ways);
		advice->help = "pad each row by the width of one access, or swizzle the address";
	}
}

/* Only where the loop spends most of its time on it, with all the waves that fit. */
static void advise_on_latency(struct wl_adviser *adviser, uint32_t index)
{
	const struct wl_schedule *schedule = adviser->schedule;
	wl_time_scope(schedule, index);
	const struct wl_scope *loop = &schedule->scopes[index];
	const struct wl_totals *summary = &loop->summary;
	uint64_t stalled = summary->stalled[WL_STALL_VMEM_LATENCY];
	uint64_t busy = (uint64_t)wl_simd_work(schedule, summary).busy[wl_busiest_unit(summary)];
	if (!summary->work.matrix_flops || 3 * stalled < summary->cycles ||
	    4 * busy > 3 * summary->cycles)
		return;
	const struct wl_step *wait = &schedule->steps[summary->worst[0]];
	if (wait->reason != WL_STALL_VMEM_LATENCY ||
	    wait->loop != schedule->steps[loop->first].loop || wait->cause > summary->worst[0] ||
	    !schedule->steps[wait->cause].cost.amount)
		return;
	struct wl_advice *advice = wl_offer(adviser, WL_UNHIDDEN_LATENCY, summary->worst[0],
					    MIN(stalled, summary->cycles - busy));
	advice->cause = wait->cause;
	advice->message =
		"the matrix pipe idles while the loop waits for what it has just asked for";
	advice->help = "load the next iteration's tile before computing on this one (in Triton, "
		       "raise num_stages), or fit more waves";
}

void wl_advise_on_resources(struct wl_adviser *adviser)
{
	if (adviser->wanted[WL_NEAR_OCCUPANCY_STEP])
		advise_on_occupancy(adviser);
	for (uint32_t loop = 0; loop < adviser->schedule->loops.count; loop++)
		if (adviser->wanted[WL_UNHIDDEN_LATENCY] &&
		    adviser->code->classes & (WL_MFMA | WL_WMMA))
			advise_on_latency(adviser, loop);
	if (adviser->wanted[WL_LDS_BANK_CONFLICT] && adviser->code->classes & WL_DS)
		advise_on_banks(adviser);
}
