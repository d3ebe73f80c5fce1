#include "analyzer/values/values.h"

#include <string.h>

#include "analyzer/isa/operation.h"
#include "analyzer/values/forecast.h"
#include "analyzer/values/memory.h"

/* How often a copy's addresses may grow before those that still change are given up. */
enum {
	PRECISE_WIDENINGS = 2,
	INSTS_PER_SLOT = 8, /* of a memory for one function */
	COUNTER_PERIOD = WL_MAX_COPIES / 2,
};

struct span {
	uint32_t first, end;
};

struct finder {
	struct wl_value_context lanes; /* first, as the context of the domain */
	struct wl_values *values;
	const struct wl_workgroup *group;
	struct wl_unfolding unfolding;
	const struct span *accesses_in; /* each block */
	const bool *repeats;		/* by rank: the block may run more than once */
	size_t difference_count; /* between the current state and the copy that was tried last */
	uint16_t differences[WL_REGISTER_END];
	bool goes_back; /* the edge that is being taken */
	bool is_apart;	/* with `lanes` and the registers, the current state */
};

static void begin(void *context, uint32_t block)
{
	struct finder *finder = context;
	struct wl_evaluator *evaluator = &finder->unfolding.evaluator;
	finder->lanes.waves = wl_first_waves(finder->group->waves);
	finder->is_apart = finder->goes_back = false;
	wl_set_initial_values(evaluator, &finder->lanes, block);
}

static uint32_t accesses_before(const struct wl_values *values, uint32_t inst)
{
	return (uint32_t)wl_count_below(values->accesses, values->access_count,
					sizeof(*values->accesses), inst);
}

static void sample_accesses(struct finder *finder, struct wl_copy_values *state)
{
	const struct wl_values *values = finder->values;
	const struct wl_lds_access *access = &values->accesses[state->first_access];
	for (struct wl_lds_sample *sample = state->samples, *end = sample + state->access_count;
	     sample != end; sample++, access++) {
		*sample = wl_take_sample(&finder->unfolding.evaluator, finder->group, access);
		if (!values->launch.shape_is_assumed || !sample->address || !sample->address->table)
			continue;
		/* What is not exact may depend on y or z, and then x was wrongly assumed. */
		const void *const exec[2] = { sample->exec[0], sample->exec[1] };
		if (sample->address->steps ||
		    !(access->is_tensor || wl_is_exact_mask(finder->group, exec)))
			sample->address = NULL;
	}
}

static bool is_one_period_from(const struct wl_value *earlier, const struct wl_value *value)
{
	return wl_is_constant(earlier) && (value->offset - earlier->offset == COUNTER_PERIOD ||
					   earlier->offset - value->offset == COUNTER_PERIOD);
}

/* A trip count never repeats, but its low bits do, and those are what picks a buffer. */
static void reduce_counters(struct finder *finder, uint32_t header)
{
	struct wl_evaluator *evaluator = &finder->unfolding.evaluator;
	size_t count = 0;
	const struct wl_live_register *live = wl_live_registers(evaluator->slice, header, &count);
	for (size_t i = 0; i < count; i++) {
		const struct wl_value *value = wl_live_value(evaluator, live[i].reg);
		if (!live[i].is_primary || !wl_is_constant(value))
			continue;
		unsigned trips = 0;
		bool has_gone_round = false;
		for (const struct wl_copy *copy = finder->unfolding.copies_of_block[header]; copy;
		     copy = copy->sibling, trips++)
			has_gone_round |= is_one_period_from(copy->cells[i].value, value);
		if (has_gone_round && trips >= COUNTER_PERIOD)
			wl_evaluator_set(
				evaluator, live[i].reg,
				wl_remainder_value(finder->group, value->offset, COUNTER_PERIOD));
	}
}

static void visit(void *context, struct wl_copy *copy)
{
	struct finder *finder = context;
	struct wl_evaluator *evaluator = &finder->unfolding.evaluator;
	const struct wl_block *block = &evaluator->code->blocks[copy->block];
	struct wl_copy_values *state = copy->state;
	uint32_t waves = state->waves;
	finder->lanes.waves = waves;
	finder->is_apart =
		state->is_apart || (waves != wl_first_waves(finder->group->waves) &&
				    evaluator->slice->contents.classes[copy->block] & WL_BARRIER);
	finder->lanes.in_cycle = finder->repeats[block->rank];

	sample_accesses(finder, state);
	wl_evaluator_finish(evaluator, block);
	const struct wl_value *taken = wl_evaluator_branch(evaluator, block);
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		finder->lanes.waves = wl_waves_where(finder->group, taken, edge == 1, waves);
		state->edge_waves[edge == 1] = finder->lanes.waves;
		if (!finder->lanes.waves)
			continue;
		uint32_t lead = wl_lead_of(evaluator->slice, block->successors[edge]);
		if (edge && !wl_decides(evaluator->slice, copy->block)) {
			copy->successors[edge] = copy->successors[0];
			continue;
		}
		finder->goes_back = lead != WL_NOTHING_AHEAD &&
				    evaluator->code->blocks[lead].rank <= block->rank;
		if (finder->goes_back)
			reduce_counters(finder, lead);
		wl_flow_on(&finder->unfolding, copy, edge);
	}
}

/* A divergent region ends there, and what only some lanes wrote is about to be forgotten. */
static bool starts_with_restore(const struct finder *finder, uint32_t index)
{
	const struct wl_block *block = &finder->values->code->blocks[index];
	uint32_t first =
		wl_next_in_slice(finder->unfolding.evaluator.slice, block->first, block->end);
	return first != block->end && finder->values->forecast.advice[first] & WL_RESTORES_EXEC;
}

static bool are_worth_two_copies(const struct finder *finder, const struct wl_copy *copy,
				 struct wl_live_register live, struct wl_cell held)
{
	struct wl_cell arriving = wl_live_cell(&finder->unfolding.evaluator, live.reg);
	const struct wl_value *a = held.value;
	const struct wl_value *b = arriving.value;
	/* Masks differ on every path. But the lanes of a loop's first trip are worth knowing. */
	if (!live.is_primary)
		return finder->goes_back &&
		       finder->unfolding.copies_of_block[copy->block] == copy && wl_is_exact(a) &&
		       wl_is_exact(b) && (a->table || b->table);
	if (live.reg >= WL_VGPR0)
		return (a && b && !held.active_only && !arriving.active_only) ||
		       !starts_with_restore(finder, copy->block);
	/* Of two scalars that have only their names, the next read gives the union a name. */
	return (a && !a->symbol) || (b && !b->symbol) || (a && b && a->symbol == b->symbol);
}

/* Waves that took different ways share a copy again, unless a barrier lay on one of the ways. */
static bool fits(void *context, const struct wl_copy *copy)
{
	struct finder *finder = context;
	const struct wl_evaluator *evaluator = &finder->unfolding.evaluator;
	const struct wl_copy_values *state = copy->state;
	uint32_t common = state->waves & finder->lanes.waves;
	size_t count = 0;
	const struct wl_live_register *live =
		wl_live_registers(evaluator->slice, copy->block, &count);
	/* Those that differ are noted for merge(). */
	uint16_t *end = finder->differences;
	for (size_t i = 0; i < count; i++) {
		struct wl_cell arriving = wl_live_cell(evaluator, live[i].reg);
		*end = (uint16_t)i;
		end += (copy->cells[i].value != arriving.value) |
		       (copy->cells[i].active_only < arriving.active_only);
	}
	finder->difference_count = (size_t)(end - finder->differences);
	if (state->is_apart != finder->is_apart || (state->is_apart && !common))
		return false;
	for (const uint16_t *i = finder->differences; i != end; i++)
		if (are_worth_two_copies(finder, copy, live[*i], copy->cells[*i]) &&
		    !wl_same_value(finder->group, copy->cells[*i].value,
				   wl_live_value(evaluator, live[*i].reg), common))
			return false;
	return true;
}

/*
 * Spares the copy a second visit, for a change in a scalar that feeds no address. A name is of use
 * only as a base, and what a loop will make inexact is mostly the mask of the lanes that have left.
 */
static void widen_in_advance(const struct finder *finder, struct wl_copy *copy)
{
	const struct wl_evaluator *evaluator = &finder->unfolding.evaluator;
	const uint64_t *lost = finder->values->forecast.lost_in_loop[copy->block].words;
	size_t count = 0;
	const struct wl_live_register *live =
		wl_live_registers(evaluator->slice, copy->block, &count);
	for (size_t i = 0; i < count && live[i].reg < WL_SGPR_END; i++) {
		const struct wl_value *value = copy->cells[i].value;
		unsigned reg = live[i].reg;
		if (live[i].is_primary || !value)
			continue;
		if (value->symbol) {
			copy->cells[i].value = NULL;
		} else if (lost[reg / 64] >> reg % 64 & 1) {
			const struct wl_value *exec = wl_evaluator_value(
				evaluator, WL_EXEC + reg % wl_mask_words(evaluator->code));
			copy->cells[i].value =
				wl_either(finder->group, value,
					  wl_combine(finder->group, WL_AND, exec, NULL));
		}
	}
}

static void save(void *context, struct wl_copy *copy)
{
	const struct finder *finder = context;
	struct wl_arena *arena = finder->group->arena;
	struct wl_copy_values *state = WL_NEW(arena, struct wl_copy_values, 1);
	*state = (struct wl_copy_values){ .waves = finder->lanes.waves,
					  .is_apart = finder->is_apart };
	state->first_access = finder->accesses_in[copy->block].first;
	state->access_count = finder->accesses_in[copy->block].end - state->first_access;
	state->samples = WL_NEW(arena, struct wl_lds_sample, state->access_count);
	copy->state = state;
	widen_in_advance(finder, copy);
}

static const struct wl_value *cover(const struct finder *finder, const struct wl_copy_values *state,
				    const struct wl_value *held, const struct wl_value *arriving,
				    bool is_address)
{
	const struct wl_workgroup *group = finder->group;
	if (wl_same_value(group, held, arriving, finder->lanes.waves))
		return held;
	if (wl_same_value(group, held, arriving, finder->lanes.waves & state->waves))
		return wl_choose(group, wl_is_among(group, state->waves), held, arriving);
	const struct wl_value *both = wl_either(group, held, arriving);
	if (wl_same_value(group, both, held, UINT32_MAX))
		return held;
	bool is_mask = both && both->loose;
	return (is_address || is_mask) && state->widenings < PRECISE_WIDENINGS ? both : NULL;
}

static bool merge(void *context, struct wl_copy *copy)
{
	struct finder *finder = context;
	const struct wl_evaluator *evaluator = &finder->unfolding.evaluator;
	struct wl_copy_values *state = copy->state;
	bool changed = false;
	size_t count = 0;
	const struct wl_live_register *live =
		wl_live_registers(evaluator->slice, copy->block, &count);
	for (size_t n = 0; n < finder->difference_count; n++) {
		size_t i = finder->differences[n];
		struct wl_cell *cell = &copy->cells[i];
		if (!cell->value)
			continue;
		struct wl_cell arriving = wl_live_cell(evaluator, live[i].reg);
		const struct wl_value *value =
			cover(finder, state, cell->value, arriving.value, live[i].is_primary);
		if (wl_same_value(finder->group, value, cell->value, UINT32_MAX))
			value = cell->value;
		bool active_only = value && (cell->active_only || arriving.active_only);
		changed |= value != cell->value || active_only != cell->active_only;
		*cell = (struct wl_cell){ value, active_only };
	}
	state->widenings += changed;
	changed |= finder->lanes.waves & ~state->waves || finder->is_apart > state->is_apart;
	state->waves |= finder->lanes.waves;
	state->is_apart |= finder->is_apart;
	return changed;
}

static const struct wl_unfolder unfolder = { begin, visit, fits, save, merge };

/* For the first values: every edge is taken, and a block keeps the state that reaches it first. */
static void visit_once(void *context, struct wl_copy *copy)
{
	struct finder *finder = context;
	const struct wl_block *block = &finder->values->code->blocks[copy->block];
	sample_accesses(finder, copy->state);
	wl_evaluator_finish(&finder->unfolding.evaluator, block);
	for (uint32_t edge = 0; edge < block->successor_count; edge++)
		wl_flow_on(&finder->unfolding, copy, edge);
}

static bool always_fits(void *context, const struct wl_copy *copy)
{
	(void)context;
	(void)copy;
	return true;
}

static bool keep_first(void *context, struct wl_copy *copy)
{
	(void)context;
	(void)copy;
	return false;
}

static const struct wl_unfolder first_unfolder = { begin, visit_once, always_fits, save,
						   keep_first };

/* A block can run twice only if an edge leads from it or a later one to it or an earlier one. */
static const bool *find_repeating_ranks(struct wl_arena *arena, const struct wl_code *code)
{
	bool *repeats = WL_NEW(arena, bool, code->block_count);
	uint32_t earliest = WL_NONE;
	for (uint32_t rank = code->block_count; rank--;) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		for (uint32_t edge = 0; edge < block->successor_count; edge++)
			if (code->blocks[block->successors[edge]].rank < earliest)
				earliest = code->blocks[block->successors[edge]].rank;
		repeats[rank] = earliest <= rank;
	}
	return repeats;
}

static const struct span *sort_into_blocks(struct wl_arena *arena, const struct wl_values *values)
{
	const struct wl_code *code = values->code;
	struct span *spans = WL_NEW(arena, struct span, code->block_count);
	struct span span = { 0, 0 };
	for (uint32_t b = 0; b < code->block_count; b++) {
		while (span.first < span.end &&
		       values->accesses[span.first].inst < code->blocks[b].first)
			span.first++;
		while (span.end < values->access_count &&
		       values->accesses[span.end].inst < code->blocks[b].end)
			span.end++;
		spans[b] = span;
	}
	return spans;
}

static void pick_first_samples(struct wl_arena *arena, struct wl_values *values)
{
	const struct wl_lds_sample **firsts =
		WL_ZEROED(arena, const struct wl_lds_sample *, values->access_count);
	for (uint32_t c = values->copy_count; c--;) {
		const struct wl_copy_values *state = values->copies[c]->state;
		if (c && values->copies[c - 1]->block == values->copies[c]->block)
			continue;
		for (uint32_t i = 0; i < state->access_count; i++)
			firsts[state->first_access + i] = &state->samples[i];
	}
	values->first_samples = firsts;
}

static struct wl_slice *slice_for(struct wl_arena *arena, const struct wl_values *values,
				  enum wl_value_scope scope)
{
	struct wl_slice *slice = wl_slice_new(arena, values->code, wl_is_modelled_with_parts);
	slice->advice = values->forecast.advice;
	if (scope == WL_ALL_BLOCKS)
		wl_keep_all_blocks(slice);
	if (scope == WL_LDS_BLOCKS) {
		wl_keep_barriers(slice);
		wl_keep_waits_for(slice, values->accesses, values->access_count);
	}
	/* The registers that feed an address come first, as only they are worth copies. */
	struct wl_demands demands = { 0 };
	for (uint32_t i = 0; i < values->access_count; i++)
		wl_add_address_demands(slice, &values->accesses[i], &demands);
	slice->puts_off_exec = true;
	wl_slice_demand(slice, demands.list.items, demands.list.count);

	demands.list.count = 0;
	for (uint32_t i = 0; i < values->access_count; i++)
		wl_add_exec_demand(slice, &values->accesses[i], &demands);
	if (scope != WL_FIRST_VISITS)
		wl_slice_want_decisions(slice);
	wl_slice_demand_exec(slice, demands.list.items, demands.list.count);
	return slice;
}

const struct wl_values *wl_find_values(struct wl_arena *arena, const struct wl_code *code,
				       enum wl_value_scope scope, struct wl_value_memory *memory)
{
	struct wl_values *values = WL_NEW(arena, struct wl_values, 1);
	*values = (struct wl_values){ .code = code,
				      .launch = wl_launch_of(arena, code),
				      .forecast = wl_forecast_of(arena, code) };
	values->launch.group.memory =
		memory ? memory : wl_value_memory_new(arena, 1 + code->inst_count / INSTS_PER_SLOT);
	values->accesses = wl_list_accesses(arena, code, &values->access_count);
	struct wl_slice *slice = slice_for(arena, values, scope);
	if (scope == WL_FIRST_VISITS)
		values->launch.group.waves = 1;

	struct finder *finder = WL_NEW(arena, struct finder, 1);
	finder->lanes = (struct wl_value_context){ .launch = &values->launch };
	finder->values = values;
	finder->group = &values->launch.group;
	finder->accesses_in = sort_into_blocks(arena, values);
	finder->repeats = find_repeating_ranks(arena, code);
	wl_evaluator_init(&finder->unfolding.evaluator, slice, &wl_value_domain, finder,
			  values->launch.group.memory);
	wl_unfold(&finder->unfolding, arena,
		  scope == WL_FIRST_VISITS ? &first_unfolder : &unfolder);
	values->copies = finder->unfolding.copies;
	values->copy_count = finder->unfolding.copy_count;
	pick_first_samples(arena, values);
	return values;
}

uint64_t wl_active_lanes(const struct wl_values *values, uint32_t inst)
{
	const struct wl_lds_sample *sample = values->first_samples[accesses_before(values, inst)];
	const void *const exec[2] = { sample->exec[0], sample->exec[1] };
	const struct wl_workgroup *group = &values->launch.group;
	return wl_is_exact_mask(group, exec) ? wl_mask_in_wave(group, exec, 0)
					     : wl_launched_lanes(&values->launch, 0);
}

bool wl_lane_addresses(const struct wl_values *values, uint32_t inst, unsigned which,
		       uint32_t addresses[64])
{
	uint32_t index = accesses_before(values, inst);
	if (index == values->access_count || values->accesses[index].inst != inst)
		return false;
	const struct wl_lds_access *access = &values->accesses[index];
	const struct wl_lds_sample *sample = values->first_samples[index];
	if (!sample || !sample->address || sample->address->steps || access->is_tensor)
		return false;
	const struct wl_workgroup *group = &values->launch.group;
	for (unsigned lane = 0; lane < group->lanes; lane++)
		addresses[lane] = wl_value_at(group, sample->address, 0, lane) +
				  lane * access->lane_stride + access->offsets[which != 0];
	return true;
}
