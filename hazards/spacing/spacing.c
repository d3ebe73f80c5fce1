/* The exact search: from a candidate backward, along every path, until all windows have closed. */
#include "hazards/plan.h"

enum {
	SEVERITIES = WL_ERROR + 1
};

/* What has been passed on the way back. It fits the state of a walk. */
struct path {
	uint8_t distance;
	uint8_t assumed[SEVERITIES]; /* by guards that were reported at each severity or above */
	uint8_t credit;	      /* the time that XDL instructions spend waiting for their pipe */
	uint8_t since_matrix; /* 1 + the distance to the XDL instruction last passed, or 0 */
	uint16_t followed;
};

struct breach {
	unsigned shortfall;
	const struct wl_spacing_row *row;
	struct wl_pair pair;
	unsigned need;
	uint32_t via;
};

struct search {
	struct wl_spacing *spacing;
	struct wl_pair pair;
	struct path path;
	uint32_t via;
	struct breach worst[SEVERITIES];
};

/* An XDL instruction cannot issue until the one before it has had its passes. */
static unsigned credit_after(const struct search *search, const struct wl_inst *inst)
{
	const struct path *path = &search->path;
	if (!path->since_matrix || !(inst->classes & WL_XDL))
		return path->credit;
	if (inst->classes & WL_WMMA)
		return WL_LONGEST_WINDOW;
	unsigned wait = inst->passes > path->since_matrix
				? (unsigned)(inst->passes - path->since_matrix)
				: 0;
	return path->credit + wait < WL_LONGEST_WINDOW ? path->credit + wait : WL_LONGEST_WINDOW;
}

static bool reads_it(const struct wl_pair *pair)
{
	const struct wl_operand *operand = pair->second_operand;
	return operand && operand >= pair->second->operands + pair->second->defs &&
	       operand->role != WL_OLD;
}

/* Of an instruction that works in place, reading too early is the better description. */
static bool is_worse(const struct wl_pair *pair, unsigned shortfall, const struct breach *worst)
{
	return shortfall > worst->shortfall ||
	       (shortfall == worst->shortfall && pair->first == worst->pair.first &&
		reads_it(pair) && worst->pair.second_operand && !reads_it(&worst->pair));
}

static void judge_pair(struct search *search, const struct wl_spacing_row *row)
{
	struct wl_pair pair = search->pair;
	pair.window = row->distance;
	pair.rule = &row->rule;
	pair.severity = row->rule.severity;
	unsigned need = row->need ? row->need(&pair) : row->distance;
	if (pair.severity > pair.rule->severity)
		pair.severity = pair.rule->severity;
	unsigned have = pair.distance + search->path.assumed[pair.severity];
	if (have >= need)
		return;
	if (row->earns_matrix_credit && pair.first->classes & WL_XDL &&
	    have + credit_after(search, pair.first) >= need) {
		if (!pair.rule->in_llvm22)
			return;
		pair.rule = &wl_matrix_credit_rule;
		pair.severity = WL_NOTE;
		have = pair.distance + search->path.assumed[WL_NOTE];
	}

	const struct wl_analysis *analysis = search->spacing->analysis;
	struct breach *worst = &search->worst[pair.severity];
	if (have < need && is_worse(&pair, need - have, worst) &&
	    pair.severity >= analysis->options->severity && wl_rule_active(analysis, pair.rule))
		*worst = (struct breach){ need - have, row, pair, need, search->via };
}

static bool counts_register(const struct wl_spacing_row *row, const struct wl_operand *a,
			    const struct wl_operand *b)
{
	unsigned shared = a->reg > b->reg ? a->reg : b->reg;
	return shared >= row->lowest_register && (!row->register_end || shared < row->register_end);
}

static void judge_rows(struct search *search, uint64_t rows)
{
	const struct wl_spacing_plan *plan = search->spacing->plan;
	struct wl_pair *pair = &search->pair;
	pair->first_operand = NULL;
	pair->second_operand = NULL;
	for (uint64_t left = rows & plan->without_operands; left;)
		judge_pair(search, plan->rows[wl_take_bit(&left)]);

	WL_FOR_OPERANDS(a, pair->first) {
		uint64_t first_rows = rows & plan->by_operand[0][wl_operand_slot(pair->first, a)];
		if (!first_rows || !wl_may_touch(pair->second, a->reg, a->count))
			continue;
		WL_FOR_OPERANDS(b, pair->second) {
			if (!wl_overlaps(a, b->reg, b->count))
				continue;
			pair->first_operand = a;
			pair->second_operand = b;
			uint64_t left =
				first_rows & plan->by_operand[1][wl_operand_slot(pair->second, b)];
			while (left) {
				const struct wl_spacing_row *row = plan->rows[wl_take_bit(&left)];
				if (counts_register(row, a, b))
					judge_pair(search, row);
			}
		}
	}
}

static uint8_t add_capped(unsigned a, unsigned b)
{
	return (uint8_t)(a + b < WL_LONGEST_WINDOW ? a + b : WL_LONGEST_WINDOW);
}

/* A guard that stands before the instruction `index` counts for its severity and those below. */
static void pass_assumed_guards(struct search *search, uint32_t index)
{
	if (!search->spacing->assumed)
		return;
	unsigned sum = 0;
	for (int severity = WL_ERROR; severity >= WL_NOTE; severity--) {
		sum += search->spacing->assumed[index][severity];
		search->path.assumed[severity] = add_capped(search->path.assumed[severity], sum);
	}
}

/* Whether any of `rows` is still open beyond the span. At most one of them follows its path. */
static bool search_span(struct search *search, const struct wl_span *span, uint64_t rows)
{
	const struct wl_spacing *spacing = search->spacing;
	const struct wl_spacing_plan *plan = spacing->plan;
	const struct wl_kind *const *kinds = spacing->analysis->classified.kinds;
	const struct wl_spacing_row *follower =
		rows & plan->following ? plan->rows[__builtin_ctzll(rows)] : NULL;
	enum wl_lane lane = wl_first_lane(spacing->clock);
	struct path *path = &search->path;

	for (uint32_t i = span->end; i-- > span->first;) {
		const struct wl_inst *inst = &search->pair.code->insts[i];
		search->pair.first = inst;
		search->pair.distance = path->distance;
		search->pair.path = path->followed;
		uint64_t matching = kinds[i]->rows[lane] & rows & plan->open_at[path->distance];
		if (matching)
			judge_rows(search, matching);

		unsigned ticks = wl_ticks(spacing, spacing->clock, inst);
		path->distance = add_capped(path->distance, ticks);
		pass_assumed_guards(search, i);
		if (!(rows & plan->open_at[add_capped(path->distance, path->assumed[WL_ERROR])]))
			return false;
		if (follower) {
			int followed = follower->follow(&search->pair);
			if (followed == WL_PATH_ENDS)
				return false;
			path->followed = (uint16_t)followed;
		}
		if (inst->classes & WL_XDL && rows & plan->crediting) {
			path->credit = (uint8_t)credit_after(search, inst);
			path->since_matrix = 1;
		} else if (path->since_matrix) {
			path->since_matrix = add_capped(path->since_matrix, ticks);
		}
	}
	return true;
}

static void search_rows(struct search *search, struct wl_candidate candidate, uint64_t rows)
{
	_Static_assert(sizeof(struct path) == sizeof(uint64_t), "a path is the state of a walk");
	search->path = (struct path){ 0 };
	search->via = WL_NONE;
	pass_assumed_guards(search, candidate.inst);
	if (candidate.earliest != WL_NONE) {
		search_span(search,
			    &(struct wl_span){ .first = candidate.earliest, .end = candidate.inst },
			    rows);
		return;
	}
	struct wl_path_walk *walk = &search->spacing->walk;
	wl_start_walk(walk, candidate.block, candidate.inst);
	for (struct wl_span span; wl_next_span(walk, &span);) {
		if (walk->next > 1)
			memcpy(&search->path, &span.state, sizeof(span.state));
		search->via = span.via;
		if (search_span(search, &span, rows)) {
			memcpy(&span.state, &search->path, sizeof(span.state));
			wl_walk_on(walk, &span);
		}
	}
}

static void search_candidate(struct search *search, struct wl_spacing *spacing,
			     struct wl_candidate candidate)
{
	const struct wl_code *code = spacing->analysis->code;
	search->spacing = spacing;
	search->pair.code = code;
	search->pair.second = &code->insts[candidate.inst];
	for (unsigned severity = 0; severity < SEVERITIES; severity++)
		search->worst[severity].shortfall = 0;

	uint64_t following = candidate.rows & spacing->plan->following;
	if (candidate.rows != following)
		search_rows(search, candidate, candidate.rows & ~following);
	while (following)
		search_rows(search, candidate, UINT64_C(1) << wl_take_bit(&following));
}

unsigned wl_spacing_shortfall(struct wl_spacing *spacing, struct wl_candidate candidate)
{
	struct search search;
	search_candidate(&search, spacing, candidate);
	unsigned shortfall = 0;
	for (unsigned severity = 0; severity < SEVERITIES; severity++)
		if (search.worst[severity].shortfall > shortfall)
			shortfall = search.worst[severity].shortfall;
	return shortfall;
}

static bool has_own_cure(const struct wl_spacing_row *row)
{
	return row->cure.drains || row->cure.valu_slots;
}

static void describe_cause(struct wl_arena *arena, struct wl_hazard *hazard,
			   const struct wl_pair *pair)
{
	const struct wl_operand *a = pair->first_operand;
	const struct wl_operand *b = pair->second_operand;
	if (!a)
		return;
	hazard->reg = wl_intersection(*a, *b).reg;
	hazard->count = wl_intersection(*a, *b).count;
	hazard->cause_label =
		a < pair->first->operands + pair->first->defs ? "writes it" : "reads it";
	if (pair->first->classes & WL_MFMA)
		hazard->cause_label = wl_arena_printf(arena, "%s (%u passes)", hazard->cause_label,
						      pair->first->passes);
}

static void report(struct wl_spacing *spacing, const struct breach *breach, unsigned missing)
{
	struct wl_analysis *analysis = spacing->analysis;
	const struct wl_pair *pair = &breach->pair;
	uint32_t inst = (uint32_t)(pair->second - analysis->code->insts);
	struct wl_hazard *hazard = wl_add_hazard(analysis, pair->rule, inst,
						 (uint32_t)(pair->first - analysis->code->insts));
	hazard->severity = pair->severity;
	hazard->via = breach->via;
	hazard->message = pair->rule == &breach->row->rule
				  ? breach->row->message
				  : "LLVM would wait $n more before $r is used";
	describe_cause(analysis->arena, hazard, pair);

	if (has_own_cure(breach->row)) {
		hazard->guard = wl_guard_of(breach->row->cure);
	} else {
		*(spacing->clock == WL_WAIT_STATES ? &hazard->guard.wait_states
						   : &hazard->guard.valu_slots) = (uint8_t)missing;
		hazard->have = (uint8_t)(breach->need - missing);
		hazard->counts_distance = true;
	}
	if (!spacing->assumed)
		spacing->assumed = wl_arena_zalloc(analysis->arena, analysis->code->inst_count,
						   sizeof(*spacing->assumed));
	spacing->assumed[inst][pair->severity] =
		add_capped(spacing->assumed[inst][pair->severity], missing);
}

struct wl_spacing wl_spacing(struct wl_analysis *analysis, enum wl_clock clock)
{
	const struct wl_spacing_plan *plan = &analysis->plan->spacing[clock];
	uint64_t rows = analysis->classified.present[wl_first_lane(clock)] &
			analysis->classified.present[wl_second_lane(clock)];
	for (uint64_t left = rows; left;) {
		unsigned row = wl_take_bit(&left);
		if (plan->rows[row]->can_occur && !plan->rows[row]->can_occur(analysis->code))
			rows &= ~(UINT64_C(1) << row);
	}
	return (struct wl_spacing){ .analysis = analysis,
				    .plan = plan,
				    .clock = clock,
				    .rows = rows,
				    .walk = { .arena = analysis->arena, .code = analysis->code } };
}

/* A pruned graph has no new paths, so each copy of a block takes the candidates of the original. */
static void inherit_candidates(struct wl_spacing *spacing)
{
	const struct wl_analysis *analysis = spacing->analysis;
	size_t first = 0;
	for (uint32_t b = 0; b < analysis->code->block_count; b++) {
		const struct wl_block *block = &analysis->code->blocks[b];
		while (first < analysis->candidate_count &&
		       analysis->candidates[first].inst < block->first)
			first++;
		for (size_t n = first;
		     n < analysis->candidate_count && analysis->candidates[n].inst < block->end;
		     n++) {
			struct wl_candidate *copy =
				WL_APPEND(analysis->arena, &spacing->candidates);
			*copy = analysis->candidates[n];
			copy->block = b;
		}
	}
}

void wl_check_spacing(struct wl_analysis *analysis, enum wl_clock clock)
{
	struct wl_spacing spacing = wl_spacing(analysis, clock);
	if (!spacing.rows)
		return;
	if (analysis->code->unpruned) {
		inherit_candidates(&spacing);
	} else {
		wl_filter_spacing(&spacing);
		analysis->candidates = spacing.candidates.items;
		analysis->candidate_count = spacing.candidates.count;
	}
	for (size_t n = 0; n < spacing.candidates.count; n++) {
		struct search search;
		search_candidate(&search, &spacing, spacing.candidates.items[n]);
		/* A milder rule is reported too where it needs more than the graver one's guard. */
		unsigned covered = 0;
		for (int severity = WL_ERROR; severity >= WL_NOTE; severity--) {
			const struct breach *worst = &search.worst[severity];
			if (worst->shortfall > covered) {
				report(&spacing, worst, worst->shortfall - covered);
				covered = worst->shortfall;
			}
		}
	}
}
