/*
 * The LDS serves an instruction in phases, each for as many lanes as its banks could feed. Which
 * lanes share a phase depends on the processor and the width. So this counts what the busiest bank
 * must deliver to 32 lanes, which is a lower bound however they are grouped.
 */
#include "sched/model/banks.h"

#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/values/values.h"

enum {
	LANES = 32,
	USUAL_BANKS = 32,
	MAX_BANKS = 64,
	MAX_DWORDS = 4,
};

static unsigned conflict_ways(const uint32_t *addresses, uint32_t active, unsigned dwords,
			      unsigned banks)
{
	uint8_t load[MAX_BANKS] = { 0 };
	uint32_t served[MAX_BANKS][LANES];
	unsigned most = 0;
	for (; active; active &= active - 1) {
		unsigned lane = (unsigned)__builtin_ctz(active);
		for (unsigned i = 0; i < dwords; i++) {
			uint32_t dword = addresses[lane] / 4 + i;
			unsigned bank = dword & (banks - 1);
			/* Lanes that want the same dword get it together. */
			unsigned known = 0;
			while (known < load[bank] && served[bank][known] != dword)
				known++;
			if (known == load[bank])
				served[bank][load[bank]++] = dword;
			most = MAX(most, load[bank]);
		}
	}
	return most / howmany(LANES * dwords, banks);
}

static unsigned least_ways(const struct wl_timing *timing, uint32_t index,
			   const uint32_t *addresses, uint32_t active)
{
	const struct wl_inst *inst = &timing->code->insts[index];
	unsigned dwords = MAX(1, MIN(howmany(wl_access_bytes(inst), 4), MAX_DWORDS));
	unsigned banks = timing->model->lds_banks;
	unsigned ways = conflict_ways(addresses, active, dwords, banks);
	/* Only 64- and 128-bit reads have been seen to use all of gfx950's banks at once. */
	if (banks == USUAL_BANKS || (inst->classes & WL_LOAD && dwords % 2 == 0))
		return ways;
	unsigned narrower = conflict_ways(addresses, active, dwords, USUAL_BANKS);
	return MIN(ways, narrower);
}

static bool may_conflict(const struct wl_inst *inst)
{
	return inst->classes & WL_DS && inst->classes & (WL_LOAD | WL_STORE) &&
	       !(inst->classes & WL_GDS);
}

void wl_price_bank_conflicts(struct wl_arena *arena, const struct wl_timing *timing,
			     struct wl_step *steps)
{
	const struct wl_code *code = timing->code;
	if (!(code->classes & WL_DS))
		return;
	const struct wl_values *values = NULL;
	for (uint32_t inst = 0; inst < code->inst_count; inst++) {
		if (!may_conflict(&code->insts[inst]))
			continue;
		if (!values)
			values = wl_find_values(arena, code, WL_FIRST_VISITS, NULL);
		uint32_t addresses[64];
		if (!wl_lane_addresses(values, inst, 0, addresses))
			continue;
		unsigned ways = least_ways(timing, inst, addresses,
					   (uint32_t)wl_active_lanes(values, inst));
		struct wl_cost *cost = &steps[inst].cost;
		if (ways < 2)
			continue;
		cost->bank_ways = (uint8_t)ways;
		cost->busy = (uint16_t)((cost->busy - cost->address_cycles) * ways);
	}
}
