/*
 * One pass in reverse postorder gives each block its terms. A loop's header gets a phi for each
 * register that its blocks write. If a back edge then brings anything else that is new, as it can
 * in an irreducible loop, the pass is made again with a phi for that too.
 */
#include "analyzer/values/conditions.h"

#include "analyzer/isa/operation.h"

#define PHI_ID (UINT64_C(1) << 63)

enum {
	/* Past these, every register gets a phi at every header. */
	HEADER_STEPS_PER_BLOCK = 64,
	MOST_PASSES = 4,
};

/* The edge of a two-way branch that every path to a block has taken last. */
struct decision {
	uint32_t block, edge;
};

struct state {
	struct wl_cell *cells;	   /* as the block starts */
	struct wl_cell **arriving; /* from each predecessor; null until that has run */
	bool *has_phi;		   /* of a header: for each live register */
	struct decision decision;
};

struct finder {
	struct wl_conditions *conditions;
	struct wl_arena *arena;
	const struct wl_code *code;
	struct wl_evaluator evaluator;
	struct state *states;
	uint32_t **places; /* for each block and successor: its own number among the predecessors */
	bool has_phis_everywhere;
};

static void number_edges(struct finder *finder)
{
	const struct wl_code *code = finder->code;
	uint32_t *seen = WL_ZEROED(finder->arena, uint32_t, code->block_count);
	finder->places = WL_NEW(finder->arena, uint32_t *, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++) {
		const struct wl_block *block = &code->blocks[b];
		finder->places[b] = WL_NEW(finder->arena, uint32_t, block->successor_count);
		for (uint32_t s = 0; s < block->successor_count; s++)
			finder->places[b][s] = seen[block->successors[s]]++;
		finder->states[b].arriving =
			WL_ZEROED(finder->arena, struct wl_cell *, block->predecessor_count);
	}
}

static void give_headers_phis(struct finder *finder)
{
	const struct wl_code *code = finder->code;
	struct wl_slice *slice = finder->evaluator.slice;
	int64_t steps_left = (int64_t)code->block_count * HEADER_STEPS_PER_BLOCK;
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		uint32_t end = wl_end_of_loops(code, rank);
		if (end == rank)
			continue;
		if ((steps_left -= end - rank) < 0) {
			finder->has_phis_everywhere = true;
			return;
		}
		struct wl_registers written = { 0 };
		for (uint32_t inner = rank; inner < end; inner++)
			wl_include_all(&written, wl_written_set(slice, code->order[inner]));
		size_t count = 0;
		const struct wl_live_register *live =
			wl_live_registers(slice, code->order[rank], &count);
		bool *has_phi = finder->states[code->order[rank]].has_phi =
			WL_NEW(finder->arena, bool, count);
		for (size_t i = 0; i < count; i++)
			has_phi[i] = wl_holds(&written, live[i].reg);
	}
}

static struct decision decision_on(const struct finder *finder, uint32_t from, uint32_t to)
{
	const struct wl_block *block = &finder->code->blocks[from];
	if (finder->conditions->blocks[from].tested && block->successors[0] != block->successors[1])
		return (struct decision){ from, block->successors[1] == to };
	return block->successor_count == 1 ? finder->states[from].decision
					   : (struct decision){ WL_NONE, 0 };
}

/* Where the two sides of one branch meet: its decision by the first predecessor. */
static struct decision find_decision(struct finder *finder, uint32_t index, bool has_all)
{
	const struct wl_block *block = &finder->code->blocks[index];
	struct decision none = { WL_NONE, 0 };
	finder->states[index].decision = none;
	if (!has_all || block->predecessor_count > 2)
		return none;
	struct decision first = decision_on(finder, block->predecessors[0], index);
	if (block->predecessor_count == 1) {
		finder->states[index].decision = first;
		return none;
	}
	struct decision second = decision_on(finder, block->predecessors[1], index);
	if (first.block == WL_NONE || first.block != second.block || first.edge == second.edge)
		return none;
	finder->states[index].decision = finder->states[first.block].decision;
	return first;
}

/* What all predecessors bring in a register, as one term. Null if it takes a phi. */
static struct wl_cell merged(struct finder *finder, uint32_t index, size_t i, struct decision split)
{
	const struct state *state = &finder->states[index];
	struct wl_cell cell = { 0 };
	bool is_first = true;
	for (uint32_t p = 0; p < finder->code->blocks[index].predecessor_count; p++) {
		if (!state->arriving[p])
			continue;
		struct wl_cell other = state->arriving[p][i];
		cell.value = is_first || cell.value == other.value ? other.value : NULL;
		cell.active_only |= other.active_only;
		is_first = false;
	}
	if (cell.value || split.block == WL_NONE)
		return cell;
	const struct wl_term *taken = state->arriving[!split.edge][i].value;
	const struct wl_term *not_taken = state->arriving[split.edge][i].value;
	const struct wl_condition *branch = &finder->conditions->blocks[split.block];
	if (!taken || !not_taken || !taken->is_flag || !not_taken->is_flag)
		return cell;
	finder->conditions->blocks[index].gate = branch->tested;
	finder->conditions->blocks[index].is_gate_set_by_first = split.edge;
	cell.value = wl_choice_term(&finder->conditions->terms, branch->tested, WL_NOT_ZERO, taken,
				    not_taken);
	return cell;
}

/* Whether no register needs an atom. Adds those that they have to `atoms`. */
static bool are_all_known(const struct wl_cell *cells, const struct wl_live_register *live,
			  size_t count, uint64_t *atoms)
{
	for (size_t i = 0; i < count; i++) {
		const struct wl_term *term = cells[i].value;
		if (term)
			*atoms |= term->atoms;
		else if (live[i].reg <= WL_SCC)
			return false;
	}
	return true;
}

static void enter_block(struct finder *finder, uint32_t index)
{
	const struct wl_block *block = &finder->code->blocks[index];
	struct state *state = &finder->states[index];
	struct wl_condition *condition = &finder->conditions->blocks[index];
	bool is_root = block->is_entry || block->is_called || !block->predecessor_count;
	bool is_header = false;
	for (uint32_t p = 0; p < block->predecessor_count; p++)
		if (finder->code->blocks[block->predecessors[p]].rank >= block->rank) {
			state->arriving[p] = NULL;
			is_header = true;
		}
	struct decision split = find_decision(finder, index, !is_root && !is_header);

	size_t count = 0;
	const struct wl_live_register *live =
		wl_live_registers(finder->evaluator.slice, index, &count);
	WL_LIST(struct wl_phi) phis = { 0 };
	*condition = (struct wl_condition){ 0 };
	if (!is_root && !is_header && block->predecessor_count == 1 &&
	    are_all_known(state->arriving[0], live, count, &condition->live_atoms)) {
		state->cells = state->arriving[0];
		return;
	}
	state->cells = WL_NEW(finder->arena, struct wl_cell, count);
	for (size_t i = 0; i < count; i++) {
		bool is_renewed = is_header && (finder->has_phis_everywhere || state->has_phi[i]);
		struct wl_cell cell = is_root || is_renewed ? (struct wl_cell){ 0 }
							    : merged(finder, index, i, split);
		if (!cell.value && live[i].reg <= WL_SCC) {
			/* What comes from outside is older than a loop that starts at the entry. */
			bool is_phi = is_renewed || !is_header || !is_root;
			finder->conditions->terms.now = block->rank + is_phi;
			uint64_t id = (is_phi ? PHI_ID : PHI_ID >> 1) | (uint64_t)index << 8 |
				      live[i].reg;
			cell = (struct wl_cell){ .value = wl_term_domain.name(
							 &finder->conditions->terms, id) };
			if (is_phi)
				*WL_APPEND(finder->arena, &phis) =
					(struct wl_phi){ .atom = cell.value };
		}
		state->cells[i] = cell;
		condition->live_atoms |=
			cell.value ? ((const struct wl_term *)cell.value)->atoms : 0;
	}
	condition->phis = phis.items;
	condition->phi_count = (uint32_t)phis.count;
}

static void run_block(struct finder *finder, uint32_t index)
{
	struct wl_evaluator *evaluator = &finder->evaluator;
	const struct wl_block *block = &finder->code->blocks[index];
	struct wl_condition *condition = &finder->conditions->blocks[index];
	finder->conditions->terms.now = block->rank + 1;
	wl_evaluator_enter(evaluator, index, finder->states[index].cells);
	const struct wl_operand *chooser = wl_choosing_register(finder->code, block);
	if (chooser) {
		wl_evaluator_run(evaluator, block->end - 1);
		condition->destination = wl_evaluator_value(evaluator, chooser->reg);
	}
	wl_evaluator_finish(evaluator, block);
	condition->tested = wl_evaluator_branch(evaluator, block);
	if (wl_tested_register(finder->code, block) == WL_VCC) {
		const struct wl_term *any_lane = wl_evaluator_any_lane(evaluator, WL_EXEC);
		condition->any_lane = any_lane ? any_lane->subject : NULL;
	}
	for (uint32_t s = 0; s < block->successor_count; s++) {
		size_t count = 0;
		const struct wl_live_register *live =
			wl_live_registers(evaluator->slice, block->successors[s], &count);
		struct wl_cell *cells = WL_NEW(finder->arena, struct wl_cell, count);
		wl_get_live_cells(evaluator, live, count, cells);
		finder->states[block->successors[s]].arriving[finder->places[index][s]] = cells;
	}
}

/* Fills in what comes to each phi. False if a register that has none turns out to need one. */
static bool connect_phis(struct finder *finder, uint32_t index)
{
	const struct wl_block *block = &finder->code->blocks[index];
	const struct state *state = &finder->states[index];
	const struct wl_condition *condition = &finder->conditions->blocks[index];
	if (!condition->phi_count && !state->has_phi)
		return true;
	size_t count = 0;
	wl_live_registers(finder->evaluator.slice, index, &count);
	struct wl_phi *phi = (struct wl_phi *)condition->phis;
	bool is_complete = true;
	for (size_t i = 0; i < count; i++) {
		bool is_phi = phi != condition->phis + condition->phi_count &&
			      phi->atom == state->cells[i].value;
		if (is_phi)
			phi->incoming = WL_NEW(finder->arena, const struct wl_term *,
					       block->predecessor_count);
		for (uint32_t p = 0; p < block->predecessor_count; p++) {
			const struct wl_term *arriving = state->arriving[p][i].value;
			if (is_phi)
				phi->incoming[p] = arriving;
			else if (state->has_phi && state->cells[i].value &&
				 state->cells[i].value != arriving)
				is_complete = !(state->has_phi[i] = true);
		}
		phi += is_phi;
	}
	return is_complete;
}

static bool make_pass(struct finder *finder)
{
	const struct wl_code *code = finder->code;
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		enter_block(finder, code->order[rank]);
		run_block(finder, code->order[rank]);
	}
	bool is_complete = true;
	for (uint32_t b = 0; b < code->block_count; b++)
		is_complete &= connect_phis(finder, b);
	return is_complete;
}

struct wl_conditions *wl_find_conditions(struct wl_arena *arena, const struct wl_code *code,
					 struct wl_value_memory *memory)
{
	struct wl_slice *slice = wl_slice_new(arena, code, wl_is_modelled);
	wl_slice_demand_branches(slice);
	struct wl_conditions *conditions = WL_NEW(arena, struct wl_conditions, 1);
	struct finder *finder = WL_NEW(arena, struct finder, 1);
	conditions->terms =
		wl_terms_new(arena, 4 * (size_t)code->block_count + code->inst_count / 16);
	conditions->terms.evaluator = &finder->evaluator;
	conditions->blocks = WL_NEW(arena, struct wl_condition, code->block_count);
	finder->conditions = conditions;
	finder->arena = arena;
	finder->code = code;
	finder->states = WL_ZEROED(arena, struct state, code->block_count);
	finder->has_phis_everywhere = false;
	wl_evaluator_init(&finder->evaluator, slice, &wl_term_domain, &conditions->terms, memory);
	number_edges(finder);
	give_headers_phis(finder);
	for (unsigned pass = 2; !make_pass(finder); pass++)
		finder->has_phis_everywhere |= pass == MOST_PASSES;
	return conditions;
}

const struct wl_phi *wl_phi_of(const struct wl_conditions *conditions, const struct wl_term *atom,
			       uint32_t *block)
{
	if (atom->kind != WL_TERM_ATOM || !(atom->number & PHI_ID))
		return NULL;
	*block = (uint32_t)(atom->number >> 8);
	const struct wl_condition *condition = &conditions->blocks[*block];
	for (uint32_t n = 0; n < condition->phi_count; n++)
		if (condition->phis[n].atom == atom)
			return &condition->phis[n];
	return NULL;
}
