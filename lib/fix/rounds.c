#include "lib/fix/rounds.h"

#include "lib/checker.h"
#include "lib/fix/cost.h"
#include "lib/fix/pins.h"
#include "lib/fix/plan.h"
#include "lib/report/diagnostic.h"

enum {
	/* An instruction takes at most one guard a round, and none needs nearly this many. */
	MOST_TRIES = 6,
	/* Then it only reports. Three or four rounds are usual. */
	MOST_ROUNDS = 40,
};

/* An instruction of the original that has had guards. */
struct tried {
	struct wl_position at;
	unsigned count; /* above MOST_TRIES, it is given up */
};

struct rounds {
	struct wl_repair *repair;
	struct wl_draft *draft;
	struct wl_check check;
	unsigned number;
	WL_LIST(struct wl_moves) history; /* of the rounds that have made the draft */
	WL_LIST(struct tried) tried;	  /* by position */
	struct wl_pins pins;
	bool *changed; /* by function */
	bool has_edits;
	struct wl_repair before; /* what earlier code objects have left in the repair */

	/* Of the current round. */
	struct wl_arena arena;
	struct wl_encoder encoder;
	struct wl_attempt attempt;
	WL_LIST(struct wl_position) guarded; /* in the original */
	WL_LIST(size_t) edited_functions;
	const char *function;
	bool must_restart; /* some guards have turned out useless */
};

static void note_check_problem(void *context, const char *message)
{
	struct rounds *rounds = context;
	wl_add_repair_problem(rounds->repair, rounds->draft->object->member, rounds->function,
			      message);
}

static struct wl_position origin_of(const struct rounds *rounds, const struct wl_code *code,
				    uint32_t inst)
{
	struct wl_position at = wl_position_of(code, &code->insts[inst]);
	for (size_t round = rounds->history.count; round-- > 0;)
		at = wl_origin_of_inst(&rounds->history.items[round], at);
	return at;
}

static struct tried *find_tried(const struct rounds *rounds, struct wl_position at, size_t count)
{
	return count ? bsearch(&at, rounds->tried.items, count, sizeof(struct tried),
			       wl_compare_positions)
		     : NULL;
}

/* Reports the last finding. The others never need their words. */
static void leave(struct rounds *rounds, const char *reason)
{
	if (!wl_add_words(&rounds->check))
		return;
	struct wl_finding finding = rounds->check.last->finding;
	struct wl_repair *repair = rounds->repair;
	const struct wl_draft *draft = rounds->draft;
	struct wl_location location;
	if (finding.source_count && draft->form->line_for_user) {
		location = finding.source[0];
		location.line = draft->form->line_for_user(draft, &location);
		finding.source = &location;
		finding.source_count = 1;
		if (finding.cause_source.file)
			finding.cause_source.line =
				draft->form->line_for_user(draft, &finding.cause_source);
	}
	wl_put_finding(&repair->findings, &finding);
	wl_printf(&repair->findings, "  not fixed: %s\n\n", reason);
	repair->left++;
}

static const char *obstacle_to(struct rounds *rounds, struct wl_planner *planner,
			       const struct wl_missing_guard *missing)
{
	const char *obstacle = wl_obstacle_to(planner, missing);
	if (obstacle)
		return obstacle;
	struct tried *tried = find_tried(rounds, origin_of(rounds, planner->code, missing->inst),
					 rounds->tried.count);
	if (tried && tried->count == MOST_TRIES) {
		tried->count++;
		rounds->must_restart = true;
	}
	return (tried && tried->count > MOST_TRIES) || rounds->number >= MOST_ROUNDS
		       ? "it is still there with its guard"
		       : NULL;
}

/* Two guards of one instruction as one. What is left out here comes up again in the next round. */
static void combine(struct wl_missing_guard *kept, const struct wl_missing_guard *other)
{
	enum wl_guard_kind kind = wl_kind_of_guard(&kept->guard);
	if (wl_kind_of_guard(&other->guard) > kind) {
		*kept = *other;
	} else if (kind == WL_WAIT_GUARD && wl_kind_of_guard(&other->guard) == kind) {
		wl_tighten_waits(&kept->guard.waits, &other->guard.waits);
		kept->has_cause &= other->has_cause;
	}
}

static void plan_guards(struct rounds *rounds, struct wl_planner *planner,
			const struct wl_missing_guard *missing, size_t count)
{
	/* Every other guard is a wait state too, so nops wait for a round without any. */
	bool only_nops = true;
	for (size_t i = 0; i < count; i++)
		only_nops &= wl_kind_of_guard(&missing[i].guard) == WL_NOP_GUARD;

	for (size_t i = 0; i < count; i++) {
		if (!only_nops && wl_kind_of_guard(&missing[i].guard) == WL_NOP_GUARD)
			continue;
		wl_plan_guard(planner, &missing[i]);
		*WL_APPEND(&rounds->arena, &rounds->guarded) =
			origin_of(rounds, planner->code, missing[i].inst);
	}
	wl_plan_counts(planner);
}

static bool pad_branch(struct rounds *rounds, struct wl_planner *planner, uint32_t inst)
{
	return rounds->number < MOST_ROUNDS &&
	       wl_has_bad_offset(planner->code, &planner->code->insts[inst]) &&
	       wl_plan_branch_padding(planner, inst);
}

/* The guards that are missing in one piece of followed code. */
struct batch {
	struct wl_planner planner;
	WL_LIST(struct wl_missing_guard) missing;
};

static struct batch start_batch(struct rounds *rounds, const struct wl_code *code)
{
	return (struct batch){ .planner = { .draft = rounds->draft,
					    .code = code,
					    .encoder = &rounds->encoder,
					    .edits = &rounds->attempt.edits,
					    .pins = &rounds->pins } };
}

static void end_batch(struct rounds *rounds, struct batch *batch)
{
	const struct wl_code *code = batch->planner.code;
	if (!batch->missing.count)
		return;
	plan_guards(rounds, &batch->planner, batch->missing.items, batch->missing.count);
	const struct wl_function *function =
		wl_function_around(code->object, wl_position_of(code, code->insts));
	if (function)
		*WL_APPEND(&rounds->arena, &rounds->edited_functions) =
			(size_t)(function - code->object->functions);
}

static void add_finding(struct rounds *rounds, struct batch *batch,
			const struct wl_full_finding *outline)
{
	struct wl_planner *planner = &batch->planner;
	struct wl_missing_guard missing = {
		.inst = wl_inst_at(planner->code, outline->finding.address),
		.guard = *wl_needed_guard(&rounds->check),
		.has_cause = outline->has_cause,
	};
	if (wl_is_empty_guard(&missing.guard) && !missing.has_cause &&
	    pad_branch(rounds, planner, missing.inst)) {
		*WL_APPEND(&rounds->arena, &rounds->guarded) =
			origin_of(rounds, planner->code, missing.inst);
		return;
	}
	if (missing.guard.text)
		missing.guard.text = wl_arena_printf(&rounds->arena, "%s", missing.guard.text);

	const char *obstacle = obstacle_to(rounds, planner, &missing);
	size_t count = batch->missing.count;
	if (obstacle)
		leave(rounds, obstacle);
	else if (count && batch->missing.items[count - 1].inst == missing.inst)
		combine(&batch->missing.items[count - 1], &missing);
	else
		*WL_APPEND(&rounds->arena, &batch->missing) = missing;
}

static bool has_inst_at(const struct wl_code *code, uint64_t address)
{
	uint32_t inst = code ? wl_inst_at(code, address) : 0;
	return code && inst < code->inst_count && wl_address(code, &code->insts[inst]) == address;
}

/* A finding may lie in a callee, or under a label that the function does not reach. Or null. */
static const struct wl_code *follow_to(struct rounds *rounds, const struct wl_code *own,
				       const struct wl_finding *finding)
{
	const struct wl_function *function = wl_function_around(
		own->object,
		wl_position_in(own->object, own->function->section->index, finding->address));
	const struct wl_code *code = NULL;
	if (function && function != own->function)
		code = wl_follow(&rounds->arena, own->object, function);
	else if (function && finding->function_address - function->address < function->size)
		code = wl_follow_excerpt(
			&rounds->arena, own, function->name, finding->function_address,
			function->address + function->size - finding->function_address);
	return has_inst_at(code, finding->address) ? code : NULL;
}

static void plan_function(struct rounds *rounds, const struct wl_function *function)
{
	const struct wl_object *object = rounds->draft->object;
	rounds->function = function->name;
	const struct wl_code *code =
		wl_start_check(&rounds->check, &rounds->arena, object, function).code;
	if (!code)
		return;
	size_t edits_before = rounds->attempt.edits.count;
	struct batch own = start_batch(rounds, code);
	struct batch other = { 0 };
	for (const struct wl_full_finding *outline; (outline = wl_take_outline(&rounds->check));) {
		const struct wl_finding *finding = &outline->finding;
		bool is_own = has_inst_at(code, finding->address);
		if (!is_own && !has_inst_at(other.planner.code, finding->address)) {
			end_batch(rounds, &other);
			other = start_batch(rounds, follow_to(rounds, code, finding));
		}
		if (is_own || other.planner.code)
			add_finding(rounds, is_own ? &own : &other, outline);
		else
			leave(rounds, "no function's own entries lead to it");
	}
	end_batch(rounds, &other);
	end_batch(rounds, &own);

	/* An offset that the guards have made bad is mended even if its rule is off. */
	if (rounds->has_edits && rounds->attempt.edits.count == edits_before &&
	    wl_is(object->target.processor, WL_GFX10_1))
		for (uint32_t inst = 0; inst < code->inst_count; inst++)
			pad_branch(rounds, &own.planner, inst);
}

/* Of two at one place, the shorter or tighter comes first. */
static int compare_edits(const void *left, const void *right)
{
	const struct wl_edit *a = left;
	const struct wl_edit *b = right;
	int order = wl_compare_edits(a, b);
	if (order)
		return order;
	if (a->words.count != b->words.count || !a->words.count)
		return (int)a->words.count - (int)b->words.count;
	return memcmp(a->words.items, b->words.items, a->words.count * sizeof(uint32_t));
}

/* Functions may share code. Of two edits at one place, the other comes up in the next round. */
static void sort_edits(struct wl_edits *edits)
{
	size_t kept = 0;
	WL_SORT(edits, compare_edits);
	for (size_t i = 0; i < edits->count; i++) {
		const struct wl_edit *edit = &edits->items[i];
		const struct wl_edit *last = kept ? &edits->items[kept - 1] : NULL;
		if (!last || wl_compare_edits(last, edit) != 0)
			edits->items[kept++] = *edit;
	}
	edits->count = kept;
}

static void plan_round(struct rounds *rounds)
{
	struct wl_repair *repair = rounds->repair;
	const struct wl_object *object = rounds->draft->object;
	wl_arena_reset(&rounds->arena);
	rounds->encoder = (struct wl_encoder){ .arena = &rounds->arena,
					       .processor = object->target.processor };
	rounds->attempt = (struct wl_attempt){ .arena = &rounds->arena };
	memset(&rounds->guarded, 0, sizeof(rounds->guarded));
	memset(&rounds->edited_functions, 0, sizeof(rounds->edited_functions));
	rounds->must_restart = false;
	repair->left = rounds->before.left;
	repair->findings.size = rounds->before.findings.size;
	repair->problems.count = rounds->before.problems.count;

	for (size_t i = 0; i < object->function_count; i++)
		plan_function(rounds, &object->functions[i]);
	sort_edits(&rounds->attempt.edits);
}

static void remember_round(struct rounds *rounds)
{
	struct wl_arena *arena = rounds->repair->arena;
	const struct wl_moves *moves = &rounds->attempt.moves;
	struct wl_moves *kept = WL_APPEND(arena, &rounds->history);
	*kept = (struct wl_moves){ 0 };
	for (size_t i = 0; i < moves->count; i++)
		*WL_APPEND(arena, kept) = moves->items[i];
	wl_move_pins(&rounds->pins, moves);

	size_t sorted = rounds->tried.count;
	WL_SORT(&rounds->guarded, wl_compare_positions);
	for (size_t i = 0; i < rounds->guarded.count; i++) {
		struct wl_position at = rounds->guarded.items[i];
		struct tried *tried = find_tried(rounds, at, sorted);
		if (i && wl_compare_positions(&at, &rounds->guarded.items[i - 1]) == 0)
			continue;
		if (tried)
			tried->count++;
		else
			*WL_APPEND(arena, &rounds->tried) = (struct tried){ at, 1 };
	}
	WL_SORT(&rounds->tried, wl_compare_positions);
	for (size_t i = 0; i < rounds->edited_functions.count; i++)
		if (rounds->edited_functions.items[i] < rounds->draft->original->function_count)
			rounds->changed[rounds->edited_functions.items[i]] = true;
	rounds->has_edits = true;
}

static void restart(struct rounds *rounds)
{
	size_t kept = 0;
	for (size_t i = 0; i < rounds->tried.count; i++)
		if (rounds->tried.items[i].count > MOST_TRIES)
			rounds->tried.items[kept++] = rounds->tried.items[i];
	rounds->tried.count = kept;
	rounds->history.count = 0;
	rounds->pins = (struct wl_pins){ 0 };
	rounds->has_edits = false;
	memset(rounds->changed, 0, rounds->draft->original->function_count);
	rounds->draft->form->restart(rounds->draft);
}

static bool changes_sizes(const struct wl_edits *edits)
{
	for (size_t i = 0; i < edits->count; i++)
		if (edits->items[i].kind != WL_REPLACE || edits->items[i].words.count != 1)
			return true;
	return false;
}

static bool make_edits(struct rounds *rounds, struct wl_error *error)
{
	struct wl_attempt *attempt = &rounds->attempt;
	struct wl_draft *draft = rounds->draft;
	struct wl_survey survey;
	if (changes_sizes(&attempt->edits)) {
		attempt->survey = &survey;
		attempt->obstacle = wl_survey(&rounds->arena, draft->object, &survey, error)
					    ? survey.obstacle
					    : wl_arena_printf(&rounds->arena, "%s", error->message);
	}
	if (!attempt->obstacle && !draft->form->edit(draft, attempt, error))
		return false;
	if (attempt->obstacle || attempt->pins.count)
		wl_add_pins(rounds->repair->arena, &rounds->pins, draft->object, attempt);
	else
		remember_round(rounds);
	attempt->survey = NULL;
	return true;
}

static bool run_rounds(void *context, struct wl_error *error)
{
	struct rounds *rounds = context;
	struct wl_repair *repair = rounds->repair;
	rounds->changed = WL_ZEROED(repair->arena, bool, rounds->draft->original->function_count);
	for (;; rounds->number++) {
		plan_round(rounds);
		if (rounds->must_restart)
			restart(rounds);
		else if (!rounds->attempt.edits.count)
			break;
		else if (!make_edits(rounds, error))
			return false;
	}
	for (size_t i = 0; i < rounds->tried.count; i++)
		repair->guarded += rounds->tried.items[i].count <= MOST_TRIES;
	if (rounds->has_edits)
		wl_put_cost(&repair->notes, &rounds->arena, rounds->draft, rounds->changed,
			    &repair->options->model);
	return true;
}

static bool run_in_own_arena(void *context, struct wl_error *error)
{
	struct rounds *rounds = context;
	return wl_arena_run(&rounds->arena, run_rounds, rounds, error);
}

bool wl_guard_draft(struct wl_repair *repair, struct wl_draft *draft, struct wl_error *error)
{
	struct rounds rounds = {
		.repair = repair,
		.draft = draft,
		.check = wl_check_for(repair->options),
		.before = *repair,
	};
	/* One wait for all uses would hold up the first for results that it does not need. */
	rounds.check.options.wait_for_each_use = true;
	rounds.check.options.more_rules = NULL;
	rounds.check.problem = note_check_problem;
	rounds.check.context = &rounds;

	bool done = wl_arena_run(repair->arena, run_in_own_arena, &rounds, error);
	wl_check_free(&rounds.check);
	wl_arena_free(&rounds.arena);
	return done;
}
