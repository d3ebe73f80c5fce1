/*
 * A forward dataflow over bit sets finds the instructions that meet an armed hazard on some path.
 * A walk back from each then finds its cause, and drops it if every path from a cause passes a
 * guard that was already asked for.
 */
#include "analyzer/flow/walk.h"
#include "hazards/plan.h"

static const struct wl_rule_table *const tables[] = { &wl_gfx10_event_rows, &wl_sgpr_event_rows,
						      &wl_memory_event_rows };

void wl_plan_events(struct wl_event_plan *plan, const struct wl_processor *processor,
		    const struct wl_check_options *options, struct wl_kinds *kinds)
{
	for (size_t t = 0; t < WL_COUNT_OF(tables); t++) {
		const struct wl_event_row *rows = tables[t]->rows;
		for (size_t n = 0; n < tables[t]->count; n++) {
			if (!wl_rule_wanted(processor, options, &rows[n].rule))
				continue;
			kinds->patterns[WL_EVENT_FIRST][plan->row_count] = &rows[n].first;
			kinds->patterns[WL_EVENT_SECOND][plan->row_count] = &rows[n].second;
			plan->rows[plan->row_count++] = &rows[n];
		}
	}
}

wl_bits wl_sgprs_written(const struct wl_inst *inst)
{
	wl_bits bits = 0;
	if (inst->classes & WL_WRITES_SGPR)
		WL_FOR_DEFS(def, inst)
			bits |= wl_sgpr_bits(def->reg, def->count);
	return bits;
}

wl_bits wl_sgprs_read(const struct wl_inst *inst)
{
	wl_bits bits = 0;
	if (inst->classes & WL_READS_SGPR)
		WL_FOR_USES(use, inst)
			bits |= wl_sgpr_bits(use->reg, use->count);
	return bits;
}

struct engine {
	struct wl_analysis *analysis;
	const struct wl_code *code;
	const struct wl_event_row *row;
	uint64_t row_bit;
	bool can_arm;			 /* some instruction is a `first` of the row */
	struct wl_event_state *entering; /* for each block */
	bool reporting, struck;
	struct wl_path_walk walk;
	uint8_t *guarded; /* for each instruction: the armed sets that its assumed guard clears */
};

static wl_bits any_of(const wl_bits armed[WL_ARMED_SETS])
{
	return armed[0] | armed[1] | armed[2];
}

static bool keep_common(wl_bits armed[WL_ARMED_SETS], const wl_bits other[WL_ARMED_SETS])
{
	for (unsigned set = 0; set < WL_ARMED_SETS; set++)
		armed[set] &= other[set];
	return any_of(armed);
}

/* Whether the instruction arms any of the strike's bits. If so, only those are kept. */
static bool is_cause(const struct engine *engine, uint32_t index, struct wl_strike *strike)
{
	if (!(engine->analysis->classified.kinds[index]->rows[WL_EVENT_FIRST] & engine->row_bit))
		return false;
	struct wl_event_state state = { .marked = ~(wl_bits)0 };
	struct wl_strike caused = *strike;
	caused.cause = &engine->code->insts[index];
	engine->row->step(engine->code, caused.cause, &state);
	if (!keep_common(caused.armed, state.armed) ||
	    (engine->row->judge && !engine->row->judge(engine->code, &caused)))
		return false;
	*strike = caused;
	return true;
}

/* Keeps the bits that outlast the instruction and any guard before it. */
static bool outlasts(const struct engine *engine, uint32_t index, wl_bits armed[WL_ARMED_SETS])
{
	struct wl_event_state state = { .marked = ~(wl_bits)0 };
	memcpy(state.armed, armed, sizeof(state.armed));
	engine->row->step(engine->code, &engine->code->insts[index], &state);
	for (unsigned set = 0; engine->guarded && set < WL_ARMED_SETS; set++)
		if (engine->guarded[index] >> set & 1)
			state.armed[set] = 0;
	return keep_common(armed, state.armed);
}

/* Looks through one span. True if `strike` is now complete. */
static bool search_span(struct engine *engine, struct wl_span *span, struct wl_strike *strike)
{
	for (uint32_t i = span->end; i-- > span->first;) {
		strike->salu_between = (unsigned)span->state;
		if (is_cause(engine, i, strike))
			return true;
		if (!outlasts(engine, i, strike->armed))
			return false;
		if (engine->code->insts[i].classes & WL_SALU &&
		    !(engine->code->insts[i].classes & WL_SOPP) &&
		    span->state < WL_MOST_SALU_COUNTED)
			span->state++;
	}
	wl_walk_on(&engine->walk, span);
	if (!engine->code->blocks[span->block].is_entry || !engine->row->enter)
		return false;
	struct wl_event_state state = { 0 };
	engine->row->enter(engine->code, &state);
	return keep_common(strike->armed, state.armed) &&
	       (!engine->row->judge || engine->row->judge(engine->code, strike));
}

static void report(struct engine *engine, const struct wl_strike *strike, uint32_t via)
{
	const struct wl_event_row *row = engine->row;
	const struct wl_inst *insts = engine->code->insts;
	uint32_t index = (uint32_t)(strike->inst - insts);
	if (!wl_rule_active(engine->analysis, strike->rule))
		return;
	struct wl_hazard *hazard =
		wl_add_hazard(engine->analysis, strike->rule, index,
			      strike->cause ? (uint32_t)(strike->cause - insts) : WL_NONE);
	hazard->via = via;
	hazard->guard = wl_guard_of(strike->cure);
	hazard->message = row->message;
	hazard->cause_label = row->cause_label;
	hazard->help = row->help;
	if (row->armed_sets_are_sgprs) {
		wl_bits regs = any_of(strike->armed);
		while (!(regs >> hazard->reg & 1))
			hazard->reg++;
		while (hazard->reg + hazard->count < WL_SGPR_END &&
		       regs >> (hazard->reg + hazard->count) & 1)
			hazard->count++;
	}
	if (strike->rule->severity < row->rule.severity)
		return;
	if (!engine->guarded)
		engine->guarded =
			WL_ZEROED(engine->analysis->arena, uint8_t, engine->code->inst_count);
	for (unsigned set = 0; set < WL_ARMED_SETS; set++)
		engine->guarded[index] |= (uint8_t)((strike->armed[set] != 0) << set);
}

static void confirm(struct engine *engine, uint32_t block, uint32_t index,
		    const wl_bits armed[WL_ARMED_SETS])
{
	struct wl_strike mildest = { 0 };
	uint32_t via = WL_NONE;
	wl_start_walk(&engine->walk, block, index);
	for (struct wl_span span; wl_next_span(&engine->walk, &span);) {
		struct wl_strike strike = { .inst = &engine->code->insts[index],
					    .rule = &engine->row->rule,
					    .cure = engine->row->cure };
		memcpy(strike.armed, armed, sizeof(strike.armed));
		if (!search_span(engine, &span, &strike))
			continue;
		if (strike.rule == &engine->row->rule) {
			report(engine, &strike, span.via);
			return;
		}
		mildest = strike;
		via = span.via;
	}
	if (mildest.rule)
		report(engine, &mildest, via);
}

static void meet(struct engine *engine, uint32_t block, uint32_t index,
		 struct wl_event_state *state)
{
	wl_bits armed[WL_ARMED_SETS] = { 0 };
	if (engine->row->threats)
		engine->row->threats(engine->code, &engine->code->insts[index], armed);
	else
		memset(armed, 0xff, sizeof(armed));
	if (!keep_common(armed, state->armed))
		return;
	engine->struck = true;
	if (engine->reporting)
		confirm(engine, block, index, armed);
	/* Later instructions that meet the same bits would be cured by the same guard. */
	for (unsigned set = 0; set < WL_ARMED_SETS && !engine->row->judge_may_acquit; set++)
		state->armed[set] &= ~armed[set];
}

static struct wl_event_state run_block(struct engine *engine, uint32_t b)
{
	const struct wl_code *code = engine->code;
	const struct wl_kind *const *kinds = engine->analysis->classified.kinds;
	struct wl_event_state state = engine->entering[b];
	bool armed = any_of(state.armed);
	const uint64_t row_bit = engine->row_bit;
	for (uint32_t i = code->blocks[b].first, end = code->blocks[b].end; i < end; i++) {
		if (!armed && (i = wl_next_matching(kinds, i, end, WL_EVENT_FIRST, row_bit)) == end)
			break;
		if (armed && kinds[i]->rows[WL_EVENT_SECOND] & row_bit)
			meet(engine, b, i, &state);
		engine->row->step(code, &code->insts[i], &state);
		armed = any_of(state.armed);
	}
	return state;
}

static bool join(struct wl_event_state *into, const struct wl_event_state *other)
{
	wl_bits added = other->marked & ~into->marked;
	into->marked |= other->marked;
	for (unsigned set = 0; set < WL_ARMED_SETS; set++) {
		added |= other->armed[set] & ~into->armed[set];
		into->armed[set] |= other->armed[set];
	}
	return added;
}

static void run_row(struct engine *engine)
{
	const struct wl_code *code = engine->code;
	struct wl_arena *arena = engine->analysis->arena;
	engine->entering = WL_ZEROED(arena, struct wl_event_state, code->block_count);
	for (uint32_t b = 0; engine->row->enter && b < code->block_count; b++)
		if (code->blocks[b].is_entry)
			engine->row->enter(code, &engine->entering[b]);

	struct wl_worklist work = wl_worklist(arena, code);
	for (uint32_t b = 0; (b = wl_next_block(&work)) != WL_NONE;) {
		if (!engine->can_arm && !any_of(engine->entering[b].armed))
			continue;
		struct wl_event_state state = run_block(engine, b);
		for (uint32_t s = 0; s < code->blocks[b].onward_count; s++)
			if (join(&engine->entering[code->blocks[b].onward[s]], &state))
				wl_revisit(&work, code->blocks[b].onward[s]);
	}
	engine->reporting = true;
	for (uint32_t rank = 0; engine->struck && rank < code->block_count; rank++)
		run_block(engine, code->order[rank]);
}

void wl_check_events(struct wl_analysis *analysis)
{
	const uint64_t *present = analysis->classified.present;
	for (uint64_t rows = present[WL_EVENT_SECOND]; rows;) {
		unsigned index = wl_take_bit(&rows);
		struct engine engine = { .analysis = analysis,
					 .code = analysis->code,
					 .row = analysis->plan->events.rows[index],
					 .row_bit = UINT64_C(1) << index,
					 .can_arm = present[WL_EVENT_FIRST] >> index & 1,
					 .walk = { .arena = analysis->arena,
						   .code = analysis->code } };
		if ((engine.can_arm || engine.row->enter) &&
		    (!engine.row->can_occur || engine.row->can_occur(analysis->code)))
			run_row(&engine);
	}
}
