/*
 * wavelint check. Threads check functions and apply waivers. The baseline, the totals and the
 * report then see each finding in the order of the input, which makes them the same at any -j.
 */
#include <errno.h>
#include <inttypes.h>

#include "lib/baseline.h"
#include "lib/catalog.h"
#include "lib/checker.h"
#include "cli/command.h"
#include "lib/finding.h"
#include "lib/report/format.h"
#include "lib/waivers.h"
#include "sched/advice/advice.h"

static const char *const format_names[] = { "text", "json", "sarif", "github", NULL };
static const struct wl_report_format *const formats[] = { &wl_text_report, &wl_json_report,
							  &wl_sarif_report, &wl_github_report };

struct check {
	/* Any thread. */
	struct wl_check_options options;
	bool applies_waivers;
	struct wl_configuration configuration;
	_Atomic uint64_t instructions, waived;

	/* In order. */
	const struct wl_report_format *format;
	void *report;
	struct wl_summary summary;
	size_t object_functions; /* of the current object */
	struct wl_baseline baseline, new_baseline;
	struct wl_output *new_baseline_output; /* null without --write-baseline */
};

/* What a thread sends. A packed finding follows, unless it has a comment. */
struct result {
	const struct wl_comment *unused_waiver;
};

static void *start_thread(void *context)
{
	const struct check *check = context;
	return wl_start_checker(&check->options);
}

static void send_finding(struct wl_task *task, struct wl_waivers *waivers,
			 const struct wl_finding *finding)
{
	struct check *check = task->context;
	if (check->applies_waivers && wl_is_waived(waivers, finding)) {
		check->waived++;
		return;
	}
	wl_put_bytes(task->result, &(struct result){ 0 }, sizeof(struct result));
	wl_pack_finding(task->result, finding);
	wl_task_send(task);
}

static void send_unused_waivers(struct wl_task *task, struct wl_waivers *waivers)
{
	const struct check *check = task->context;
	size_t cursor = 0;
	struct result result;
	while ((result.unused_waiver = wl_next_unused_comment(waivers, &check->options, &cursor))) {
		wl_put_bytes(task->result, &result, sizeof(result));
		wl_task_send(task);
	}
}

static void check_function(struct wl_task *task)
{
	struct check *check = task->context;
	struct wl_checker *checker = task->thread;
	struct wl_result result = wl_check_task(task);
	if (result.code)
		check->instructions += result.code->inst_count;

	struct wl_waivers waivers = { .arena = task->arena,
				      .object = task->object,
				      .function = task->function,
				      .configuration = &check->configuration };
	for (size_t i = 0; i < result.finding_count; i++) {
		const struct wl_finding *finding = wl_next_finding(checker);
		if (!finding) {
			wl_task_problem(task, "out of memory");
			return;
		}
		send_finding(task, &waivers, finding);
	}
	if (check->applies_waivers && !result.problem_count)
		send_unused_waivers(task, &waivers);
}

static void report_unused_waiver(struct check *check, const char *rule, struct wl_location location,
				 const char *scope)
{
	struct wl_text message = { 0 };
	if (wl_is_rule_or_group(rule))
		wl_printf(&message, "no %s finding %s", rule, scope);
	else
		wl_put_unknown_rule(&message, rule);
	struct wl_unused_waiver unused = { location, rule, wl_text_string(&message) };
	check->format->unused_waiver(check->report, &unused);
	wl_text_free(&message);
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

	struct wl_finding finding = wl_unpack_finding(result + 1);
	if (check->new_baseline_output)
		wl_baseline_add(&check->new_baseline, &finding);
	if (wl_baseline_take(&check->baseline, &finding)) {
		check->summary.baselined++;
		return;
	}
	check->summary.findings[finding.severity]++;
	check->format->finding(check->report, &finding);
}

static void begin_object(void *context, const struct wl_object *object, size_t function_count)
{
	(void)object;
	struct check *check = context;
	check->summary.objects++;
	check->summary.functions += function_count;
	check->object_functions = function_count;
}

static void end_object(void *context, const struct wl_object *object)
{
	struct check *check = context;
	if (check->format->object)
		check->format->object(check->report, object, check->object_functions);
}

static void note_problem(void *context, const struct wl_problem *problem)
{
	struct check *check = context;
	check->summary.problems++;
	if (check->format->problem)
		check->format->problem(check->report, problem);
}

/* Only a run that saw everything can tell that an entry has no use. */
static void report_leftovers(struct check *check)
{
	const struct wl_configuration *configuration = &check->configuration;
	for (size_t i = 0; i < configuration->waiver_count; i++) {
		const struct wl_waiver *waiver = &configuration->waivers[i];
		struct wl_location location = { .file = configuration->path, .line = waiver->line };
		if (!waiver->used && wl_is_checked(&check->options, waiver->rule))
			report_unused_waiver(check, waiver->rule, location, "matches this entry");
	}
	check->summary.stale = check->baseline.count;
}

/* False if something was not checked. */
static bool sweep(struct check *check, const struct wl_arguments *arguments,
		  struct wl_output *output)
{
	const struct wl_job job = {
		.context = check,
		.output = output,
		.start_thread = start_thread,
		.end_thread = wl_end_checker,
		.work = check_function,
		.begin_object = begin_object,
		.emit = emit,
		.end_object = end_object,
		.problem = note_problem,
	};
	check->report = check->format->begin(&output->text, arguments);
	bool complete = wl_sweep(arguments, arguments->operands, &job);
	if (complete && !arguments->kernels.count)
		report_leftovers(check);
	check->summary.instructions = check->instructions;
	check->summary.waived = check->waived;
	check->format->end(check->report, &check->summary);
	return complete;
}

static void load_baseline(struct wl_baseline *baseline, const char *path)
{
	FILE *file = fopen(path, "rbe");
	if (!file)
		wl_die("%s: %s%s", path, strerror(errno),
		       errno == ENOENT ? "; --write-baseline makes a baseline" : "");
	struct wl_error error;
	if (!wl_baseline_read(baseline, file, &error))
		wl_die("%s: %s", path, error.message);
	fclose(file);
}

static bool finish_new_baseline(struct check *check, const char *path, bool complete)
{
	if (!complete) {
		wl_output_discard(check->new_baseline_output);
		wl_complain("%s was not written: the run was incomplete, so it would lack findings",
			    path);
		return false;
	}
	wl_baseline_write(&check->new_baseline, &check->new_baseline_output->text);
	if (!wl_output_close(check->new_baseline_output))
		return false;
	uint64_t count = check->new_baseline.count;
	wl_complain("recorded %" PRIu64 " finding%s in %s", count, count == 1 ? "" : "s", path);
	return true;
}

static enum wl_exit verdict(const struct wl_summary *summary, size_t fail_on)
{
	for (size_t severity = fail_on; severity <= WL_ERROR; severity++)
		if (summary->findings[severity])
			return WL_EXIT_FINDINGS;
	return WL_EXIT_CLEAN;
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	const char *new_baseline = wl_option_value(arguments, "write-baseline");
	wl_protect_inputs(arguments, "write-baseline", new_baseline);

	struct check check = {
		.options = arguments->check,
		.applies_waivers = !wl_option_given(arguments, "no-waivers"),
		.format = formats[wl_option_choice(arguments, "format", format_names, 0)],
	};
	check.options.more_rules = wl_add_advice;
	size_t fail_on = wl_read_fail_on(arguments, &check.options);
	if (check.applies_waivers)
		wl_load_configuration(&check.configuration, wl_option_value(arguments, "config"));
	if (wl_option_given(arguments, "baseline"))
		load_baseline(&check.baseline, wl_option_value(arguments, "baseline"));

	/* Both files are opened first, so that a wrong path does not cost a whole sweep. */
	struct wl_output output;
	struct wl_output baseline_output;
	check.new_baseline_output = new_baseline ? &baseline_output : NULL;
	if (!wl_open_report(arguments, &output) ||
	    (new_baseline && !wl_output_open(&baseline_output, new_baseline, WL_COLOUR_NEVER)))
		wl_give_up();

	bool complete = sweep(&check, arguments, &output);
	complete &= wl_output_close(&output);
	if (new_baseline)
		complete = finish_new_baseline(&check, new_baseline, complete);
	wl_baseline_free(&check.baseline);
	wl_baseline_free(&check.new_baseline);
	wl_configuration_free(&check.configuration);
	if (!complete)
		return WL_EXIT_TROUBLE;
	return verdict(&check.summary, new_baseline ? WL_FAIL_NEVER : fail_on);
}

static const struct wl_option options[] = {
	{ "fail-on", "LEVEL",
	  "the lowest severity that gives status 1: error (the default), warning, note or never",
	  0 },
	{ "all", NULL, "show repeats of a rule in a function in full", 0 },
	{ "baseline", "FILE", "leave out the findings that FILE records", 0 },
	{ "write-baseline", "FILE", "record the findings in FILE, and do not fail for them", 0 },
	{ "no-waivers", NULL, "report waived findings too", 0 },
	{ 0 },
};

const struct wl_command wl_check_command = {
	.name = "check",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "find missing waits and wait states",
	.details =
		"A PATH is a code object, an assembly file, anything that holds them (a library, "
		"bundle, archive or directory), or - for standard input. The exit status is 0 "
		"for nothing at --fail-on or above, 1 for findings, and 2 if something was not "
		"checked.",
	.shared_options =
		WL_SWEEP_OPTIONS | WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG,
	.formats = format_names,
	.options = options,
	.run = run,
};
