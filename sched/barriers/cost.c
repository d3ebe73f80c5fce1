/*
 * For each stall near a barrier, looks on the barrier's other side for instructions that it holds
 * back and that depend on nothing in between. Each could have issued during the stall for free.
 * Registers are taken as allocated, although the compiler would choose others for another order.
 */
#include "sched/barriers/cost.h"

#include "analyzer/isa/operands.h"

#include <sys/param.h>

enum {
	WINDOW = 64 /* instructions on each side */
};

/* What a moving instruction would have to pass. */
struct obstacles {
	struct wl_registers read, written;
	uint64_t classes;
};

struct estimate {
	const struct wl_schedule *schedule;
	const struct wl_registers *loaded; /* by any memory instruction of the block */
	unsigned mask;
	uint32_t first, at, end; /* the window, and the instruction after the barrier */
	bool moved[2 * WINDOW];
};

static void add_obstacle(struct obstacles *obstacles, const struct wl_inst *inst)
{
	WL_FOR_DEFS(operand, inst)
		wl_put_operand(&obstacles->written, *operand, true);
	WL_FOR_USES(operand, inst)
		wl_put_operand(&obstacles->read, *operand, true);
	if (inst->classes & WL_READS_EXEC)
		wl_put_run(&obstacles->read, WL_EXEC, 2, true);
	if (inst->classes & WL_READS_MODE)
		wl_put_run(&obstacles->read, WL_MODE, 1, true);
	obstacles->classes |= inst->classes;
}

static bool is_independent(const struct estimate *estimate, const struct obstacles *obstacles,
			   const struct wl_inst *inst)
{
	const uint64_t memory = WL_VMEM | WL_DS | WL_SMEM;
	const uint64_t writes_memory = WL_STORE | WL_ATOMIC | WL_LDS_DMA;
	if (inst->classes & memory &&
	    (inst->classes | obstacles->classes) & (writes_memory | WL_BARRIER))
		return false;

	struct obstacles own = { 0 };
	add_obstacle(&own, inst);
	for (size_t i = 0; i < WL_COUNT_OF(own.read.words); i++)
		if (own.read.words[i] & obstacles->written.words[i] ||
		    own.written.words[i] & (obstacles->read.words[i] | obstacles->written.words[i]))
			return false;
	/* Which load a wait is for is not known here, so it is taken to be for all. */
	if (obstacles->classes & WL_WAIT)
		WL_FOR_OPERANDS(operand, inst)
			if (wl_holds_operand(estimate->loaded, *operand) &&
			    !(inst->classes & memory && operand->role == WL_DST))
				return false;
	return true;
}

static bool is_held_back(const struct estimate *estimate, uint32_t inst)
{
	unsigned classes = wl_mask_of(estimate->schedule, inst);
	bool scalar_load = estimate->schedule->steps[inst].cost.kind == WL_KIND_SMEM;
	return classes ? !(classes & estimate->mask) : scalar_load && !estimate->mask;
}

static bool can_fill(const struct wl_step *stalled, const struct wl_step *filler)
{
	if (filler->cost.port == WL_PORT_PACKED &&
	    (stalled->reason == WL_STALL_PACKED ||
	     stalled->reason == WL_STALL_UNIT + WL_UNIT_MATRIX))
		return false;
	if (stalled->reason == WL_STALL_HANDOVER)
		return filler->cost.unit == WL_UNIT_SALU && stalled->cost.unit != WL_UNIT_SALU;
	return stalled->reason < WL_STALL_UNIT || filler->cost.unit != stalled->cost.unit;
}

/* Returns how much of the stall of `stalled` can be filled. */
static uint32_t fill_stall(struct estimate *estimate, uint32_t stalled)
{
	const struct wl_inst *insts = estimate->schedule->code->insts;
	const struct wl_step *steps = estimate->schedule->steps;
	bool hoists = stalled < estimate->at;
	uint32_t filled = 0;
	struct obstacles obstacles = { 0 };
	add_obstacle(&obstacles, &insts[stalled]);

	/* Going backwards, the index wraps around below the window, which ends the loop too. */
	uint32_t direction = hoists ? 1 : UINT32_MAX;
	for (uint32_t inst = stalled + direction;
	     inst >= estimate->first && inst < estimate->end && filled < steps[stalled].stall;
	     inst += direction) {
		bool *moved = &estimate->moved[inst - estimate->first];
		if (*moved)
			continue;
		/* What is stalled on, and any other load, must not come later than it does. */
		bool may_move = hoists ? inst >= estimate->at
				       : inst < estimate->at && inst != steps[stalled].cause &&
						 !steps[inst].cost.queues;
		*moved = may_move && is_held_back(estimate, inst) &&
			 can_fill(&steps[stalled], &steps[inst]) &&
			 is_independent(estimate, &obstacles, &insts[inst]);
		if (*moved)
			filled +=
				(uint32_t)MIN(wl_step_cycles(&steps[inst]) - steps[inst].contention,
					      MAX(steps[inst].cost.issue, steps[inst].cost.busy));
		else
			add_obstacle(&obstacles, &insts[inst]);
	}
	return MIN(filled, steps[stalled].stall);
}

static uint32_t price(struct estimate *estimate)
{
	uint32_t cost = 0;
	for (uint32_t inst = estimate->first; inst < estimate->end; inst++) {
		const struct wl_step *step = &estimate->schedule->steps[inst];
		if (step->stall && step->reason != WL_STALL_BRANCH &&
		    step->reason != WL_STALL_BARRIER && !estimate->moved[inst - estimate->first])
			cost += fill_stall(estimate, inst);
	}
	return cost;
}

/* The next sched_barrier from `index` on, or `count`. */
static size_t next_barrier(const struct wl_barrier *barriers, size_t count, size_t index)
{
	while (index < count && barriers[index].comment->kind != WL_SCHED_BARRIER)
		index++;
	return index;
}

void wl_price_barriers(const struct wl_schedule *schedule, const struct wl_block *block,
		       struct wl_barrier *barriers, size_t count)
{
	struct wl_registers loaded = { 0 };
	for (uint32_t inst = block->first; inst < block->end; inst++)
		if (schedule->steps[inst].cost.queues)
			WL_FOR_DEFS(operand, &schedule->code->insts[inst])
				wl_put_operand(&loaded, *operand, true);

	/* A window stops at the next barrier, whose own cost is what lies beyond. */
	uint32_t first = block->first;
	for (size_t i = next_barrier(barriers, count, 0), next; i < count; i = next) {
		next = next_barrier(barriers, count, i + 1);
		uint32_t at = barriers[i].inst;
		if (next < count && barriers[next].inst == at)
			continue;
		struct estimate estimate = {
			.schedule = schedule,
			.loaded = &loaded,
			.mask = barriers[i].comment->mask,
			.first = at - MIN(at - first, WINDOW),
			.at = at,
			.end = MIN(at + WINDOW, next < count ? barriers[next].inst : block->end),
		};
		barriers[i].cost = price(&estimate);
		first = at;
	}
}
