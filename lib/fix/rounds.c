#include "lib/fix/rounds.h"

#include <ctype.h>

#include "analyzer/load/source.h"
#include "lib/checker.h"
#include "lib/fix/guard.h"
#include "lib/report/diagnostic.h"

enum {
	/* An instruction takes at most one guard a round, and none needs nearly this many. */
	MOST_TRIES = 6,
	HOPELESS = UINT8_MAX,
	/* Then it only reports. Three or four rounds are usual. */
	MOST_ROUNDS = 40,
};

/* What is remembered of a function from round to round. */
struct history {
	uint64_t offsets; /* wl_survey_offsets() of the file as it was read */
	bool is_rigid;	  /* an insertion has changed that, so there must be none */
};

struct rounds {
	struct wl_repair *repair;
	struct wl_check check;
	unsigned number;
	WL_LIST(struct history) functions;
	uint8_t *tries; /* by line of the file as it was read */
	bool all_rigid;

	/* What the loader has found. It is kept here so that a lack of memory does not lose it. */
	struct wl_text source;
	struct wl_found *found;
	struct wl_object *object;
	struct wl_error load_error; /* empty if there is none */
	const char *function;	    /* that is being checked */

	/* Of the current round. */
	struct wl_round round;
	bool *guarded; /* by line */
	bool opened, edited;
	bool must_restart; /* an earlier edit has turned out wrong, and will not be made again */
};

static void add_problem(struct rounds *rounds, const char *function, const char *message)
{
	struct wl_repair *repair = rounds->repair;
	struct wl_lint_problem problem = {
		.path = repair->path,
		.member = "",
		.function = function ? wl_arena_printf(repair->arena, "%s", function) : NULL,
		.message = wl_arena_printf(repair->arena, "%s", message),
	};
	*WL_APPEND(repair->arena, &repair->problems) = problem;
}

static void note_check_problem(void *context, const char *message)
{
	struct rounds *rounds = context;
	add_problem(rounds, rounds->function, message);
}

static const struct wl_written *locate(const struct rounds *rounds, const struct wl_code *code)
{
	const struct wl_lines *listing = &rounds->round.listing;
	struct wl_written *written =
		WL_ZEROED(rounds->round.arena, struct wl_written, code->inst_count);
	for (uint32_t at = 0; at < code->inst_count; at++) {
		struct wl_source_line source;
		if (!wl_source_lines(code->object, code->function->section,
				     wl_address(code, &code->insts[at]), &source, 1) ||
		    strcmp(source.file, code->object->path) != 0 || source.line > listing->count)
			continue;
		struct wl_parts parts = wl_parts_of(&listing->lines[source.line]);
		written[at] = (struct wl_written){
			.line = source.line,
			.in_macro = source.in_macro,
			.is_alone = !source.in_macro && parts.start < parts.end &&
				    isalpha((uint8_t)parts.text[parts.start]) &&
				    (at == 0 || written[at - 1].line != source.line),
		};
	}
	return written;
}

static const bool *block_starts(struct wl_arena *arena, const struct wl_code *code)
{
	bool *starts = WL_ZEROED(arena, bool, (size_t)code->inst_count + 1);
	starts[0] = true;
	for (uint32_t i = 0; i < code->block_count; i++)
		starts[code->blocks[i].first] = true;
	return starts;
}

/* Whether the function may still grow. */
static bool compare_offsets(struct rounds *rounds, size_t function, uint64_t offsets)
{
	if (rounds->number == 0)
		*WL_APPEND(rounds->round.arena, &rounds->functions) =
			(struct history){ .offsets = offsets };
	struct history *history = &rounds->functions.items[function];
	if (history->offsets != offsets) {
		/* If it has not grown itself, it reaches over a function that has. */
		rounds->all_rigid |= history->is_rigid;
		history->is_rigid = rounds->must_restart = true;
	}
	return !history->is_rigid && !rounds->all_rigid;
}

static void leave(struct rounds *rounds, const struct wl_draft *draft, uint32_t inst,
		  struct wl_finding finding, const char *reason)
{
	struct wl_repair *repair = rounds->repair;
	struct wl_location location;
	uint32_t line = draft->written[inst].line;
	if (line && finding.source_count && !repair->options->in_place) {
		location = finding.source[0];
		location.line = rounds->round.listing.lines[line].origin;
		finding.source = &location;
		finding.source_count = 1;
	}
	wl_put_finding(&repair->findings, &finding);
	wl_printf(&repair->findings, "  not fixed: %s\n\n", reason);
	repair->left++;
}

static uint8_t *tries_of(const struct rounds *rounds, const struct wl_draft *draft, uint32_t inst)
{
	return &rounds->tries[rounds->round.listing.lines[draft->written[inst].line].origin];
}

static const char *obstacle_to(const struct rounds *rounds, const struct wl_draft *draft,
			       const struct wl_missing_guard *missing, bool may_insert)
{
	const char *obstacle = wl_obstacle_to(draft, missing, may_insert);
	if (!obstacle &&
	    (*tries_of(rounds, draft, missing->inst) == HOPELESS || rounds->number >= MOST_ROUNDS))
		return "the guard did not cure it";
	return obstacle;
}

/* Two guards of one instruction as one. What is left out here comes up again in the next round. */
static void combine(struct wl_missing_guard *kept, const struct wl_missing_guard *other)
{
	if (wl_form_of_guard(other) > wl_form_of_guard(kept)) {
		*kept = *other;
	} else if (wl_form_of_guard(other) == WL_WAIT_GUARD &&
		   wl_form_of_guard(kept) == WL_WAIT_GUARD) {
		for (size_t counter = 0; counter < WL_COUNTER_COUNT; counter++)
			if (other->guard.waits.count[counter] < kept->guard.waits.count[counter])
				kept->guard.waits.count[counter] =
					other->guard.waits.count[counter];
		kept->has_cause &= other->has_cause;
	}
}

static void apply(struct rounds *rounds, const struct wl_draft *draft,
		  const struct wl_missing_guard *missing, size_t count)
{
	/* Every other guard is a wait state too, so nops wait for a round without any. */
	bool only_nops = true;
	for (size_t i = 0; i < count; i++)
		only_nops &= wl_form_of_guard(&missing[i]) == WL_NOP_GUARD;

	for (size_t i = 0; i < count; i++) {
		uint8_t *tries = tries_of(rounds, draft, missing[i].inst);
		bool *guarded = &rounds->guarded[draft->written[missing[i].inst].line];
		if (*guarded || (!only_nops && wl_form_of_guard(&missing[i]) == WL_NOP_GUARD))
			continue;
		if (*tries >= MOST_TRIES) {
			*tries = HOPELESS;
			rounds->must_restart = true;
			continue;
		}
		rounds->repair->guarded += *tries == 0;
		++*tries;
		*guarded = rounds->edited = true;
		wl_add_guard(draft, &missing[i]);
	}
}

static void guard_findings(struct rounds *rounds, const struct wl_draft *draft, size_t count,
			   bool may_insert)
{
	struct wl_arena *arena = rounds->round.arena;
	struct wl_missing_guard *missing = WL_NEW(arena, struct wl_missing_guard, count);
	size_t missing_count = 0;

	for (const struct wl_finding *finding; (finding = wl_take_finding(&rounds->check));) {
		struct wl_missing_guard next = {
			.inst = wl_inst_at(draft->code, finding->address),
			.guard = *wl_needed_guard(&rounds->check),
			.text = finding->fix ? wl_arena_printf(arena, "%s", finding->fix) : NULL,
			.has_cause = finding->cause_instruction != NULL,
		};
		const char *obstacle = obstacle_to(rounds, draft, &next, may_insert);
		if (obstacle)
			leave(rounds, draft, next.inst, *finding, obstacle);
		else if (missing_count && missing[missing_count - 1].inst == next.inst)
			combine(&missing[missing_count - 1], &next);
		else
			missing[missing_count++] = next;
	}
	apply(rounds, draft, missing, missing_count);
}

static void work_on_function(struct rounds *rounds, const struct wl_object *object, size_t index)
{
	const struct wl_function *function = &object->functions[index];
	rounds->function = function->name;
	struct wl_result result =
		wl_start_check(&rounds->check, rounds->round.arena, object, function);
	if (!result.code) {
		compare_offsets(rounds, index, 0);
		return;
	}
	struct wl_draft draft = {
		.round = &rounds->round,
		.code = result.code,
		.written = locate(rounds, result.code),
		.starts_block = block_starts(rounds->round.arena, result.code),
	};
	bool may_insert = compare_offsets(rounds, index, wl_survey_offsets(&draft));
	guard_findings(rounds, &draft, result.finding_count, may_insert);
}

static void work_on_object(struct rounds *rounds, const struct wl_object *object)
{
	rounds->opened = true;
	if (rounds->number > 0 && object->function_count != rounds->functions.count) {
		rounds->all_rigid = rounds->must_restart = true;
		return;
	}
	for (size_t i = 0; i < object->function_count; i++)
		work_on_function(rounds, object, i);
}

/* The loader's callbacks take nothing from the arena, so that running out never jumps over it. */
static void visit_problem(void *context, const char *path, const char *member, const char *message)
{
	struct rounds *rounds = context;
	(void)path;
	(void)member;
	if (!rounds->load_error.message[0])
		wl_fail(&rounds->load_error, "%s", message);
}

static bool visit_object(void *context, struct wl_found *found)
{
	struct rounds *rounds = context;
	struct wl_error error;
	rounds->found = found;
	rounds->object = wl_found_open(found, &error);
	if (!rounds->object)
		visit_problem(rounds, NULL, NULL, error.message);
	return false;
}

static void assemble(struct rounds *rounds)
{
	struct wl_repair *repair = rounds->repair;
	rounds->load_error.message[0] = '\0';
	rounds->source.size = 0;
	wl_put_lines(&rounds->source, &repair->result);
	struct wl_bytes bytes = { (const uint8_t *)wl_text_string(&rounds->source),
				  rounds->source.size };
	struct wl_visitor visitor = { .found = visit_object,
				      .problem = visit_problem,
				      .context = rounds };
	if (!rounds->source.failed)
		wl_walk_buffer(bytes, repair->path, &repair->options->load, &visitor);
	if (rounds->load_error.message[0])
		add_problem(rounds, NULL,
			    wl_arena_printf(repair->arena, "%s%s",
					    rounds->number ? "with the guards added: " : "",
					    rounds->load_error.message));
}

static void close_object(struct rounds *rounds)
{
	wl_object_close(rounds->object);
	wl_found_free(rounds->found);
	rounds->object = NULL;
	rounds->found = NULL;
}

static void run_round(struct rounds *rounds)
{
	struct wl_repair *repair = rounds->repair;
	size_t slots = (size_t)repair->result.count + 1;
	rounds->round = (struct wl_round){
		.arena = repair->arena,
		.listing = wl_copy_lines(repair->arena, &repair->result),
		.growth = WL_ZEROED(repair->arena, int32_t, slots),
	};
	rounds->guarded = WL_ZEROED(repair->arena, bool, slots);
	rounds->opened = rounds->edited = rounds->must_restart = false;
	repair->left = repair->findings.size = repair->problems.count = 0;

	assemble(rounds);
	const struct wl_object *object = rounds->object;
	if (object && (!object->assembly || object->member[0]))
		add_problem(rounds, NULL, "fix needs a plain assembly file, not a container");
	else if (object)
		work_on_object(rounds, object);
	close_object(rounds);
}

static void restart(struct rounds *rounds)
{
	struct wl_repair *repair = rounds->repair;
	repair->result = repair->original;
	repair->guarded = 0;
	for (uint32_t line = 0; line <= repair->original.count; line++)
		if (rounds->tries[line] != HOPELESS)
			rounds->tries[line] = 0;
}

static bool run_rounds(void *context, struct wl_error *error)
{
	(void)error;
	struct rounds *rounds = context;
	struct wl_repair *repair = rounds->repair;
	rounds->tries = WL_ZEROED(repair->arena, uint8_t, (size_t)repair->original.count + 1);
	repair->result = repair->original;
	for (;; rounds->number++) {
		run_round(rounds);
		/* Code that could not be followed may still run, so it must not be broken. */
		if (rounds->edited && repair->problems.count && !rounds->all_rigid &&
		    wl_has_unsurveyed_branch(&rounds->round)) {
			rounds->all_rigid = true;
			restart(rounds);
		} else if (rounds->must_restart && repair->result.lines != repair->original.lines) {
			restart(rounds);
		} else if (rounds->edited) {
			wl_adjust_offsets(&rounds->round);
			repair->result = wl_settle_lines(repair->arena, &rounds->round.listing);
		} else {
			break;
		}
	}
	return true;
}

bool wl_repair(struct wl_repair *repair)
{
	struct rounds rounds = { .repair = repair, .check = wl_check_for(repair->options) };
	/* One wait for all uses would hold up the first for results that it does not need. */
	rounds.check.options.wait_for_each_use = true;
	rounds.check.options.more_rules = NULL;
	rounds.check.problem = note_check_problem;
	rounds.check.context = &rounds;

	struct wl_error error;
	repair->findings.failed |= !wl_arena_run(repair->arena, run_rounds, &rounds, &error);
	close_object(&rounds);
	wl_check_free(&rounds.check);
	wl_text_free_part(&rounds.source, &repair->findings);
	return rounds.opened && !repair->findings.failed;
}
