#include "sched/model/summary.h"

#include <sys/param.h>

/* A unit this busy is the limit whatever the waves wait for: they wait while it works. */
enum {
	SATURATED_PERCENT = 75
};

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

struct wl_work wl_simd_work(const struct wl_schedule *schedule, const struct wl_totals *summary)
{
	struct wl_work work = summary->other_paths;
	wl_add_scaled_work(&work, &summary->work, schedule->waves, 1);
	return work;
}

static uint64_t busy_cycles(const struct wl_schedule *schedule, const struct wl_totals *summary,
			    enum wl_unit unit)
{
	return (uint64_t)(summary->work.busy[unit] * schedule->waves +
			  summary->other_paths.busy[unit]);
}

/* Work that a region starts may outlast it. */
static unsigned percent_of(const struct wl_totals *summary, uint64_t cycles)
{
	if (!summary->cycles)
		return 0;
	return (unsigned)((100 * MIN(cycles, summary->cycles) + summary->cycles / 2) /
			  summary->cycles);
}

unsigned wl_percent_of_peak(const struct wl_schedule *schedule, const struct wl_totals *summary)
{
	return percent_of(summary, (uint64_t)wl_simd_work(schedule, summary).cycles_at_peak);
}

unsigned wl_percent_busy(const struct wl_schedule *schedule, const struct wl_totals *summary,
			 enum wl_unit unit)
{
	return percent_of(summary, busy_cycles(schedule, summary, unit));
}

/* A region can queue more memory work than fits in it, and not be held up by that. */
static bool only_queues(const struct wl_totals *summary, enum wl_unit unit)
{
	return (unit == WL_UNIT_LDS || unit == WL_UNIT_VMEM) &&
	       (uint64_t)summary->work.busy[unit] > summary->cycles &&
	       !summary->stalled[WL_STALL_UNIT + unit] && !summary->contention;
}

enum wl_unit wl_busiest_unit(const struct wl_totals *summary)
{
	enum wl_unit busiest = WL_UNIT_MATRIX;
	for (enum wl_unit unit = busiest; unit < WL_UNIT_COUNT; unit++)
		if (summary->work.busy[unit] > summary->work.busy[busiest] &&
		    !only_queues(summary, unit))
			busiest = unit;
	return busiest;
}

const char *wl_bound(const struct wl_schedule *schedule, const struct wl_totals *summary)
{
	enum wl_unit unit = wl_busiest_unit(summary);
	uint64_t most = busy_cycles(schedule, summary, unit);
	const char *bound = most ? wl_unit_name(unit) : "issue";
	if (100 * most >= SATURATED_PERCENT * summary->cycles)
		return bound;
	for (enum wl_stall reason = WL_STALL_VMEM_LATENCY; reason < WL_STALL_UNIT; reason++) {
		if (summary->stalled[reason] > most) {
			most = summary->stalled[reason];
			bound = wl_stall_name(reason);
		}
	}
	return bound;
}

const char *wl_stall_name(enum wl_stall reason)
{
	static const char *const names[WL_STALL_UNIT] = {
		[WL_NO_STALL] = "none",
		[WL_STALL_VMEM_LATENCY] = "vmem-latency",
		[WL_STALL_LDS_LATENCY] = "lds-latency",
		[WL_STALL_SMEM_LATENCY] = "smem-latency",
		[WL_STALL_DEPENDENCY] = "dependency",
		[WL_STALL_HANDOVER] = "handover",
		[WL_STALL_PACKED] = "packed-under-mai",
		[WL_STALL_NOP] = "nop",
		[WL_STALL_BARRIER] = "barrier",
		[WL_STALL_BRANCH] = "branch",
	};
	return reason < WL_STALL_UNIT ? names[reason]
				      : wl_unit_name((enum wl_unit)(reason - WL_STALL_UNIT));
}
