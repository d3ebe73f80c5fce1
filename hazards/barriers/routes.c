#include "hazards/barriers/routes.h"

#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operation.h"
#include "analyzer/values/expansion.h"

enum {
	GROUP_BARRIER = -1,
	CLUSTER_BARRIER = -3,
	UNKNOWN_STEP = 1 << 4,
	/* Each loop costs a pass over its blocks, so time stays linear. */
	MOST_TRIPS = 256,
};

static unsigned steps_of(const struct wl_inst *inst)
{
	uint64_t number = 0;
	switch (inst->op) {
	case WL_OP_S_BARRIER:
		return WL_GROUP_SIGNAL | WL_GROUP_WAIT;
	case WL_OP_S_BARRIER_SIGNAL:
	case WL_OP_S_BARRIER_SIGNAL_ISFIRST:
		if (!wl_constant(inst, WL_SRC0, &number))
			return UNKNOWN_STEP;
		return (int16_t)number == GROUP_BARRIER	    ? WL_GROUP_SIGNAL
		       : (int16_t)number == CLUSTER_BARRIER ? WL_CLUSTER_SIGNAL
							    : 0;
	case WL_OP_S_BARRIER_WAIT:
		number = (uint64_t)wl_field(inst, WL_FIELD_SIMM16, 0);
		return (int16_t)number == GROUP_BARRIER	    ? WL_GROUP_WAIT
		       : (int16_t)number == CLUSTER_BARRIER ? WL_CLUSTER_WAIT
							    : 0;
	default:
		return 0;
	}
}

bool wl_list_barriers(struct wl_analysis *analysis, struct wl_wave_routes *routes)
{
	const struct wl_code *code = analysis->code;
	if (code->classes & WL_LEAVES || code->blind_jump != WL_NONE)
		return false;
	*routes = (struct wl_wave_routes){
		.arena = analysis->arena,
		.code = code,
		.first_site = WL_NEW(analysis->arena, uint32_t, code->block_count + 1),
		.blocks = WL_NEW(analysis->arena, struct wl_block_waves, code->block_count),
		.waves = 1,
	};
	for (uint32_t b = 0; b < code->block_count; b++) {
		const struct wl_block *block = &code->blocks[b];
		if (block->callee && block->callee->classes & WL_BARRIER)
			return false;
		routes->first_site[b] = (uint32_t)routes->sites.count;
		routes->blocks[b] = (struct wl_block_waves){ 1, { 1, 1 }, 0 };
		for (uint32_t i = block->first; i < block->end; i++) {
			if (!(code->insts[i].classes & WL_BARRIER))
				continue;
			unsigned steps = steps_of(&code->insts[i]);
			if (steps == UNKNOWN_STEP)
				return false;
			if (steps)
				*WL_APPEND(routes->arena, &routes->sites) =
					(struct wl_barrier_site){ i, b, steps };
		}
	}
	routes->first_site[code->block_count] = (uint32_t)routes->sites.count;
	return true;
}

/* For each block: the barriers from its start to an end, without back edges. */
static const struct wl_tally *tally_ahead(const struct wl_wave_routes *routes)
{
	const struct wl_code *code = routes->code;
	struct wl_tally *ahead = WL_NEW(routes->arena, struct wl_tally, code->block_count);
	for (uint32_t rank = code->block_count; rank--;) {
		uint32_t b = code->order[rank];
		const struct wl_block *block = &code->blocks[b];
		struct wl_tally rest = { INT32_MAX, 0 };
		for (uint32_t edge = 0; edge < block->successor_count; edge++) {
			uint32_t to = block->successors[edge];
			if (code->blocks[to].rank > rank)
				rest = (struct wl_tally){ MIN(rest.least, ahead[to].least),
							  MAX(rest.most, ahead[to].most) };
		}
		int32_t own = (int32_t)(routes->first_site[b + 1] - routes->first_site[b]);
		ahead[b] = (struct wl_tally){ own + MIN(rest.least, rest.most), own + rest.most };
	}
	return ahead;
}

static bool decides_on_barriers(const struct wl_code *code, const struct wl_block *block,
				const struct wl_tally *ahead)
{
	struct wl_tally next = ahead[block->successors[0]];
	struct wl_tally target = ahead[block->successors[1]];
	return wl_tested_register(code, block) &&
	       (next.least != target.least || next.most != target.most);
}

static bool do_waves_part(const struct wl_values *values, const struct wl_tally *ahead)
{
	uint32_t all = wl_first_waves(values->launch.group.waves);
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_block *block = &values->code->blocks[values->copies[c]->block];
		const uint32_t *waves =
			((const struct wl_copy_values *)values->copies[c]->state)->edge_waves;
		if (((waves[0] && waves[0] != all) || (waves[1] && waves[1] != all)) &&
		    block->successor_count == 2 && decides_on_barriers(values->code, block, ahead))
			return true;
	}
	return false;
}

bool wl_counts_may_differ(const struct wl_analysis *analysis, const struct wl_wave_routes *routes)
{
	const struct wl_code *code = routes->code;
	const struct wl_tally *ahead = tally_ahead(routes);
	if (analysis->values)
		return do_waves_part(analysis->values, ahead);
	WL_LIST(struct wl_demand) tests = { 0 };
	for (const struct wl_block *block = code->blocks; block < code->blocks + code->block_count;
	     block++) {
		if (block->successor_count != 2 || !decides_on_barriers(code, block, ahead))
			continue;
		unsigned reg = wl_tested_register(code, block);
		*WL_APPEND(routes->arena, &tests) =
			(struct wl_demand){ block->end - 1, (uint16_t)reg,
					    (uint16_t)(reg == WL_SCC ? 1 : wl_mask_words(code)) };
	}
	if (!tests.count)
		return false;
	struct wl_slice *slice = wl_slice_new(routes->arena, code, wl_is_modelled);
	wl_slice_demand(slice, tests.items, tests.count);
	wl_close_slice(slice);
	struct wl_registers live = { 0 };
	for (uint32_t b = 0; b < code->block_count; b++) {
		if (!code->blocks[b].is_entry)
			continue;
		wl_get_live_set(slice, b, &live);
		if (wl_holds_ids(code, &live))
			return true;
	}
	return false;
}

static void add_copy(struct wl_wave_routes *routes, const struct wl_copy *copy, uint32_t launched)
{
	const struct wl_copy_values *state = copy->state;
	const struct wl_block *block = &routes->code->blocks[copy->block];
	struct wl_block_waves *waves = &routes->blocks[copy->block];
	waves->inside |= state->waves & launched;
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		uint32_t taking = state->edge_waves[edge == 1] & launched;
		waves->edges[edge == 1] |= taking;
		if (block->successor_count == 2 && state->waves & launched & ~taking &&
		    routes->code->blocks[block->successors[edge]].rank <= block->rank)
			waves->parting |= taking & ~state->edge_waves[!edge];
	}
}

void wl_tell_waves_apart(struct wl_analysis *analysis, struct wl_wave_routes *routes)
{
	const struct wl_values *values = wl_values_of(analysis);
	const struct wl_launch *launch = &values->launch;
	if (launch->shape_is_assumed)
		return;
	routes->launch = launch;
	routes->size = wl_likely_size_of(values);
	/* If nothing shows the size, a barrier is there for at least two waves. */
	routes->waves = launch->size_is_stated || routes->size.is_inferred
				? howmany(routes->size.work_items, launch->group.lanes)
				: 2;
	memset(routes->blocks, 0, routes->code->block_count * sizeof(*routes->blocks));
	values = wl_expand_values(values);
	for (uint32_t c = 0; c < values->copy_count; c++)
		add_copy(routes, values->copies[c], wl_first_waves(routes->waves));
}

bool wl_repeats_lower_wave(const struct wl_wave_routes *routes, unsigned wave)
{
	uint32_t alike = (UINT32_C(1) << wave) - 1;
	for (uint32_t b = 0; b < routes->code->block_count && alike; b++) {
		const struct wl_block_waves *waves = &routes->blocks[b];
		const uint32_t sets[] = { waves->edges[0], waves->edges[1], waves->parting };
		for (size_t n = 0; n < WL_COUNT_OF(sets); n++)
			alike &= sets[n] >> wave & 1 ? sets[n] : ~sets[n];
	}
	return alike;
}

struct wl_tallies wl_tally_steps(const struct wl_wave_routes *routes, unsigned wave, unsigned steps)
{
	const struct wl_code *code = routes->code;
	struct wl_tallies tallies = { WL_NEW(routes->arena, struct wl_tally, code->block_count),
				      WL_NEW(routes->arena, struct wl_tally, code->block_count) };
	for (uint32_t b = 0; b < code->block_count; b++)
		tallies.before[b] =
			(struct wl_tally){ code->blocks[b].is_entry ? 0 : INT32_MAX, 0 };
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		uint32_t b = code->order[rank];
		struct wl_tally tally = tallies.after[b] = tallies.before[b];
		if (!wl_is_reached(tally))
			continue;
		int32_t own = 0;
		for (uint32_t s = routes->first_site[b]; s < routes->first_site[b + 1]; s++)
			own += (routes->sites.items[s].steps & steps) != 0;
		tally = tallies.after[b] = (struct wl_tally){ tally.least + own, tally.most + own };
		for (uint32_t edge = 0; edge < code->blocks[b].successor_count; edge++) {
			uint32_t to = code->blocks[b].successors[edge];
			struct wl_tally *next = &tallies.before[to];
			if (code->blocks[to].rank > rank &&
			    wl_waves_on_edge(routes, b, edge) >> wave & 1)
				*next = (struct wl_tally){ MIN(next->least, tally.least),
							   MAX(next->most, tally.most) };
		}
	}
	return tallies;
}

/* Whether every path to the latch passes the header. `is_bypassed` is scratch space, by rank. */
static bool is_entered_by_header(const struct wl_code *code, const struct wl_trip *trip,
				 bool *is_bypassed)
{
	uint32_t first = code->blocks[trip->header].rank;
	uint32_t last = code->blocks[trip->latch].rank;
	is_bypassed[first] = false;
	for (uint32_t rank = first + 1; rank <= last; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		is_bypassed[rank] = block->is_entry;
		for (uint32_t p = 0; p < block->predecessor_count; p++) {
			uint32_t from = code->blocks[block->predecessors[p]].rank;
			is_bypassed[rank] |= from < first || (from < rank && is_bypassed[from]);
		}
	}
	return !is_bypassed[last];
}

const struct wl_trip *wl_list_trips(const struct wl_wave_routes *routes, size_t *count)
{
	const struct wl_code *code = routes->code;
	WL_LIST(struct wl_trip) trips = { 0 };
	bool *is_bypassed = WL_NEW(routes->arena, bool, code->block_count);
	unsigned tried = 0;
	for (uint32_t b = 0; b < code->block_count; b++)
		for (uint32_t edge = 0; edge < code->blocks[b].successor_count; edge++) {
			struct wl_trip trip = { code->blocks[b].successors[edge], b,
						wl_waves_on_edge(routes, b, edge) };
			if (code->blocks[trip.header].rank <= code->blocks[b].rank && trip.waves &&
			    tried++ < MOST_TRIPS && is_entered_by_header(code, &trip, is_bypassed))
				*WL_APPEND(routes->arena, &trips) = trip;
		}
	*count = trips.count;
	return trips.items;
}
