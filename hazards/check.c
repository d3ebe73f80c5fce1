/* Runs the engines over one function, and hands out what they found. */
#include "hazards/check.h"

#include <stdlib.h>

#include "hazards/describe.h"
#include "hazards/lds/lds.h"
#include "hazards/plan.h"
#include "hazards/waits/waits.h"

struct wl_checker {
	struct wl_check_options options;
	struct wl_arena lasting, working, wording;
	WL_LIST(struct wl_plan *) plans;

	const struct wl_object *object;
	const struct wl_function *function;
	struct wl_analysis analysis;
	struct wl_result result;
	size_t next_hazard;
	struct wl_finding finding;
};

struct wl_checker *wl_checker_new(const struct wl_check_options *options)
{
	struct wl_checker *checker = calloc(1, sizeof(*checker));
	if (checker)
		checker->options = *options;
	return checker;
}

void wl_checker_free(struct wl_checker *checker)
{
	if (!checker)
		return;
	wl_arena_free(&checker->lasting);
	wl_arena_free(&checker->working);
	wl_arena_free(&checker->wording);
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

static void check_wait_states(struct wl_analysis *analysis)
{
	wl_check_spacing(analysis, WL_WAIT_STATES);
}

static void check_valu_slots(struct wl_analysis *analysis)
{
	wl_check_spacing(analysis, WL_VALU_SLOTS);
}

static bool depends_on_paths(const struct wl_analysis *analysis, size_t first)
{
	for (size_t n = first; n < analysis->hazards.count; n++) {
		const struct wl_hazard *hazard = &analysis->hazards.items[n];
		if (hazard->severity >= WL_WARNING &&
		    wl_hangs_on_path(analysis->code, hazard->cause, hazard->via, hazard->inst))
			return true;
	}
	return false;
}

static void run_engines(struct wl_analysis *analysis)
{
	static void (*const engines[])(struct wl_analysis *) = {
		check_wait_states,
		check_valu_slots,
		wl_check_events,
	};
	const struct wl_code *whole = analysis->code;
	/* These turn to the pruned graph by themselves, without finishing the whole one. */
	wl_check_waits(analysis);
	wl_check_lds(analysis);
	for (size_t n = 0; n < WL_COUNT_OF(engines); n++) {
		size_t first = analysis->hazards.count;
		engines[n](analysis);
		if (!depends_on_paths(analysis, first) || !wl_pruned_code(analysis))
			continue;
		analysis->hazards.count = first;
		analysis->code = analysis->pruned;
		engines[n](analysis);
		analysis->code = whole;
	}
	wl_check_errata(analysis);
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

/* Where several blocks share an instruction, each may have reported it. */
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
		else if (hazards[n].severity >= analysis->options->severity)
			hazards[count++] = hazards[n];
	}
	analysis->hazards.count = count;
}

static bool analyse(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_checker *checker = context;
	/* Running out of either kind of memory ends this function's analysis. */
	checker->lasting.out_of_memory = checker->working.out_of_memory;
	struct wl_plan *plan = plan_for(checker, checker->object->target.processor);
	struct wl_code *code = wl_follow(&checker->working, checker->object, checker->function);

	struct wl_analysis *analysis = &checker->analysis;
	*analysis = (struct wl_analysis){
		.arena = &checker->working,
		.code = code,
		.options = &checker->options,
		.plan = plan,
		.classified = wl_classify(&plan->kinds, &checker->lasting, &checker->working, code),
	};
	run_engines(analysis);
	if (checker->options.more_rules)
		checker->options.more_rules(analysis);
	order_hazards(analysis);

	if (analysis->unfinished)
		*WL_APPEND(&checker->working, &code->gaps) =
			(struct wl_gap){ WL_NONE, analysis->unfinished };
	struct wl_result *result = &checker->result;
	result->problems = wl_describe_gaps(&checker->working, code, &result->problem_count);
	result->code = code;
	result->finding_count = analysis->hazards.count;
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
	return checker->result;
}

static bool describe_next(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_checker *checker = context;
	wl_describe(&checker->wording, checker->result.code,
		    &checker->analysis.hazards.items[checker->next_hazard++], &checker->finding);
	return true;
}

const struct wl_finding *wl_next_finding(struct wl_checker *checker)
{
	struct wl_error error;
	wl_arena_reset(&checker->wording);
	if (checker->next_hazard == checker->result.finding_count ||
	    !wl_arena_run(&checker->wording, describe_next, checker, &error))
		return NULL;
	return &checker->finding;
}

const struct wl_guard *wl_last_guard(const struct wl_checker *checker)
{
	return &checker->analysis.hazards.items[checker->next_hazard - 1].guard;
}
