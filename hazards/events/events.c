/*
 * A forward dataflow over bit sets finds the instructions that meet a pending hazard on some path.
 * A walk back from each then finds its cause, and drops it if every path from a cause passes a
 * guard that was already asked for.
 */
#include "hazards/events/events.h"

/* For one row's walks back, which can each be as long as the function. */
enum {
	STEPS_PER_INST = 256,
	SPARE_STEPS = 1 << 25,
};

static const struct wl_rule_table *const tables[] = { &wl_gfx10_event_rows, &wl_sgpr_event_rows,
						      &wl_memory_event_rows };
WL_ASSERT_LANE_HOLDS(tables);

void wl_plan_events(struct wl_event_plan *plan, const struct wl_processor *processor,
		    const struct wl_check_options *options, struct wl_kinds *kinds)
{
	for (size_t t = 0; t < WL_COUNT_OF(tables); t++) {
		const struct wl_event_row *rows = tables[t]->rows;
		for (size_t n = 0; n < tables[t]->count; n++) {
			if (!wl_rule_wanted(processor, options, &rows[n].rule))
				continue;
			kinds->lanes[WL_EVENT_FIRST][plan->row_count].pattern = &rows[n].first;
			kinds->lanes[WL_EVENT_SECOND][plan->row_count].pattern = &rows[n].second;
			plan->rows[plan->row_count++] = &rows[n];
		}
	}
}

/* The pending sets that the guards reported before an instruction would clear, as bits. */
struct assumed_guards {
	uint8_t for_all;  /* reported at the rule's own severity */
	uint8_t for_mild; /* reported at a lower one, so they hide nothing graver */
};

/* What has been passed on the way back. It fits the state of a walk. */
union path {
	struct {
		uint32_t drained;
		uint8_t salus;
		uint8_t mildly_guarded;
	};
	uint64_t state;
};

/* An instruction that needs bits which may be pending. */
struct suspect {
	wl_bits at_stake[WL_PENDING_SETS];
	uint32_t inst;
};

/* Where the suspects from a block's last visit stand in the list. */
struct suspects {
	uint32_t first, end;
};

struct engine {
	struct wl_analysis *analysis;
	const struct wl_code *code;
	const struct wl_event_row *row;
	wl_rows row_bit;
	uint64_t stepped_classes;
	struct wl_event_state *entering; /* for each block */
	struct suspects *suspects_of;	 /* likewise */
	WL_LIST(struct suspect) suspects;
	struct wl_path_walk walk, spare_walk;
	struct assumed_guards *guards; /* for each instruction, or null */
	int64_t steps_left;

	/* The gravest conflict that the present walk has found, if its `inst` is set. */
	struct wl_conflict worst;
	uint32_t via;
};

static wl_bits any_of(const wl_bits pending[WL_PENDING_SETS])
{
	return pending[0] | pending[1] | pending[2];
}

static uint8_t sets_of(const wl_bits pending[WL_PENDING_SETS])
{
	return (uint8_t)((pending[0] != 0) | (pending[1] != 0) << 1 | (pending[2] != 0) << 2);
}

static bool keep_common(wl_bits pending[WL_PENDING_SETS], const wl_bits other[WL_PENDING_SETS])
{
	for (unsigned set = 0; set < WL_PENDING_SETS; set++)
		pending[set] &= other[set];
	return any_of(pending);
}

static bool takes_part(const struct engine *engine, uint32_t index)
{
	return engine->code->insts[index].classes & engine->stepped_classes;
}

/* Whether the instruction makes any of the bits pending. If so, `caused` has those. */
static bool is_cause(const struct engine *engine, uint32_t index,
		     const wl_bits pending[WL_PENDING_SETS], struct wl_event_state *caused)
{
	if (!(engine->analysis->classified.kinds[index]->rows[WL_EVENT_FIRST] & engine->row_bit))
		return false;
	*caused = (struct wl_event_state){ .marked = WL_ALL_BITS };
	engine->row->step(engine->code, &engine->code->insts[index], caused);
	return keep_common(caused->pending, pending);
}

/* Keeps the bits that outlast the instruction and any guard before it. */
static bool outlasts(const struct engine *engine, uint32_t index, wl_bits pending[WL_PENDING_SETS])
{
	struct wl_event_state state = { WL_ALL_BITS, { pending[0], pending[1], pending[2] } };
	unsigned guarded = engine->guards ? engine->guards[index].for_all : 0;
	engine->row->step(engine->code, &engine->code->insts[index], &state);
	for (unsigned set = 0; guarded && set < WL_PENDING_SETS; set++)
		if (guarded >> set & 1)
			state.pending[set] = 0;
	return keep_common(pending, state.pending);
}

static void pass(const struct engine *engine, uint32_t index, union path *path)
{
	const struct wl_inst *inst = &engine->code->insts[index];
	if (inst->classes & WL_SALU && !(inst->classes & WL_SOPP) &&
	    path->salus < WL_MOST_SALU_COUNTED)
		path->salus++;
	if (engine->row->watched_counters)
		path->drained |=
			wl_drains_of(engine->code->processor, inst) & engine->row->watched_counters;
	if (engine->guards)
		path->mildly_guarded |= engine->guards[index].for_mild;
}

/* Keeps the conflict if it is the gravest so far. True if the path need not be followed on. */
static bool consider(struct engine *engine, const struct wl_inst *inst, const struct wl_inst *cause,
		     const struct wl_span *span, const wl_bits pending[WL_PENDING_SETS])
{
	const struct wl_event_row *row = engine->row;
	union path path = { .state = span->state };
	struct wl_conflict conflict = { .pending = { pending[0], pending[1], pending[2] },
					.inst = inst,
					.cause = cause,
					.cause_block = span->block,
					.spare_walk = &engine->spare_walk,
					.salu_between = path.salus,
					.drained_between = path.drained,
					.severity = row->rule.severity,
					.guard = row->guard };
	if (row->assess && !row->assess(engine->code, &conflict))
		return false;
	bool is_mild = conflict.severity < row->rule.severity;
	bool is_guarded = is_mild && !(sets_of(conflict.pending) & ~path.mildly_guarded);
	if (!is_guarded && (!engine->worst.inst || conflict.severity > engine->worst.severity)) {
		engine->worst = conflict;
		engine->via = span->via;
	}
	return !is_mild || !row->assesses_each_pair;
}

static void search_span(struct engine *engine, const struct wl_inst *inst, struct wl_span *span,
			const wl_bits at_stake[WL_PENDING_SETS])
{
	wl_bits pending[WL_PENDING_SETS] = { at_stake[0], at_stake[1], at_stake[2] };
	struct wl_event_state caused;
	union path path = { .state = span->state };
	for (uint32_t i = span->end; i-- > span->first; engine->steps_left--) {
		if (takes_part(engine, i) &&
		    ((is_cause(engine, i, pending, &caused) &&
		      consider(engine, inst, &engine->code->insts[i], span, caused.pending)) ||
		     !outlasts(engine, i, pending)))
			return;
		pass(engine, i, &path);
		span->state = path.state;
	}
	wl_walk_on(&engine->walk, span);
	if (!engine->code->blocks[span->block].is_entry || !engine->row->enter)
		return;
	caused = (struct wl_event_state){ 0 };
	engine->row->enter(engine->code, &caused);
	if (keep_common(caused.pending, pending))
		consider(engine, inst, NULL, span, caused.pending);
}

static void name_first_run(struct wl_hazard *hazard, wl_bits sgprs)
{
	hazard->reg = (uint16_t)wl_take_row(&sgprs);
	for (hazard->count = 1; sgprs && wl_take_row(&sgprs) == hazard->reg + hazard->count;)
		hazard->count++;
}

static void report(struct engine *engine, uint32_t index)
{
	const struct wl_event_row *row = engine->row;
	const struct wl_conflict *conflict = &engine->worst;
	struct wl_arena *arena = engine->analysis->arena;
	uint32_t cause =
		conflict->cause ? (uint32_t)(conflict->cause - engine->code->insts) : WL_NONE;
	struct wl_hazard *hazard = wl_add_hazard(engine->analysis, &row->rule, index, cause);
	hazard->severity = conflict->severity;
	hazard->via = engine->via;
	wl_add_row_guard(hazard, &conflict->guard);
	hazard->message = conflict->excuse ? wl_arena_printf(arena, "by the rule, %s; but %s",
							     row->message, conflict->excuse)
					   : row->message;
	hazard->cause_label = row->cause_label;
	hazard->help = row->help;
	if (row->pending_are_sgprs)
		name_first_run(hazard, any_of(conflict->pending));

	if (!engine->guards)
		engine->guards = WL_ZEROED(arena, struct assumed_guards, engine->code->inst_count);
	struct assumed_guards *guards = &engine->guards[index];
	*(conflict->severity < row->rule.severity ? &guards->for_mild : &guards->for_all) |=
		sets_of(conflict->pending);
}

static void find_cause(struct engine *engine, uint32_t block, uint32_t index,
		       const wl_bits at_stake[WL_PENDING_SETS])
{
	const struct wl_conflict *worst = &engine->worst;
	if (engine->steps_left < 0) {
		engine->analysis->unfinished =
			"too many hazards lie far from their causes to trace";
		return;
	}
	engine->worst.inst = NULL;
	wl_start_walk(&engine->walk, block, index);
	for (struct wl_span span; wl_next_span(&engine->walk, &span);) {
		search_span(engine, &engine->code->insts[index], &span, at_stake);
		if (worst->inst && worst->severity == engine->row->rule.severity)
			break;
	}
	if (worst->inst)
		report(engine, index);
}

static void meet(struct engine *engine, uint32_t index, struct wl_event_state *state)
{
	wl_bits at_stake[WL_PENDING_SETS] = { 0 };
	if (engine->row->needs)
		engine->row->needs(engine->code, &engine->code->insts[index], at_stake);
	else
		memset(at_stake, 0xff, sizeof(at_stake));
	if (!keep_common(at_stake, state->pending))
		return;
	*WL_APPEND(engine->analysis->arena, &engine->suspects) =
		(struct suspect){ { at_stake[0], at_stake[1], at_stake[2] }, index };
	/* The guard for this instruction serves the later ones that meet the same bits. */
	for (unsigned set = 0; set < WL_PENDING_SETS && !engine->row->assesses_each_pair; set++)
		state->pending[set] &= ~at_stake[set];
}

static struct wl_event_state run_block(struct engine *engine, uint32_t b)
{
	const struct wl_code *code = engine->code;
	const struct wl_kind *const *kinds = engine->analysis->classified.kinds;
	struct wl_event_state state = engine->entering[b];
	const wl_rows row_bit = engine->row_bit;
	bool is_pending = any_of(state.pending);
	engine->suspects_of[b].first = (uint32_t)engine->suspects.count;
	for (uint32_t i = code->blocks[b].first, end = code->blocks[b].end; i < end; i++) {
		if (!takes_part(engine, i))
			continue;
		if (!is_pending) {
			if ((i = wl_next_matching(kinds, i, end, WL_EVENT_FIRST, row_bit)) == end)
				break;
		} else if (kinds[i]->rows[WL_EVENT_SECOND] & row_bit) {
			meet(engine, i, &state);
		}
		engine->row->step(code, &code->insts[i], &state);
		is_pending = any_of(state.pending);
	}
	engine->suspects_of[b].end = (uint32_t)engine->suspects.count;
	return state;
}

static bool join(struct wl_event_state *into, const struct wl_event_state *other)
{
	wl_bits added = other->marked & ~into->marked;
	into->marked |= other->marked;
	for (unsigned set = 0; set < WL_PENDING_SETS; set++) {
		added |= other->pending[set] & ~into->pending[set];
		into->pending[set] |= other->pending[set];
	}
	return added;
}

static void run_row(struct engine *engine, bool has_first)
{
	const struct wl_code *code = engine->code;
	struct wl_arena *arena = engine->analysis->arena;
	engine->steps_left = (int64_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS;
	engine->entering = WL_ZEROED(arena, struct wl_event_state, code->block_count);
	engine->suspects_of = WL_ZEROED(arena, struct suspects, code->block_count);
	for (uint32_t b = 0; engine->row->enter && b < code->block_count; b++)
		if (code->blocks[b].is_entry)
			engine->row->enter(code, &engine->entering[b]);

	struct wl_worklist work = wl_worklist(arena, code);
	for (uint32_t b = 0; (b = wl_next_block(&work)) != WL_NONE;) {
		if (!has_first && !any_of(engine->entering[b].pending))
			continue;
		struct wl_event_state state = run_block(engine, b);
		const struct wl_block *block = &code->blocks[b];
		for (uint32_t n = 0; n < block->onward_count; n++)
			if (join(&engine->entering[block->onward[n]], &state))
				wl_revisit(&work, block->onward[n]);
	}
	for (uint32_t rank = 0; engine->suspects.count && rank < code->block_count; rank++) {
		uint32_t b = code->order[rank];
		for (uint32_t n = engine->suspects_of[b].first; n < engine->suspects_of[b].end; n++)
			find_cause(engine, b, engine->suspects.items[n].inst,
				   engine->suspects.items[n].at_stake);
	}
}

void wl_run_event_rows(struct wl_analysis *analysis, const struct wl_event_plan *plan)
{
	const wl_rows *present = analysis->classified.present;
	for (wl_rows rows = present[WL_EVENT_SECOND]; rows;) {
		unsigned index = wl_take_row(&rows);
		const struct wl_event_row *row = plan->rows[index];
		bool has_first = present[WL_EVENT_FIRST] & wl_row_bit(index);
		if (!(has_first || row->enter) ||
		    (row->can_occur && !row->can_occur(analysis->code)))
			continue;
		const struct wl_path_walk walk = { .arena = analysis->arena,
						   .code = analysis->code };
		struct engine engine = { .analysis = analysis,
					 .code = analysis->code,
					 .row = row,
					 .row_bit = wl_row_bit(index),
					 .stepped_classes =
						 row->concerns ? row->concerns : UINT64_MAX,
					 .walk = walk,
					 .spare_walk = walk };
		run_row(&engine, has_first);
	}
}
