/*
 * wl_lint_check(). Threads check functions and apply waivers. The baseline, the totals and the
 * report then see each finding in the order of the input, which makes them the same at any -j.
 */
#include <stdlib.h>

#include "lib/baseline_file.h"
#include "lib/catalog.h"
#include "lib/finding.h"
#include "lib/names.h"
#include "lib/report/format.h"
#include "lib/sweep/sweep.h"

static const char *const format_names[] = { "text", "json", "sarif", "github", "gcc", NULL };
static const struct wl_report_format *const formats[] = { &wl_text_report, &wl_json_report,
							  &wl_sarif_report, &wl_github_report,
							  &wl_gcc_report };

struct check {
	/* Any thread. */
	_Atomic uint64_t instructions, waived, undecided, unreached_bytes;
	struct wl_patterns patterns; /* for a format; threads only ask about examples */

	/* In order. */
	struct wl_request *request;
	struct wl_lint_summary *summary;
	const struct wl_report_format *format; /* null without a sink: the findings are kept */
	void *report;
	size_t object_functions; /* of the current object */
	struct wl_baseline baseline, new_baseline;
	struct wl_bytes result;	 /* that is being emitted */
	struct wl_arena scratch; /* for its findings */
};

/* What a thread sends. Packed findings follow, unless it has a comment. */
struct result {
	const struct wl_comment *unused_waiver;
	uint64_t repeats; /* findings that only count, and that its one finding stands for too */
};

static void send_unused_waivers(struct wl_task *task)
{
	struct wl_check *check = task->check;
	size_t cursor = 0;
	struct result result = { 0 };
	while ((result.unused_waiver =
			wl_next_unused_comment(&check->waivers, &check->options, &cursor))) {
		wl_put_bytes(task->result, &result, sizeof(result));
		wl_task_send(task);
	}
}

static void add_to(_Atomic uint64_t *total, uint64_t count)
{
	if (count)
		*total += count;
}

/* The findings of one rule and severity in a function. */
struct series {
	const char *rule;
	enum wl_severity severity;
	size_t count;
};

enum {
	MOST_SERIES = 8 /* that are counted */
};

/* Counts `finding`, and gives how many came before it in its series, or fewer. */
static size_t count_in_series(struct series *series, const struct wl_finding *finding)
{
	for (const struct series *end = series + MOST_SERIES; series != end; series++) {
		if (!series->count)
			*series = (struct series){ finding->rule, finding->severity, 0 };
		if (series->rule == finding->rule && series->severity == finding->severity)
			return series->count++;
	}
	return 0;
}

/* Words cost more than finding the hazard did, and a large report only counts most findings. */
static bool needs_words(struct check *check, const struct wl_full_finding *full, size_t repeats)
{
	const struct wl_report_format *format = check->format;
	return !format || !format->needs_words || check->baseline.version == 1 ||
	       format->needs_words(check->report, full, repeats) ||
	       wl_may_be_example(&check->patterns, full);
}

/* Whether `full` differs from an earlier finding of its function in nothing that is counted. */
static bool is_repeat(const struct wl_full_finding *earlier, const struct wl_full_finding *full)
{
	return full->pattern == earlier->pattern &&
	       full->finding.severity == earlier->finding.severity &&
	       full->finding.distance == earlier->finding.distance &&
	       full->need.shortfall == earlier->need.shortfall;
}

/*
 * A baseline has to see all of a function's findings at once. Otherwise each goes by itself, but
 * that one without words waits for those that repeat it.
 */
static void send_findings(struct wl_task *task, struct check *check)
{
	const struct wl_lint_options *options = check->request->options;
	bool may_fold = check->format && check->format->only_counts_outlines &&
			!options->baseline && !options->record_baseline;
	struct series series[MOST_SERIES] = { 0 };
	for (const struct wl_full_finding *full; (full = wl_take_outline(task->check));) {
		if (may_fold && task->result->size && !task->result->failed) {
			struct result *waiting = (void *)task->result->data;
			if (is_repeat((const void *)(waiting + 1), full)) {
				waiting->repeats++;
				continue;
			}
			wl_task_send(task);
		}
		/* A baseline may yet take away the earlier ones. */
		size_t repeats = options->baseline ? 0 : count_in_series(series, &full->finding);
		bool has_words = needs_words(check, full, repeats);
		if (has_words && !wl_add_words(task->check))
			break;
		wl_add_fingerprint(task->check);
		if (!task->result->size)
			wl_put_bytes(task->result, &(struct result){ 0 }, sizeof(struct result));
		wl_pack_finding(task->result, full);
		if (!options->baseline && (has_words || !may_fold))
			wl_task_send(task);
	}
	wl_task_send(task);
}

static void check_function(struct wl_task *task)
{
	struct check *check = task->context;
	struct wl_result result = wl_check_task(task);
	add_to(&check->instructions, result.instructions);
	add_to(&check->undecided, result.undecided);
	add_to(&check->unreached_bytes, result.unreached_bytes);
	send_findings(task, check);
	add_to(&check->waived, task->check->waived);
	if (task->check->configuration && !task->check->has_problem)
		send_unused_waivers(task);
}

static void report_unused_waiver(struct check *check, const char *rule, struct wl_location location,
				 const char *scope)
{
	if (!check->format)
		return;
	struct wl_text message = { 0 };
	if (wl_is_rule_or_group(rule))
		wl_printf(&message, "no %s finding %s", rule, scope);
	else
		wl_put_unknown_rule(&message, rule);
	struct wl_unused_waiver unused = { location, rule, wl_text_string(&message) };
	check->format->unused_waiver(check->report, &unused);
	wl_text_free_part(&message, &check->request->text);
}

static void report_finding(struct check *check, const struct wl_match *match, uint64_t repeats)
{
	struct wl_lint_summary *summary = check->summary;
	const struct wl_finding *finding = &match->full->finding;
	if (check->request->options->record_baseline)
		wl_baseline_add(&check->new_baseline, match->full);
	if (match->is_known) {
		summary->baselined++;
		return;
	}
	summary->errors += finding->severity == WL_ERROR ? 1 + repeats : 0;
	summary->warnings += finding->severity == WL_WARNING ? 1 + repeats : 0;
	summary->notes += finding->severity == WL_NOTE ? 1 + repeats : 0;
	if (!check->format) {
		check->request->text.failed |= !wl_add_finding(check->request->report, match->full);
		return;
	}
	const struct wl_reported *reported = wl_patterns_add(&check->patterns, match->full);
	if (!reported) {
		check->request->text.failed = true;
		return;
	}
	check->format->finding(check->report, reported);
	while (repeats--)
		check->format->finding(check->report, wl_patterns_repeat(&check->patterns));
}

static bool report_findings(void *context, struct wl_error *error)
{
	(void)error;
	struct check *check = context;
	WL_LIST(struct wl_match) matches = { 0 };
	const void *end = check->result.data + check->result.size;
	const struct result *result = (const void *)check->result.data;
	for (const void *next = result + 1; next != end;) {
		struct wl_full_finding *full = WL_NEW(&check->scratch, struct wl_full_finding, 1);
		next = wl_unpack_finding(next, full);
		*WL_APPEND(&check->scratch, &matches) = (struct wl_match){ .full = full };
	}
	wl_baseline_match(&check->baseline, matches.items, matches.count);
	for (size_t i = 0; i < matches.count; i++)
		report_finding(check, &matches.items[i], result->repeats);
	return true;
}

static void emit(void *context, struct wl_bytes bytes)
{
	struct check *check = context;
	const struct result *result = (const void *)bytes.data;
	const struct wl_comment *comment = result->unused_waiver;
	if (comment) {
		struct wl_location location = { .file = comment->file, .line = comment->line };
		report_unused_waiver(check, comment->rule, location, "is at this instruction");
		return;
	}
	struct wl_error error;
	check->result = bytes;
	if (!wl_arena_run(&check->scratch, report_findings, check, &error))
		check->request->text.failed = true;
	wl_arena_reset(&check->scratch);
}

static void begin_object(void *context, const struct wl_object *object, size_t function_count)
{
	struct check *check = context;
	check->object_functions = function_count;
	wl_patterns_begin_object(&check->patterns, object);
}

static void end_object(void *context, const struct wl_object *object)
{
	struct check *check = context;
	if (check->format && check->format->object)
		check->format->object(check->report, object, check->object_functions);
}

static void note_problem(void *context, const struct wl_lint_problem *problem)
{
	struct check *check = context;
	if (check->format && check->format->problem)
		check->format->problem(check->report, problem);
}

static void note_passed_over(void *context, const struct wl_lint_problem *note)
{
	struct check *check = context;
	if (check->format && check->format->passed_over)
		check->format->passed_over(check->report, note);
}

/* Only a run that saw everything can tell that an entry has no use. */
static void report_leftovers(struct check *check, const struct wl_check *used)
{
	const struct wl_configuration *configuration = used->configuration;
	for (size_t i = 0; configuration && i < configuration->waiver_count; i++) {
		const struct wl_waiver *waiver = &configuration->waivers[i];
		struct wl_location location = { .file = configuration->path, .line = waiver->line };
		if (!used->used_waivers[i] && wl_is_checked(&used->options, waiver->rule))
			report_unused_waiver(check, waiver->rule, location, "matches this entry");
	}
	check->summary->stale = wl_baseline_count_stale(&check->baseline);
}

/* False if something was not checked. */
static bool sweep(struct check *check)
{
	const struct wl_lint_options *options = check->request->options;
	struct wl_job job = {
		.context = check,
		.check = wl_check_for(options),
		.work = check_function,
		.begin_object = begin_object,
		.emit = emit,
		.end_object = end_object,
		.problem = note_problem,
		.passed_over = note_passed_over,
	};
	job.check.used_waivers =
		calloc(options->configuration.waiver_count + 1, sizeof(atomic_bool));
	if (!job.check.used_waivers) {
		check->request->text.failed = true;
		return false;
	}
	bool complete = wl_sweep(check->request, &job);
	if (complete && !options->kernels.count && !options->only_targets.count)
		report_leftovers(check, &job.check);
	free(job.check.used_waivers);

	check->summary->instructions = check->instructions;
	check->summary->waived = check->waived;
	check->summary->undecided = check->undecided;
	check->summary->unreached_bytes = check->unreached_bytes;
	return complete;
}

static void ask_for_upgrade(struct wl_request *request)
{
	struct wl_text note = { 0 };
	wl_put(&note, "note: ");
	wl_put_safe(&note, request->options->baseline);
	wl_put(&note, " is a baseline of version 1, which cannot tell that a finding has become "
		      "worse; to upgrade it, give it to --write-baseline too");
	wl_send(request, WL_LINT_NOTE, &note);
}

static void write_report(struct check *check)
{
	struct wl_request *request = check->request;
	if (check->format &&
	    !(check->report = check->format->begin(&request->text, request->options))) {
		request->text.failed = true;
		return;
	}
	bool complete = sweep(check);
	request->text.failed |= check->baseline.failed || check->new_baseline.failed;
	wl_patterns_sort(&check->patterns);
	if (check->format && check->format->end)
		check->format->end(check->report, check->summary, &check->patterns);

	/* One from an incomplete run would lack findings. */
	if (request->options->record_baseline && complete) {
		struct wl_text text = { 0 };
		wl_baseline_write(&check->new_baseline, &text);
		wl_send(request, WL_LINT_BASELINE, &text);
		request->report->fail_on = WL_FAIL_NEVER;
	} else if (check->baseline.version == 1 && check->summary->baselined) {
		ask_for_upgrade(request);
	}
}

static void run(struct wl_request *request)
{
	size_t format = 0;
	if (!wl_choose_format(request, format_names, &format))
		return;
	struct check check = {
		.patterns.lock = PTHREAD_MUTEX_INITIALIZER,
		.request = request,
		.summary = &request->report->summary,
		.format = request->sink ? formats[format] : NULL,
	};
	const char *baseline = request->options->baseline;
	struct wl_error error;
	if (baseline && !wl_load_baseline(&check.baseline, baseline, &error))
		wl_refuse(request, error.message);
	else
		write_report(&check);
	wl_baseline_free(&check.baseline, &request->text);
	wl_baseline_free(&check.new_baseline, &request->text);
	wl_patterns_free(&check.patterns, &request->text);
	wl_arena_free(&check.scratch);
}

struct wl_lint_report *wl_lint_check(const struct wl_lint_input *inputs, size_t count,
				     const struct wl_lint_options *options, wl_lint_sink *sink,
				     void *context)
{
	return wl_serve(run, inputs, count, options, sink, context);
}

struct wl_lint_report *wl_lint_buffer(const void *data, size_t size, const char *name,
				      const struct wl_lint_options *options)
{
	struct wl_lint_input input = { name, data ? data : "", data ? size : 0 };
	return wl_lint_check(&input, 1, options, NULL, NULL);
}
