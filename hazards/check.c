/* Checks one function, and hands out what the engines found. */
#include "hazards/check.h"

#include <stdlib.h>

#include "analyzer/flow/callees.h"
#include "analyzer/flow/unreached.h"
#include "analyzer/isa/templates.h"
#include "analyzer/values/memory.h"
#include "hazards/describe.h"
#include "hazards/engines.h"
#include "hazards/fingerprint.h"
#include "hazards/plan.h"
#include "hazards/rules/cures.h"

struct wl_checker {
	struct wl_check_options options;
	struct wl_arena lasting, working, wording;
	WL_LIST(struct wl_plan *) plans;
	struct wl_templates *templates;
	struct wl_library_memory library_memory;

	const struct wl_object *object;
	const struct wl_function *function;
	/* Of the function, then of the code in it that stands by itself. */
	struct wl_analysis *analyses, *current;
	struct wl_result result;
	size_t next_hazard, findings_left;
	struct wl_full_finding full;
};

struct wl_checker *wl_checker_new(const struct wl_check_options *options)
{
	struct wl_checker *checker = calloc(1, sizeof(*checker));
	if (!checker)
		return NULL;
	checker->options = *options;
	checker->templates = wl_templates_new();
	return checker;
}

void wl_checker_free(struct wl_checker *checker)
{
	if (!checker)
		return;
	wl_arena_free(&checker->lasting);
	wl_arena_free(&checker->working);
	wl_arena_free(&checker->wording);
	wl_arena_free(&checker->library_memory.arena);
	free(checker->templates);
	free(checker);
}

static struct wl_plan *plan_for(struct wl_checker *checker, const struct wl_processor *processor)
{
	for (size_t n = 0; n < checker->plans.count; n++)
		if (checker->plans.items[n]->kinds.processor == processor)
			return checker->plans.items[n];
	struct wl_plan *plan = wl_make_plan(&checker->lasting, processor, &checker->options);
	return *WL_APPEND(&checker->lasting, &checker->plans) = plan;
}

/* What lies wholly in another function is reported when that is checked. */
static bool is_own(const struct wl_code *code, const struct wl_hazard *hazard)
{
	return hazard->inst < code->own_inst_count || hazard->cause < code->own_inst_count;
}

static int by_place(const void *left, const void *right)
{
	const struct wl_hazard *a = left;
	const struct wl_hazard *b = right;
	if (a->inst != b->inst)
		return a->inst < b->inst ? -1 : 1;
	if (a->severity != b->severity)
		return a->severity > b->severity ? -1 : 1;
	int order = strcmp(a->rule->name, b->rule->name);
	if (order || a->distance != b->distance)
		return order ? order : a->distance < b->distance ? -1 : 1;
	return (a->cause > b->cause) - (a->cause < b->cause);
}

/* An instruction can break one rule in several ways. One guard is for all of them. */
static void merge_guard(struct wl_hazard *into, const struct wl_hazard *other)
{
	wl_tighten_waits(&into->guard.waits, &other->guard.waits);
	/* A distance was reported as what was still missing after the first report. */
	if (into->counts_distance) {
		into->guard.wait_states =
			(uint8_t)(into->guard.wait_states + other->guard.wait_states);
		into->guard.valu_slots =
			(uint8_t)(into->guard.valu_slots + other->guard.valu_slots);
		into->have = into->have < other->have ? into->have : other->have;
	}
}

static void order_hazards(struct wl_analysis *analysis)
{
	struct wl_hazard *hazards = analysis->hazards.items;
	if (analysis->hazards.count > 1)
		qsort(hazards, analysis->hazards.count, sizeof(*hazards), by_place);
	size_t count = 0;
	for (size_t n = 0; n < analysis->hazards.count; n++) {
		struct wl_hazard *last = count ? &hazards[count - 1] : NULL;
		if (last && last->inst == hazards[n].inst && last->rule == hazards[n].rule)
			merge_guard(last, &hazards[n]);
		else if (hazards[n].severity >= analysis->options->severity &&
			 is_own(analysis->code, &hazards[n]))
			hazards[count++] = hazards[n];
	}
	analysis->hazards.count = count;
}

static void check_code(struct wl_checker *checker, struct wl_code *code,
		       struct wl_analysis *analysis)
{
	struct wl_plan *plan = plan_for(checker, code->processor);
	const struct wl_code *with_callees = wl_attach_callees(&checker->working, code);
	*analysis = (struct wl_analysis){
		.arena = &checker->working,
		.code = with_callees,
		.options = &checker->options,
		.plan = plan,
		.library_memory = &checker->library_memory,
		.classified = wl_classify(&plan->kinds, &checker->lasting, &checker->working,
					  with_callees),
	};
	wl_run_engines(analysis);
	if (checker->options.risk)
		checker->options.risk->weigh(analysis);
	wl_find_clobbered_addresses(analysis);
	if (checker->options.more_rules) {
		const struct wl_code *checked = analysis->code;
		analysis->code = code;
		checker->options.more_rules(analysis);
		analysis->code = checked;
	}
	order_hazards(analysis);
	if (analysis->unfinished)
		wl_add_gap(&checker->working, code, WL_NONE, analysis->unfinished);
}

static bool analyse(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_checker *checker = context;
	struct wl_arena *arena = &checker->working;
	/* Running out of either kind of memory ends this function's analysis. */
	checker->lasting.out_of_memory = arena->out_of_memory;
	wl_start_function(&checker->library_memory, arena);
	struct wl_code *code =
		wl_follow_with(arena, checker->templates, checker->object, checker->function);
	struct wl_unreached unreached = wl_find_unreached(arena, code);
	struct wl_result result = { .code = code, .unreached_bytes = unreached.bytes };
	WL_LIST(const char *) problems = { 0 };

	checker->analyses = checker->current =
		WL_NEW(arena, struct wl_analysis, 1 + unreached.functions.count);
	for (size_t n = 0; n <= unreached.functions.count; n++) {
		struct wl_code *part = n ? unreached.functions.items[n - 1] : code;
		check_code(checker, part, &checker->analyses[n]);
		size_t count = 0;
		for (const char *const *line = wl_describe_gaps(arena, part, &count); count--;
		     line++)
			*WL_APPEND(arena, &problems) = *line;
		result.instructions += part->inst_count;
		result.finding_count += checker->analyses[n].hazards.count;
		result.undecided += checker->analyses[n].undecided;
	}
	result.problems = problems.items;
	result.problem_count = problems.count;
	checker->result = result;
	return true;
}

struct wl_result wl_check_function(struct wl_checker *checker, const struct wl_object *object,
				   const struct wl_function *function)
{
	static const char *const no_memory[] = { "out of memory" };
	struct wl_error error;
	wl_arena_reset(&checker->working);
	checker->object = object;
	checker->function = function;
	checker->next_hazard = 0;
	if (!wl_arena_run(&checker->working, analyse, checker, &error))
		checker->result = (struct wl_result){ .problems = no_memory, .problem_count = 1 };
	checker->findings_left = checker->result.finding_count;
	return checker->result;
}

static const struct wl_hazard *last_hazard(const struct wl_checker *checker)
{
	return &checker->current->hazards.items[checker->next_hazard - 1];
}

struct wl_full_finding *wl_next_outline(struct wl_checker *checker)
{
	if (!checker->findings_left)
		return NULL;
	for (; checker->next_hazard == checker->current->hazards.count; checker->current++)
		checker->next_hazard = 0;
	checker->findings_left--;
	checker->next_hazard++;
	wl_outline(checker->current->code, last_hazard(checker), &checker->full);
	return &checker->full;
}

static bool describe_last(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_checker *checker = context;
	wl_describe(&checker->wording, checker->current->code, last_hazard(checker),
		    &checker->full);
	return true;
}

bool wl_describe_last(struct wl_checker *checker)
{
	struct wl_error error;
	wl_fingerprint_last(checker);
	wl_arena_reset(&checker->wording);
	return wl_arena_run(&checker->wording, describe_last, checker, &error);
}

void wl_fingerprint_last(struct wl_checker *checker)
{
	const struct wl_hazard *hazard = last_hazard(checker);
	checker->full.fingerprint =
		wl_fingerprint(hazard->rule->name, checker->current->code, hazard->inst);
}

const struct wl_guard *wl_last_guard(const struct wl_checker *checker)
{
	return &last_hazard(checker)->guard;
}
