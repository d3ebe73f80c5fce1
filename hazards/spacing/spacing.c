/* The exact search: from a candidate backward, along every path, until all windows have closed. */
#include "hazards/spacing/spacing.h"

enum {
	SEVERITIES = WL_ERROR + 1
};

/* What has been passed on the way back. It fits the state of a walk. */
struct path {
	uint8_t distance;
	uint8_t assumed[SEVERITIES]; /* by guards that were reported at each severity or above */
	uint16_t passed_wmma;	     /* one of the XDL pipe */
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

static uint8_t add_capped(unsigned a, unsigned b)
{
	return (uint8_t)(a + b < WL_LONGEST_WINDOW ? a + b : WL_LONGEST_WINDOW);
}

static bool is_xdl_wmma(const struct wl_inst *inst)
{
	return (inst->classes & (WL_WMMA | WL_XDL)) == (WL_WMMA | WL_XDL);
}

static bool has_own_guard(const struct wl_spacing_row *row)
{
	return row->guard.drains || row->guard.valu_slots;
}

/* Why a pair that is too close by the count has its time all the same, or null. */
static const char *time_between(const struct search *search, const struct wl_spacing_row *row,
				unsigned need)
{
	struct wl_analysis *analysis = search->spacing->analysis;
	const struct wl_pair *pair = &search->pair;
	/* The VALU slots of a WMMA are over when the next one starts (llvm-project #213201). */
	if (search->path.passed_wmma && is_xdl_wmma(pair->first))
		return "the matrix instructions between them take that long";
	const struct wl_risk_model *model = analysis->options->risk;
	if (model && search->spacing->clock == WL_WAIT_STATES && !has_own_guard(row) &&
	    model->covers(analysis, (uint32_t)(pair->first - pair->code->insts),
			  (uint32_t)(pair->second - pair->code->insts), need))
		return "the instructions between them take that long";
	return NULL;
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

static unsigned distance_needed(const struct search *search, unsigned index, struct wl_pair *pair)
{
	const struct wl_analysis *analysis = search->spacing->analysis;
	const struct wl_spacing_row *row = search->spacing->plan->rows[index];
	const struct wl_kind *kind = analysis->classified.kinds[pair->first - pair->code->insts];
	pair->window = wl_window_of(pair->code->processor, kind, row->distance, row->window);
	unsigned need = row->need ? row->need(pair) : pair->window;
	return need < pair->window ? need : pair->window;
}

static void judge_pair(struct search *search, unsigned index)
{
	const struct wl_spacing_row *row = search->spacing->plan->rows[index];
	const struct path *path = &search->path;
	struct wl_pair pair = search->pair;
	pair.severity = row->rule.severity;
	unsigned need = distance_needed(search, index, &pair);
	unsigned have = pair.distance + path->assumed[pair.severity];
	if (have >= need)
		return;
	/* This is settled before any guard is assumed, so that a note can hide nothing graver. */
	const char *excuse = pair.severity > WL_NOTE ? time_between(search, row, need) : NULL;
	if (excuse) {
		wl_excuse(&pair, excuse);
		have = pair.distance + path->assumed[WL_NOTE];
	}

	struct breach *worst = &search->worst[pair.severity];
	if (have < need && is_worse(&pair, need - have, worst) &&
	    pair.severity >= search->spacing->analysis->options->severity)
		*worst = (struct breach){ need - have, row, pair, need, search->via };
}

static bool counts_register(const struct wl_spacing_row *row, const struct wl_operand *a,
			    const struct wl_operand *b)
{
	unsigned shared = a->reg > b->reg ? a->reg : b->reg;
	return shared >= row->lowest_register && (!row->register_end || shared < row->register_end);
}

static void judge_operands(struct search *search, wl_rows rows)
{
	const struct wl_spacing_plan *plan = search->spacing->plan;
	const struct wl_pair *pair = &search->pair;
	if (wl_is_accumulating_onto(pair->first, *pair->first_operand, pair->second,
				    *pair->second_operand))
		rows &= ~plan->sparing_accumulation;
	while (rows) {
		unsigned index = wl_take_row(&rows);
		if (counts_register(plan->rows[index], pair->first_operand, pair->second_operand))
			judge_pair(search, index);
	}
}

static void judge_rows(struct search *search, wl_rows rows)
{
	const struct wl_spacing_plan *plan = search->spacing->plan;
	struct wl_pair *pair = &search->pair;
	rows = wl_passing_rows(plan, &plan->first, pair->first, rows);
	pair->first_operand = NULL;
	pair->second_operand = NULL;
	for (wl_rows left = rows & plan->without_operands; left;)
		judge_pair(search, wl_take_row(&left));

	WL_FOR_OPERANDS(a, pair->first) {
		wl_rows first_rows = rows & plan->first.by_operand[wl_operand_slot(pair->first, a)];
		if (!first_rows || !wl_may_touch(pair->second, a->reg, a->count))
			continue;
		WL_FOR_OPERANDS(b, pair->second) {
			if (!wl_overlaps(a, b->reg, b->count))
				continue;
			pair->first_operand = a;
			pair->second_operand = b;
			unsigned slot = wl_operand_slot(pair->second, b);
			judge_operands(search, first_rows & plan->second.by_operand[slot]);
		}
	}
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
static bool search_span(struct search *search, const struct wl_span *span, wl_rows rows)
{
	const struct wl_spacing *spacing = search->spacing;
	const struct wl_spacing_plan *plan = spacing->plan;
	const struct wl_kind *const *kinds = spacing->analysis->classified.kinds;
	wl_rows following = rows & plan->following;
	const struct wl_spacing_row *follower =
		following ? plan->rows[wl_take_row(&following)] : NULL;
	enum wl_lane lane = wl_first_lane(spacing->clock);
	struct path *path = &search->path;

	for (uint32_t i = span->end; i-- > span->first;) {
		const struct wl_inst *inst = &search->pair.code->insts[i];
		search->pair.first = inst;
		search->pair.distance = path->distance;
		search->pair.path = path->followed;
		wl_rows matching = kinds[i]->rows[lane] & rows & plan->open_at[path->distance];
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
		path->passed_wmma |= is_xdl_wmma(inst);
	}
	return true;
}

static void search_rows(struct search *search, struct wl_candidate candidate, wl_rows rows)
{
	_Static_assert(sizeof(struct path) == sizeof(uint64_t), "a path is the state of a walk");
	search->path = (struct path){ 0 };
	search->via = WL_NONE;
	pass_assumed_guards(search, candidate.inst);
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
	search->pair = (struct wl_pair){ .code = code, .second = &code->insts[candidate.inst] };
	candidate.rows = wl_passing_rows(spacing->plan, &spacing->plan->second, search->pair.second,
					 candidate.rows);
	for (unsigned severity = 0; severity < SEVERITIES; severity++)
		search->worst[severity].shortfall = 0;

	wl_rows following = candidate.rows & spacing->plan->following;
	if (candidate.rows != following)
		search_rows(search, candidate, candidate.rows & ~following);
	while (following)
		search_rows(search, candidate, wl_row_bit(wl_take_row(&following)));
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

static void describe_cause(struct wl_arena *arena, struct wl_hazard *hazard,
			   const struct wl_pair *pair)
{
	const struct wl_operand *a = pair->first_operand;
	const struct wl_operand *b = pair->second_operand;
	if (!a)
		return;
	hazard->reg = wl_intersection(*a, *b).reg;
	hazard->count = wl_intersection(*a, *b).count;
	bool is_c = pair->first->classes & (WL_MFMA | WL_WMMA) && a->role == WL_SRC2;
	hazard->cause_label = a < pair->first->operands + pair->first->defs ? "writes it"
			      : is_c					    ? "reads it as C"
									    : "reads it";
	if (pair->first->classes & WL_MFMA)
		hazard->cause_label = wl_arena_printf(arena, "%s (%u passes)", hazard->cause_label,
						      pair->first->passes);
}

static void report(struct wl_spacing *spacing, const struct breach *breach, unsigned missing)
{
	struct wl_analysis *analysis = spacing->analysis;
	const struct wl_pair *pair = &breach->pair;
	uint32_t inst = (uint32_t)(pair->second - analysis->code->insts);
	struct wl_hazard *hazard = wl_add_hazard(analysis, &breach->row->rule, inst,
						 (uint32_t)(pair->first - analysis->code->insts));
	hazard->severity = pair->severity;
	hazard->via = breach->via;
	hazard->message = breach->row->message;
	if (pair->excuse)
		hazard->message = wl_arena_printf(analysis->arena, "by the count, %s; but %s",
						  hazard->message, pair->excuse);
	describe_cause(analysis->arena, hazard, pair);

	if (has_own_guard(breach->row)) {
		wl_add_row_guard(hazard, &breach->row->guard);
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

/* A milder rule is reported too where it needs more than the graver one's guard. */
static void check_candidate(struct wl_spacing *spacing, struct wl_candidate candidate)
{
	struct search search;
	search_candidate(&search, spacing, candidate);
	const struct breach *graver = NULL;
	for (int severity = WL_ERROR; severity >= WL_NOTE; severity--) {
		const struct breach *worst = &search.worst[severity];
		unsigned covered = graver ? graver->shortfall : 0;
		if (worst->shortfall > covered && !(graver && graver->row == worst->row)) {
			report(spacing, worst, worst->shortfall - covered);
			graver = worst;
		}
	}
}

struct wl_spacing wl_start_spacing(struct wl_analysis *analysis, const struct wl_spacing_plan *plan,
				   enum wl_clock clock)
{
	wl_rows rows = analysis->classified.present[wl_first_lane(clock)] &
		       analysis->classified.present[wl_second_lane(clock)];
	for (wl_rows left = rows; left;) {
		unsigned row = wl_take_row(&left);
		if (plan->rows[row]->can_occur && !plan->rows[row]->can_occur(analysis->code))
			rows &= ~wl_row_bit(row);
	}
	return (struct wl_spacing){ .analysis = analysis,
				    .plan = plan,
				    .clock = clock,
				    .rows = rows,
				    .walk = { .arena = analysis->arena, .code = analysis->code } };
}

void wl_run_spacing_rows(struct wl_spacing *spacing)
{
	if (!spacing->rows)
		return;
	wl_filter_spacing(spacing);
	for (size_t n = 0; n < spacing->candidates.count; n++)
		check_candidate(spacing, spacing->candidates.items[n]);
}
