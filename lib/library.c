/* libwavelint: runs the checker over a buffer and keeps copies of what it says. */
#include "include/wavelint.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/base/arena.h"
#include "analyzer/load/input.h"
#include "hazards/check.h"

struct wl_lint_options {
	enum wl_severity severity;
	struct wl_target target; /* no processor unless one was set */
	struct wl_error error;
	size_t disabled_count;
	/* The rules' own strings, each at most once: there is room for every rule and group. */
	const char *disabled[];
};

struct wl_lint_report {
	struct wl_arena arena;
	WL_LIST(struct wl_finding) findings;
	WL_LIST(struct wl_lint_problem) problems;
	struct wl_lint_summary summary;
};

static const struct wl_lint_options default_options = { .severity = WL_WARNING };

const char *wl_lint_version(void)
{
	return WL_VERSION;
}

struct wl_lint_options *wl_lint_options_new(void)
{
	struct wl_lint_options *options =
		malloc(sizeof(*options) + 2 * wl_rule_count() * sizeof(*options->disabled));
	if (options)
		*options = default_options;
	return options;
}

void wl_lint_options_free(struct wl_lint_options *options)
{
	free(options);
}

bool wl_lint_set_severity(struct wl_lint_options *options, enum wl_severity severity)
{
	if ((unsigned)severity > WL_ERROR)
		return wl_fail(&options->error, "%d is not a severity", (int)severity);
	options->severity = severity;
	return true;
}

bool wl_lint_set_target(struct wl_lint_options *options, const char *target)
{
	struct wl_target parsed;
	if (!wl_parse_target(target, &parsed, &options->error))
		return false;
	options->target = parsed;
	return true;
}

static const char *find_rule_or_group(const char *name)
{
	for (size_t i = 0; i < wl_rule_count(); i++) {
		const struct wl_rule *rule = wl_rule_at(i);
		if (!strcmp(name, rule->name))
			return rule->name;
		if (!strcmp(name, rule->group))
			return rule->group;
	}
	return NULL;
}

bool wl_lint_disable(struct wl_lint_options *options, const char *name)
{
	const char *known = find_rule_or_group(name);
	if (!known)
		return wl_fail(&options->error, "no rule or group is named '%s'", name);
	for (size_t i = 0; i < options->disabled_count; i++)
		if (options->disabled[i] == known)
			return true;
	options->disabled[options->disabled_count++] = known;
	return true;
}

const char *wl_lint_options_error(const struct wl_lint_options *options)
{
	return options->error.message;
}

/* One call of wl_lint_buffer(). */
struct run {
	struct wl_lint_report *report;
	struct wl_checker *checker;
	bool out_of_memory;
	/* The arguments of the steps that run under the report's arena. */
	const struct wl_object *object;
	struct wl_lint_problem problem;
};

/* Neighbouring findings mostly share their strings, so `kept` is used again if it is the same. */
static void keep_string(struct wl_arena *arena, const char **text, const char *kept)
{
	if (!*text)
		return;
	if (kept && !strcmp(*text, kept)) {
		*text = kept;
		return;
	}
	size_t size = strlen(*text) + 1;
	*text = memcpy(WL_NEW(arena, char, size), *text, size);
}

static void keep_source(struct wl_arena *arena, struct wl_finding *finding,
			const struct wl_finding *last)
{
	size_t count = finding->source_count;
	struct wl_location *source = count ? WL_NEW(arena, struct wl_location, count) : NULL;
	for (size_t i = 0; i < count; i++) {
		struct wl_location kept =
			i < last->source_count ? last->source[i] : (struct wl_location){ 0 };
		source[i] = finding->source[i];
		keep_string(arena, &source[i].file, kept.file);
		keep_string(arena, &source[i].function, kept.function);
	}
	finding->source = source;
}

static void keep_finding(struct wl_lint_report *report, struct wl_finding finding)
{
	static const struct wl_finding none;
	struct wl_arena *arena = &report->arena;
	size_t count = report->findings.count;
	const struct wl_finding *last = count ? &report->findings.items[count - 1] : &none;

	keep_string(arena, &finding.rule, last->rule);
	keep_string(arena, &finding.group, last->group);
	keep_string(arena, &finding.path, last->path);
	keep_string(arena, &finding.member, last->member);
	keep_string(arena, &finding.target, last->target);
	keep_string(arena, &finding.function, last->function);
	keep_string(arena, &finding.instruction, last->instruction);
	keep_string(arena, &finding.label, last->label);
	keep_string(arena, &finding.message, last->message);
	keep_string(arena, &finding.fix, last->fix);
	keep_string(arena, &finding.help, last->help);
	keep_string(arena, &finding.cause_instruction, last->cause_instruction);
	keep_string(arena, &finding.cause_label, last->cause_label);
	keep_string(arena, &finding.between, last->between);
	keep_string(arena, &finding.cause_source.file, last->cause_source.file);
	keep_string(arena, &finding.cause_source.function, last->cause_source.function);
	keep_source(arena, &finding, last);
	*WL_APPEND(arena, &report->findings) = finding;

	report->summary.errors += finding.severity == WL_ERROR;
	report->summary.warnings += finding.severity == WL_WARNING;
	report->summary.notes += finding.severity == WL_NOTE;
}

static void keep_problem(struct wl_lint_report *report, struct wl_lint_problem problem)
{
	keep_string(&report->arena, &problem.path, NULL);
	keep_string(&report->arena, &problem.member, NULL);
	keep_string(&report->arena, &problem.function, NULL);
	keep_string(&report->arena, &problem.message, NULL);
	*WL_APPEND(&report->arena, &report->problems) = problem;
	report->summary.problems++;
}

static bool check_function(struct run *run, const struct wl_function *function)
{
	const struct wl_object *object = run->object;
	struct wl_result result = wl_check_function(run->checker, object, function);

	run->report->summary.functions++;
	run->report->summary.instructions += result.code ? result.code->inst_count : 0;
	for (size_t i = 0; i < result.problem_count; i++)
		keep_problem(run->report,
			     (struct wl_lint_problem){ object->path, object->member, function->name,
						       result.problems[i] });
	for (size_t i = 0; i < result.finding_count; i++) {
		const struct wl_finding *finding = wl_next_finding(run->checker);
		if (!finding)
			return false;
		keep_finding(run->report, *finding);
	}
	return true;
}

static bool check_object_step(void *context, struct wl_error *error)
{
	struct run *run = context;
	run->report->summary.objects++;
	for (size_t i = 0; i < run->object->function_count; i++)
		if (!check_function(run, &run->object->functions[i]))
			return wl_fail(error, "out of memory");
	return true;
}

static bool keep_problem_step(void *context, struct wl_error *error)
{
	struct run *run = context;
	(void)error;
	keep_problem(run->report, run->problem);
	return true;
}

/* Only these steps run under the arena, so that running out never jumps over the loader. */
static void run_step(struct run *run, bool (*step)(void *context, struct wl_error *error))
{
	struct wl_error error;
	if (!wl_arena_run(&run->report->arena, step, run, &error))
		run->out_of_memory = true;
}

static void visit_problem(void *context, const char *path, const char *member, const char *message)
{
	struct run *run = context;
	run->problem = (struct wl_lint_problem){ path, member, NULL, message };
	run_step(run, keep_problem_step);
}

static bool visit_object(void *context, struct wl_found *found)
{
	struct run *run = context;
	struct wl_error error;
	struct wl_object *object = wl_found_open(found, &error);
	if (object) {
		run->object = object;
		run_step(run, check_object_step);
		wl_object_close(object);
	} else {
		visit_problem(run, wl_found_path(found), wl_found_member(found), error.message);
	}
	wl_found_free(found);
	return !run->out_of_memory;
}

struct wl_lint_report *wl_lint_buffer(const void *data, size_t size, const char *name,
				      const struct wl_lint_options *options)
{
	if (!options)
		options = &default_options;
	struct wl_check_options check = {
		.severity = options->severity,
		.disabled = options->disabled,
		.disabled_count = options->disabled_count,
	};
	struct wl_load_options load = {
		.target = options->target.processor ? &options->target : NULL,
		.refuse_assembly = true,
	};
	struct run run = {
		.report = calloc(1, sizeof(*run.report)),
		.checker = wl_checker_new(&check),
	};
	struct wl_visitor visitor = { .found = visit_object,
				      .problem = visit_problem,
				      .context = &run };
	struct wl_bytes bytes = data ? (struct wl_bytes){ data, size }
				     : (struct wl_bytes){ (const uint8_t *)"", 0 };

	run.out_of_memory = !run.report || !run.checker;
	if (!run.out_of_memory)
		wl_walk_buffer(bytes, name ? name : "<buffer>", &load, &visitor);
	if (run.checker)
		wl_checker_free(run.checker);
	if (run.out_of_memory) {
		wl_lint_report_free(run.report);
		return NULL;
	}
	return run.report;
}

void wl_lint_report_free(struct wl_lint_report *report)
{
	if (report)
		wl_arena_free(&report->arena);
	free(report);
}

const struct wl_lint_summary *wl_lint_get_summary(const struct wl_lint_report *report)
{
	static const struct wl_lint_summary out_of_memory = { .problems = 1 };
	return report ? &report->summary : &out_of_memory;
}

enum wl_lint_verdict wl_lint_get_verdict(const struct wl_lint_report *report,
					 enum wl_severity fail_on)
{
	const struct wl_lint_summary *summary = wl_lint_get_summary(report);
	if (summary->problems)
		return WL_LINT_INCOMPLETE;
	bool failed = summary->errors || (summary->warnings && fail_on <= WL_WARNING) ||
		      (summary->notes && fail_on == WL_NOTE);
	return failed ? WL_LINT_FAILED : WL_LINT_PASSED;
}

const struct wl_finding *wl_lint_get_finding(const struct wl_lint_report *report, size_t index)
{
	return report && index < report->findings.count ? &report->findings.items[index] : NULL;
}

const struct wl_lint_problem *wl_lint_get_problem(const struct wl_lint_report *report, size_t index)
{
	static const struct wl_lint_problem out_of_memory = { "", "", NULL, "out of memory" };
	if (!report)
		return index == 0 ? &out_of_memory : NULL;
	return index < report->problems.count ? &report->problems.items[index] : NULL;
}
