#include "analyzer/values/runs.h"

#include "analyzer/values/course.h"
#include "analyzer/values/memory.h"
#include "analyzer/values/variation.h"

/* How far runs are followed. */
struct effort {
	unsigned variants;	/* runs that pass one guess on the same trips */
	unsigned guessed_trips; /* of a loop with a guess in it, once some run has left it */
	unsigned known_trips;	/* after which the registers that a loop changes are forgotten */
};

/* Ten trips halve 1,024 work-items down to one, and four go round three buffers. */
static const struct effort thorough = { 4, 4, 11 }, brief = { 1, 2, 11 };

enum {
	MOST_THOROUGH_INSTS = 1500,
};

/* Waves at the start of one block. The list is by rank. */
struct party {
	const struct wl_block *block;
	uint32_t waves, facts;
	const struct wl_cell *cells;
	/* The registers that may differ between waves, also where their values are unknown. */
	struct wl_registers varying;
	const struct party *next;
};

/* A loop that a run has gone round, within those that follow it in the list. */
struct lap {
	uint32_t header; /* its rank */
	unsigned trips;
	unsigned guesses; /* of the run, when it last came to the header */
	const struct wl_cell *cells;
	const struct lap *outer;
};

/* How a comparison came out, where only some of the waves guessed at it. */
struct decision {
	uint64_t comparison;
	bool holds;
	const struct decision *earlier;
};

struct run {
	const struct party *parties;
	const struct decision *decisions;
	/* Of the groups that run apart, one may guess. Guesses of two could contradict each other.
	 */
	uint32_t leader;
	bool has_led; /* it has guessed since the whole workgroup was last at a barrier */
	const struct lap *laps;
	const struct wl_trail *trail;
	struct wl_history history;
	uint32_t live, doubtful;		 /* waves */
	const struct wl_rejoining *end_of_doubt; /* or null, if only a barrier ends it */
	bool has_left_way_open;
	unsigned guesses;
	uint32_t last_guess; /* its rank */
};

struct visit {
	uint64_t trips, state;
	const struct visit *next;
};

struct explorer {
	struct wl_value_context lanes; /* first, as the context of the domain */
	struct wl_arena *arena;
	const struct wl_values *values;
	const struct wl_code *code;
	const struct wl_workgroup *group;
	struct wl_runner *runner;
	struct effort effort;
	struct wl_course course;
	struct wl_evaluator evaluator;
	struct wl_registers varying; /* with the evaluator, the state of the current party */
	struct wl_domain domain;
	uint64_t names;
	const struct wl_value *outcome; /* of the latest comparison of named scalars */
	uint64_t comparison;		/* what that compared, hashed */
	WL_LIST(struct run) queue;
	/* By rank. */
	const struct visit **visits;
	bool *was_left;
};

/* One place gives another number on each trip, and so another name. */
static const void *new_name(void *context, uint64_t id)
{
	struct explorer *explorer = context;
	(void)id;
	return wl_symbol_value(explorer->group, ++explorer->names);
}

static bool is_plain_scalar(const struct wl_value *value)
{
	return value && !value->table && !value->steps;
}

static const void *apply_and_note(void *context, enum wl_operator op, const void *left,
				  const void *right)
{
	struct explorer *explorer = context;
	const struct wl_value *a = left;
	const struct wl_value *b = right;
	if (!wl_compares(op) || !is_plain_scalar(a) || !is_plain_scalar(b) ||
	    !(a->symbol | b->symbol))
		return wl_combine(explorer->group, op, a, b);
	explorer->comparison = wl_mix(wl_mix(wl_mix(op, a->symbol), b->symbol),
				      (uint64_t)a->offset << 32 | b->offset);
	/* It is known by its address, so it cannot be the one that is remembered. */
	struct wl_value *outcome = WL_NEW(explorer->group->memory->arena, struct wl_value, 1);
	*outcome = *wl_range_value(explorer->group, 1);
	explorer->group->memory->bytes += sizeof(*outcome);
	return explorer->outcome = outcome;
}

static const struct wl_live_register *live_in(struct explorer *explorer,
					      const struct wl_block *block, size_t *count)
{
	return wl_live_registers(explorer->evaluator.slice,
				 (uint32_t)(block - explorer->code->blocks), count);
}

static struct party party_at(struct explorer *explorer, const struct wl_block *block,
			     uint32_t waves, uint32_t facts)
{
	size_t count = 0;
	const struct wl_live_register *live = live_in(explorer, block, &count);
	struct wl_cell *cells = WL_NEW(explorer->arena, struct wl_cell, count);
	wl_get_live_cells(&explorer->evaluator, live, count, cells);
	explorer->runner->work += count;
	return (struct party){ block, waves, facts, cells, explorer->varying, NULL };
}

static void join(struct explorer *explorer, struct party *party, const struct party *other)
{
	const struct wl_workgroup *group = explorer->group;
	size_t count = 0;
	const struct wl_live_register *live = live_in(explorer, party->block, &count);
	struct wl_cell *cells = WL_NEW(explorer->arena, struct wl_cell, count);
	wl_include_all(&party->varying, &other->varying);
	for (size_t i = 0; i < count; i++) {
		const struct wl_value *own = party->cells[i].value;
		const struct wl_value *value = other->cells[i].value;
		if (wl_same_value(group, own, value, other->waves)) {
			value = own;
		} else if (!wl_same_value(group, own, value, party->waves)) {
			value = wl_choose(group, wl_is_among(group, party->waves), own, value);
			wl_include(&party->varying, live[i].reg);
		}
		bool is_partial = party->cells[i].active_only || other->cells[i].active_only;
		cells[i] = (struct wl_cell){ value, value && is_partial };
	}
	party->cells = cells;
	party->waves |= other->waves;
	party->facts = wl_common_facts(explorer->code, party->facts, other->facts);
}

/* Waves that are about to end go first, so that the rest are known to be all that is left. */
static uint64_t turn_of(const struct wl_block *block)
{
	return (uint64_t)(block->successor_count != 0) << 32 | block->rank;
}

static const struct party *with_party(struct explorer *explorer, const struct party *list,
				      const struct party *party)
{
	struct party *first = WL_NEW(explorer->arena, struct party, 1);
	if (list && turn_of(list->block) < turn_of(party->block)) {
		*first = *list;
		first->next = with_party(explorer, list->next, party);
		return first;
	}
	*first = *party;
	first->next = list;
	if (list && list->block == party->block) {
		join(explorer, first, list);
		first->next = list->next;
	}
	return first;
}

static void forget_changes(struct explorer *explorer, struct party *party,
			   const struct wl_cell *before)
{
	size_t count = 0;
	live_in(explorer, party->block, &count);
	struct wl_cell *cells = WL_ZEROED(explorer->arena, struct wl_cell, count);
	for (size_t i = 0; i < count; i++)
		if (wl_same_value(explorer->group, party->cells[i].value, before[i].value,
				  party->waves))
			cells[i] = party->cells[i];
	party->cells = cells;
}

/* Counts a trip of the loop that `party` has come round. False if the run has gone far enough. */
static bool go_round(struct explorer *explorer, struct run *run, struct party *party)
{
	uint32_t header = party->block->rank;
	while (run->laps && run->laps->header > header)
		run->laps = run->laps->outer;
	const struct lap *last = run->laps && run->laps->header == header ? run->laps : NULL;
	unsigned trips = last ? last->trips + 1 : 1;
	/* The trips of nested loops count together, or the runs would multiply. */
	unsigned all_trips = 1;
	for (const struct lap *lap = run->laps; lap; lap = lap->outer)
		all_trips += lap->trips;
	bool is_guessed =
		run->guesses != (last ? last->guesses : 0) && (last || run->last_guess >= header);
	if (all_trips >= explorer->effort.guessed_trips && is_guessed && explorer->was_left[header])
		return false;
	if (trips > explorer->effort.known_trips + 1)
		return false;
	if (last && trips >= explorer->effort.known_trips)
		forget_changes(explorer, party, last->cells);
	struct lap *lap = WL_NEW(explorer->arena, struct lap, 1);
	*lap = (struct lap){ header, trips, run->guesses, party->cells,
			     last ? last->outer : run->laps };
	run->laps = lap;
	return true;
}

static void leave_loops(struct explorer *explorer, struct run *run, uint32_t rank)
{
	for (; run->laps && explorer->course.last_latch[run->laps->header] < rank;
	     run->laps = run->laps->outer)
		explorer->was_left[run->laps->header] = true;
}

static void end_waves(struct explorer *explorer, struct run *run, uint32_t waves)
{
	/* The others have yet to agree with what a leader guessed. */
	run->live &= run->has_led && waves & run->leader ? UINT32_MAX : ~waves;
	if (!run->live)
		leave_loops(explorer, run, WL_NONE);
}

static void extend_trail(struct explorer *explorer, struct run *run, uint32_t block, uint32_t waves)
{
	struct wl_trail *trail = WL_NEW(explorer->arena, struct wl_trail, 1);
	*trail = (struct wl_trail){ block, waves, run->trail };
	run->trail = trail;
	run->has_left_way_open |= block == WL_NONE;
}

/* Notes the blocks from `block` to its lead, as far as there is only one way. */
static void pass_idle_blocks(struct explorer *explorer, struct run *run, uint32_t block,
			     uint32_t waves)
{
	const struct wl_block *blocks = explorer->code->blocks;
	for (; wl_lead_of(explorer->evaluator.slice, block) != block;
	     block = blocks[block].successors[0]) {
		extend_trail(explorer, run, block, waves);
		explorer->runner->work++;
		if (blocks[block].successor_count > 1) {
			extend_trail(explorer, run, WL_NONE, waves);
			return;
		}
	}
}

/* Sends `waves` of the current party along an edge. False if the run ends there. */
static bool take_edge(struct explorer *explorer, struct run *run, const struct party *from,
		      uint32_t edge, uint32_t waves)
{
	const struct wl_code *code = explorer->code;
	uint32_t next = from->block->successors[edge];
	uint32_t to = wl_lead_of(explorer->evaluator.slice, next);
	if (to == WL_NOTHING_AHEAD) {
		end_waves(explorer, run, waves);
		return true;
	}
	uint32_t facts =
		wl_facts_across(code, from->facts, (uint32_t)(from->block - code->blocks), to);
	if (facts == WL_CANNOT_RUN)
		return false;
	pass_idle_blocks(explorer, run, next, waves);
	struct party party = party_at(explorer, &code->blocks[to], waves, facts);
	if (party.block->rank <= from->block->rank && !go_round(explorer, run, &party))
		return false;
	run->parties = with_party(explorer, run->parties, &party);
	return true;
}

/* Tells most values apart, without reading whole tables. */
static uint64_t hash_of(const struct wl_workgroup *group, const struct wl_value *value)
{
	if (!value)
		return 1;
	uint64_t last = wl_value_at(group, value, group->waves - 1, group->lanes - 1);
	return wl_mix(last << 32 | wl_value_at(group, value, 0, 1), value->steps);
}

/* Whether a run that has come to a guess differs from those before it, and there is room for it. */
static bool is_worth_following(struct explorer *explorer, const struct run *run,
			       const struct party *party)
{
	struct visit visit = { .state = wl_mix(run->history.key, run->doubtful),
			       .trips = party->waves,
			       .next = explorer->visits[party->block->rank] };
	for (const struct lap *lap = run->laps; lap; lap = lap->outer)
		visit.trips = wl_mix(visit.trips, (uint64_t)lap->header << 8 | lap->trips);
	size_t count = 0;
	live_in(explorer, party->block, &count);
	visit.state = wl_mix(visit.state, party->facts);
	for (size_t i = 0; i < count; i++)
		visit.state = wl_mix(visit.state, hash_of(explorer->group, party->cells[i].value));
	unsigned variants = 0;
	for (const struct visit *other = visit.next; other; other = other->next) {
		explorer->runner->work++;
		if (other->trips == visit.trips &&
		    (other->state == visit.state || ++variants == explorer->effort.variants))
			return false;
	}
	struct visit *kept = WL_NEW(explorer->arena, struct visit, 1);
	*kept = visit;
	explorer->visits[party->block->rank] = kept;
	return true;
}

/* Under an unknown EXEC no access is certain anyway, so a guess about that casts no doubt. */
static bool casts_doubt(const struct explorer *explorer, const struct run *run,
			const struct party *party)
{
	unsigned reg = wl_tested_register(explorer->code, party->block);
	if (reg == WL_EXEC)
		return wl_may_poll_lds(explorer->code, party->block);
	if (!reg || wl_holds(&explorer->varying, reg))
		return true;
	return party->waves == run->live ? run->has_led
					 : run->leader && run->leader != party->waves;
}

/* What the branch at the end of `block` compares, or 0 if that has no name. */
static uint64_t comparison_at(const struct explorer *explorer, const struct wl_block *block)
{
	bool is_named = wl_tested_register(explorer->code, block) == WL_SCC && explorer->outcome &&
			wl_evaluator_value(&explorer->evaluator, WL_SCC) == explorer->outcome &&
			!wl_holds(&explorer->varying, WL_SCC);
	return is_named ? explorer->comparison : 0;
}

static bool is_taken_if_set(const struct explorer *explorer, const struct wl_block *block)
{
	return explorer->code->insts[block->end - 1].op == WL_OP_S_CBRANCH_SCC1;
}

/* The edge that an earlier guess about the same comparison implies, or WL_NONE. */
static uint32_t decided_edge(struct explorer *explorer, const struct run *run,
			     const struct wl_block *block)
{
	uint64_t comparison = comparison_at(explorer, block);
	for (const struct decision *decision = comparison ? run->decisions : NULL; decision;
	     decision = decision->earlier, explorer->runner->work++)
		if (decision->comparison == comparison)
			return decision->holds == is_taken_if_set(explorer, block);
	return WL_NONE;
}

static void lead(struct explorer *explorer, struct run *run, const struct party *party,
		 uint32_t edge)
{
	struct decision *decision = WL_NEW(explorer->arena, struct decision, 1);
	*decision = (struct decision){ comparison_at(explorer, party->block),
				       edge == is_taken_if_set(explorer, party->block),
				       run->decisions };
	run->decisions = decision;
	run->leader = party->waves;
	run->has_led = true;
}

/* `sure` are the waves that can take only the one edge, or only the other. */
static void guess(struct explorer *explorer, const struct run *run, const struct party *party,
		  const uint32_t sure[2])
{
	if (!is_worth_following(explorer, run, party))
		return;
	bool is_doubtful = casts_doubt(explorer, run, party);
	const struct wl_rejoining *end_of_doubt = run->end_of_doubt;
	if (is_doubtful && !run->doubtful && party->waves == run->live && !run->has_led)
		end_of_doubt = wl_find_rejoining(explorer->evaluator.slice, party->block);
	for (uint32_t edge = 0; edge < party->block->successor_count; edge++) {
		struct run fork = *run;
		uint32_t others = edge < 2 ? sure[!edge] : 0;
		fork.guesses++;
		fork.end_of_doubt = end_of_doubt;
		fork.last_guess = party->block->rank;
		fork.doubtful |= is_doubtful ? party->waves : 0;
		if (!is_doubtful && party->waves != run->live &&
		    wl_tested_register(explorer->code, party->block) != WL_EXEC)
			lead(explorer, &fork, party, edge);
		uint32_t rank = wl_rank_ahead(&explorer->course, party->block, edge);
		for (const struct lap *lap = run->laps; lap; lap = lap->outer)
			explorer->was_left[lap->header] |=
				explorer->course.last_latch[lap->header] < rank;
		if (take_edge(explorer, &fork, party, edge, party->waves & ~others) &&
		    (!others || take_edge(explorer, &fork, party, !edge, others)))
			*WL_APPEND(explorer->arena, &explorer->queue) = fork;
	}
}

static void sample(struct explorer *explorer, const struct wl_operand *data, struct wl_step *step)
{
	struct wl_evaluator *evaluator = &explorer->evaluator;
	step->sample = wl_take_sample(evaluator, explorer->group, step->access);
	step->data = data ? wl_evaluator_value(evaluator, data->reg) : NULL;
}

static bool take_steps(struct explorer *explorer, struct run *run, const struct party *party)
{
	const struct wl_block *block = party->block;
	for (const struct wl_stop *stop =
		     &explorer->course.stops
			      .items[explorer->course.first_stop[block - explorer->code->blocks]];
	     stop->inst < block->end; stop++) {
		struct wl_step step = { .inst = stop->inst,
					.access = stop->access,
					.at = run->trail,
					.is_whole_workgroup = party->waves == run->live,
					.is_guessed = run->guesses || run->has_left_way_open,
					.is_led = run->has_led && !(run->leader & party->waves),
					.is_doubtful = run->doubtful & party->waves };
		if (step.access) {
			explorer->runner->is_reached[step.access - explorer->values->accesses] =
				true;
			sample(explorer, stop->data, &step);
		} else if (step.is_whole_workgroup) {
			run->doubtful = 0;
			run->has_led = false;
			run->end_of_doubt = NULL;
		} else if (step.is_doubtful) {
			/* Which barriers of the other waves this one meets is no longer known. */
			return false;
		}
		if (!explorer->runner->step(explorer->runner->context, &step, &run->history))
			return false;
	}
	return true;
}

/* From here it no longer matters which side each wave took, but for what the sides wrote. */
static void end_doubt(struct explorer *explorer, struct run *run, const struct wl_block *block)
{
	size_t count = 0;
	const struct wl_live_register *live = live_in(explorer, block, &count);
	for (size_t i = 0; i < count; i++)
		if (wl_holds(&run->end_of_doubt->written, live[i].reg) && live[i].reg != WL_EXEC &&
		    live[i].reg != WL_EXEC_HI) {
			wl_evaluator_set(&explorer->evaluator, live[i].reg, NULL);
			wl_include(&explorer->varying, live[i].reg);
		}
	run->doubtful = 0;
	run->end_of_doubt = NULL;
}

/* Takes the first party through its block. False if the run has ended or forked. */
static bool advance(struct explorer *explorer, struct run *run)
{
	const struct party *party = run->parties;
	const struct wl_block *block = party->block;
	struct wl_evaluator *evaluator = &explorer->evaluator;
	if (block->successor_count && block->rank >= explorer->course.horizon) {
		leave_loops(explorer, run, block->rank);
		return false;
	}
	run->parties = party->next;
	if (block->successor_count || !run->parties)
		leave_loops(explorer, run, block->rank);
	explorer->lanes.waves = party->waves;
	explorer->varying = party->varying;
	explorer->runner->work += WL_REGISTER_WORDS;
	uint32_t index = (uint32_t)(block - explorer->code->blocks);
	extend_trail(explorer, run, index, party->waves);
	wl_evaluator_enter(evaluator, index, party->cells);
	if (run->end_of_doubt && run->end_of_doubt->block == block && party->waves == run->live)
		end_doubt(explorer, run, block);
	if (!take_steps(explorer, run, party)) {
		explorer->runner->is_incomplete = true;
		return false;
	}
	if (!block->successor_count) {
		end_waves(explorer, run, party->waves);
		return true;
	}
	wl_evaluator_finish(evaluator, block);
	explorer->runner->work += (uint64_t)explorer->group->waves *
				  wl_track_variation(evaluator->slice, block, &explorer->varying);
	bool decides = wl_decides(evaluator->slice, index);
	if (!decides && block->successor_count > 1)
		extend_trail(explorer, run, WL_NONE, party->waves);
	if (!decides)
		return take_edge(explorer, run, party, 0, party->waves);

	uint32_t decided = decided_edge(explorer, run, block);
	if (decided != WL_NONE)
		return take_edge(explorer, run, party, decided, party->waves);
	const struct wl_value *taken = wl_evaluator_branch(evaluator, block);
	uint32_t sure[2];
	for (unsigned edge = 0; edge < 2; edge++)
		sure[edge] =
			party->waves & ~wl_waves_where(explorer->group, taken, !edge, party->waves);
	if ((sure[0] | sure[1]) != party->waves) {
		guess(explorer, run, party, sure);
		return false;
	}
	return (!sure[0] || take_edge(explorer, run, party, 0, sure[0])) &&
	       (!sure[1] || take_edge(explorer, run, party, 1, sure[1]));
}

static void start_at(struct explorer *explorer, uint32_t block, struct wl_history history)
{
	uint32_t waves = wl_first_waves(explorer->group->waves);
	wl_evaluator_start(&explorer->evaluator, block);
	wl_set_initial_values(&explorer->evaluator, &explorer->lanes, block);
	explorer->varying = (struct wl_registers){ 0 };
	wl_put_run(&explorer->varying, WL_VGPR0, 3, true);
	wl_include(&explorer->varying, WL_TTMP8);
	struct party party = party_at(explorer, &explorer->code->blocks[block], waves,
				      wl_facts_at(explorer->code, block));
	*WL_APPEND(explorer->arena, &explorer->queue) = (struct run){
		.parties = with_party(explorer, NULL, &party), .history = history, .live = waves
	};
}

void wl_run_workgroup(const struct wl_code *code, const struct wl_values *values,
		      struct wl_runner *runner, struct wl_history start)
{
	struct wl_arena *arena = values->launch.group.arena;
	struct explorer *explorer = WL_ZEROED(arena, struct explorer, 1);
	explorer->domain = wl_value_domain;
	explorer->domain.name = new_name;
	explorer->domain.apply = apply_and_note;
	explorer->lanes = (struct wl_value_context){ .launch = &values->launch };
	explorer->arena = arena;
	explorer->values = values;
	explorer->code = code;
	explorer->group = &values->launch.group;
	explorer->runner = runner;
	explorer->effort = code->inst_count <= MOST_THOROUGH_INSTS ? thorough : brief;
	/* Runs that know different facts go different ways, so more are needed to reach it all. */
	if (code->paths)
		explorer->effort.variants *= explorer->effort.variants;
	explorer->visits = WL_ZEROED(arena, const struct visit *, code->block_count);
	explorer->was_left = WL_ZEROED(arena, bool, code->block_count);
	explorer->course = wl_course_of(code, values, runner->is_watched);
	wl_evaluator_init(&explorer->evaluator, explorer->course.slice, &explorer->domain, explorer,
			  explorer->group->memory);

	for (uint32_t block = 0; block < code->block_count; block++)
		if (code->blocks[block].is_entry &&
		    code->blocks[block].first < code->own_inst_count)
			start_at(explorer, block, start);
	for (size_t n = 0; n < explorer->queue.count; n++) {
		struct run run = explorer->queue.items[n];
		while (run.parties && runner->work <= runner->budget && advance(explorer, &run))
			;
	}
	runner->is_incomplete |= runner->work > runner->budget;
}
