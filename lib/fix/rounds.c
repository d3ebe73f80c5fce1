#include "lib/fix/rounds.h"

#include <ctype.h>

#include "analyzer/load/source.h"
#include "lib/checker.h"
#include "lib/fix/guard.h"
#include "lib/report/format.h"
#include "lib/waivers.h"

enum {
	/* An instruction takes at most one cure a round, and none needs nearly this many. */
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
	struct wl_checker *checker;
	unsigned number;
	WL_LIST(struct history) functions;
	uint8_t *tries; /* by line of the file as it was read */
	bool all_rigid;

	/* Of the current round. */
	struct wl_round round;
	bool *cured; /* by line */
	bool opened, edited;
	bool must_restart; /* an earlier edit has turned out wrong, and will not be made again */
};

static void add_problem(struct rounds *rounds, const char *function, const char *message)
{
	struct wl_repair *repair = rounds->repair;
	struct wl_problem problem = { repair->path, "", NULL, function, message };
	wl_put_problem(&repair->problems, &problem);
	wl_put_char(&repair->problems, '\0');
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
	if (line && finding.source_count && !repair->in_place) {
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
			       const struct wl_remedy *remedy, bool may_insert)
{
	const char *obstacle = wl_obstacle_to(draft, remedy, may_insert);
	if (!obstacle &&
	    (*tries_of(rounds, draft, remedy->inst) == HOPELESS || rounds->number >= MOST_ROUNDS))
		return "the guard did not cure it";
	return obstacle;
}

/* Two cures of one instruction as one. What is left out here comes up again in the next round. */
static void combine(struct wl_remedy *kept, const struct wl_remedy *other)
{
	if (wl_kind_of_remedy(other) > wl_kind_of_remedy(kept)) {
		*kept = *other;
	} else if (wl_kind_of_remedy(other) == WL_REMEDY_WAITS &&
		   wl_kind_of_remedy(kept) == WL_REMEDY_WAITS) {
		for (size_t counter = 0; counter < WL_COUNTER_COUNT; counter++)
			if (other->guard.waits.count[counter] < kept->guard.waits.count[counter])
				kept->guard.waits.count[counter] =
					other->guard.waits.count[counter];
		kept->has_cause &= other->has_cause;
	}
}

static void apply(struct rounds *rounds, const struct wl_draft *draft,
		  const struct wl_remedy *remedies, size_t count)
{
	/* Every other guard is a wait state too, so nops wait for a round without any. */
	bool only_nops = true;
	for (size_t i = 0; i < count; i++)
		only_nops &= wl_kind_of_remedy(&remedies[i]) == WL_REMEDY_NOPS;

	for (size_t i = 0; i < count; i++) {
		uint8_t *tries = tries_of(rounds, draft, remedies[i].inst);
		bool *cured = &rounds->cured[draft->written[remedies[i].inst].line];
		if (*cured || (!only_nops && wl_kind_of_remedy(&remedies[i]) == WL_REMEDY_NOPS))
			continue;
		if (*tries >= MOST_TRIES) {
			*tries = HOPELESS;
			rounds->must_restart = true;
			continue;
		}
		rounds->repair->guarded += *tries == 0;
		++*tries;
		*cured = rounds->edited = true;
		wl_apply_remedy(draft, &remedies[i]);
	}
}

static void cure_findings(struct rounds *rounds, const struct wl_draft *draft, size_t count,
			  bool may_insert)
{
	struct wl_arena *arena = rounds->round.arena;
	struct wl_remedy *remedies = WL_NEW(arena, struct wl_remedy, count);
	size_t remedy_count = 0;
	struct wl_waivers waivers = { .arena = arena,
				      .object = draft->code->object,
				      .function = draft->code->function,
				      .configuration = rounds->repair->configuration };

	for (size_t i = 0; i < count; i++) {
		const struct wl_finding *finding = wl_take_finding(rounds->checker);
		if (waivers.configuration && wl_is_waived(&waivers, finding))
			continue;
		struct wl_remedy remedy = {
			.inst = wl_inst_at(draft->code, finding->address),
			.guard = *wl_last_guard(rounds->checker),
			.text = finding->fix ? wl_arena_printf(arena, "%s", finding->fix) : NULL,
			.has_cause = finding->cause_instruction != NULL,
		};
		const char *obstacle = obstacle_to(rounds, draft, &remedy, may_insert);
		if (obstacle)
			leave(rounds, draft, remedy.inst, *finding, obstacle);
		else if (remedy_count && remedies[remedy_count - 1].inst == remedy.inst)
			combine(&remedies[remedy_count - 1], &remedy);
		else
			remedies[remedy_count++] = remedy;
	}
	apply(rounds, draft, remedies, remedy_count);
}

static void work_on_function(struct rounds *rounds, const struct wl_object *object, size_t index)
{
	const struct wl_function *function = &object->functions[index];
	struct wl_result result = wl_check_function(rounds->checker, object, function);
	for (size_t i = 0; i < result.problem_count; i++)
		add_problem(rounds, function->name, result.problems[i]);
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
	cure_findings(rounds, &draft, result.finding_count, may_insert);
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

static void visit_problem(void *context, const char *path, const char *member, const char *message)
{
	struct rounds *rounds = context;
	(void)path;
	(void)member;
	if (rounds->number > 0)
		message =
			wl_arena_printf(rounds->round.arena, "with the guards added: %s", message);
	add_problem(rounds, NULL, message);
}

static bool visit_object(void *context, struct wl_found *found)
{
	struct rounds *rounds = context;
	struct wl_error error;
	struct wl_object *object = wl_found_open(found, &error);
	if (!object)
		visit_problem(rounds, NULL, NULL, error.message);
	else if (!object->assembly || object->member[0])
		add_problem(rounds, NULL, "fix needs a plain assembly file, not a container");
	else
		work_on_object(rounds, object);
	wl_object_close(object);
	wl_found_free(found);
	return false;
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
	rounds->cured = WL_ZEROED(repair->arena, bool, slots);
	rounds->opened = rounds->edited = rounds->must_restart = false;
	repair->left = repair->findings.size = repair->problems.size = 0;

	struct wl_text text = { 0 };
	wl_put_lines(&text, &repair->result);
	struct wl_bytes bytes = { (const uint8_t *)wl_text_string(&text), text.size };
	struct wl_visitor visitor = { visit_object, visit_problem, rounds };
	wl_walk_buffer(bytes, repair->path, &repair->arguments->load, &visitor);
	wl_text_free(&text);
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

bool wl_repair(struct wl_repair *repair)
{
	/* One wait for all uses would hold up the first for results that it does not need. */
	struct wl_check_options options = repair->arguments->check;
	options.wait_for_each_use = true;
	struct rounds rounds = {
		.repair = repair,
		.checker = wl_start_checker(&options),
		.tries = WL_ZEROED(repair->arena, uint8_t, (size_t)repair->original.count + 1),
	};

	repair->result = repair->original;
	for (;; rounds.number++) {
		run_round(&rounds);
		/* Code that could not be followed may still run, so it must not be broken. */
		if (rounds.edited && repair->problems.size && !rounds.all_rigid &&
		    wl_has_unsurveyed_branch(&rounds.round)) {
			rounds.all_rigid = true;
			restart(&rounds);
		} else if (rounds.must_restart && repair->result.lines != repair->original.lines) {
			restart(&rounds);
		} else if (rounds.edited) {
			wl_adjust_offsets(&rounds.round);
			repair->result = wl_settle_lines(repair->arena, &rounds.round.listing);
		} else {
			break;
		}
	}
	wl_checker_free(rounds.checker);
	return rounds.opened;
}
