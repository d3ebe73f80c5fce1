/* check --format json. docs/report.schema.json describes it. */
#include "lib/report/json.h"

#include <stdlib.h>

#include "lib/catalog.h"
#include "lib/report/format.h"

enum {
	SCHEMA = 1 /* changes only when a field goes or changes its meaning */
};

/* Findings stream. The other arrays are small, and are kept until the end. */
struct json_report {
	struct wl_json json, objects, problems, notes, waivers;
	struct wl_text object_text, problem_text, note_text, waiver_text;
};

struct wl_json wl_json_start_report(struct wl_text *text, unsigned line_depth)
{
	struct wl_json json = { .text = text, .line_depth = line_depth };
	wl_json_object(&json, NULL);
	wl_json_uint(&json, "schema", SCHEMA);
	return json;
}

static void put_if_given(struct wl_json *json, const char *key, const char *value)
{
	if (value)
		wl_json_string(json, key, value);
}

static void put_location_fields(struct wl_json *json, const struct wl_location *location)
{
	wl_json_string(json, "file", location->file);
	wl_json_uint(json, "line", location->line);
	put_if_given(json, "function", location->function);
}

static void put_source(struct wl_json *json, const struct wl_finding *finding)
{
	if (!finding->source_count) {
		wl_json_string(json, "source", NULL);
		return;
	}
	wl_json_object(json, "source");
	put_location_fields(json, &finding->source[0]);
	if (finding->source_count > 1) {
		wl_json_array(json, "inlined_at");
		for (size_t i = 1; i < finding->source_count; i++) {
			wl_json_object(json, NULL);
			put_location_fields(json, &finding->source[i]);
			wl_json_end(json);
		}
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_cause(struct wl_json *json, const struct wl_finding *finding)
{
	if (!finding->cause_instruction) {
		wl_json_string(json, "cause", NULL);
		return;
	}
	wl_json_object(json, "cause");
	wl_json_uint(json, "address", finding->cause_address);
	wl_json_string(json, "instruction", finding->cause_instruction);
	if (finding->cause_source.file) {
		wl_json_object(json, "source");
		put_location_fields(json, &finding->cause_source);
		wl_json_end(json);
	}
	wl_json_end(json);
}

void wl_json_finding(struct wl_json *json, const struct wl_finding *finding)
{
	wl_json_object(json, NULL);
	wl_json_string(json, "rule", finding->rule);
	wl_json_string(json, "group", finding->group);
	wl_json_string(json, "severity", wl_severity_names[finding->severity]);
	wl_json_string(json, "risk", wl_risk_names[finding->risk]);
	wl_json_string(json, "path", finding->path);
	wl_json_string(json, "member", finding->member);
	wl_json_string(json, "target", finding->target);
	wl_json_string(json, "function", finding->function);
	put_if_given(json, "callee", finding->callee);
	wl_json_uint(json, "address", finding->address);
	wl_json_int(json, "offset", (int64_t)(finding->address - finding->function_address));
	wl_json_string(json, "instruction", finding->instruction);
	wl_json_string(json, "message", finding->message);
	wl_json_string(json, "fix", finding->fix);
	put_if_given(json, "help", finding->help);
	put_cause(json, finding);
	put_if_given(json, "between", finding->between);
	if (finding->distance >= 0)
		wl_json_int(json, "distance", finding->distance);
	if (finding->uses > 1)
		wl_json_uint(json, "uses", finding->uses);
	put_source(json, finding);
	wl_json_bool(json, "in_llvm22", finding->in_llvm22);
	wl_json_string(json, "pattern", finding->pattern);
	wl_json_string(json, "fingerprint", finding->fingerprint);
	wl_json_end(json);
}

void wl_json_problem(struct wl_json *json, const struct wl_lint_problem *problem)
{
	wl_json_object(json, NULL);
	wl_json_string(json, "path", problem->path);
	wl_json_string(json, "member", problem->member);
	put_if_given(json, "target", problem->target);
	put_if_given(json, "function", problem->function);
	wl_json_string(json, "message", problem->message);
	wl_json_end(json);
}

void wl_json_place(struct wl_json *json, const struct wl_object *object)
{
	char target[WL_TARGET_NAME_SIZE];
	wl_json_string(json, "path", object->path);
	wl_json_string(json, "member", object->member);
	wl_json_string(json, "target", wl_target_name(&object->target, target));
}

void wl_json_doubts(struct wl_json *json, const struct wl_lint_summary *summary)
{
	wl_json_uint(json, "other_targets", summary->other_targets);
	wl_json_uint(json, "undecided", summary->undecided);
	wl_json_uint(json, "unreached_bytes", summary->unreached_bytes);
}

static void *begin(struct wl_text *text, const struct wl_lint_options *options)
{
	(void)options;
	struct json_report *report = calloc(1, sizeof(*report));
	if (!report)
		return NULL;
	struct wl_json *json = &report->json;
	*json = wl_json_start_report(text, 2);
	report->objects = wl_json_defer(json, &report->object_text);
	report->problems = wl_json_defer(json, &report->problem_text);
	report->notes = wl_json_defer(json, &report->note_text);
	report->waivers = wl_json_defer(json, &report->waiver_text);
	wl_json_array(json, "findings");
	return report;
}

static void add_object(void *context, const struct wl_object *object, size_t function_count)
{
	struct json_report *report = context;
	wl_json_object(&report->objects, NULL);
	wl_json_place(&report->objects, object);
	wl_json_uint(&report->objects, "functions", function_count);
	wl_json_end(&report->objects);
}

static void add_finding(void *context, const struct wl_reported *reported)
{
	struct json_report *report = context;
	wl_json_finding(&report->json, &reported->full->finding);
}

static void add_problem(void *context, const struct wl_lint_problem *problem)
{
	struct json_report *report = context;
	wl_json_problem(&report->problems, problem);
}

static void add_passed_over(void *context, const struct wl_lint_problem *note)
{
	struct json_report *report = context;
	wl_json_problem(&report->notes, note);
}

static void add_unused_waiver(void *context, const struct wl_unused_waiver *waiver)
{
	struct json_report *report = context;
	struct wl_json *json = &report->waivers;
	wl_json_object(json, NULL);
	put_location_fields(json, &waiver->location);
	wl_json_string(json, "rule", waiver->rule);
	wl_json_string(json, "message", waiver->message);
	wl_json_end(json);
}

static void put_pattern(struct wl_json *json, const struct wl_finding_pattern *pattern)
{
	const struct wl_finding *example = &pattern->example->finding;
	wl_json_object(json, NULL);
	wl_json_string(json, "id", example->pattern);
	wl_json_string(json, "rule", example->rule);
	wl_json_string(json, "severity", wl_severity_names[example->severity]);
	wl_json_string(json, "risk", wl_risk_names[example->risk]);
	wl_json_uint(json, "findings", pattern->spread.findings);
	wl_json_uint(json, "functions", pattern->spread.functions);
	wl_json_uint(json, "files", pattern->spread.files);
	wl_json_uint(json, "example", pattern->example_number - 1);
	put_if_given(json, "producer", pattern->producer);
	put_if_given(json, "cure", pattern->cure);
	wl_json_end(json);
}

static void end(void *context, const struct wl_lint_summary *summary,
		const struct wl_patterns *patterns)
{
	struct json_report *report = context;
	struct wl_json *json = &report->json;
	wl_json_end(json);
	wl_json_array(json, "patterns");
	for (size_t n = 0; n < patterns->list.count; n++)
		put_pattern(json, patterns->list.items[n]);
	wl_json_end(json);
	wl_json_resume(json, "objects", &report->objects);
	wl_json_resume(json, "problems", &report->problems);
	wl_json_resume(json, "passed_over", &report->notes);
	wl_json_resume(json, "unused_waivers", &report->waivers);

	wl_json_object(json, "summary");
	wl_json_uint(json, "objects", summary->objects);
	wl_json_uint(json, "functions", summary->functions);
	wl_json_uint(json, "instructions", summary->instructions);
	wl_json_uint(json, "errors", summary->errors);
	wl_json_uint(json, "warnings", summary->warnings);
	wl_json_uint(json, "notes", summary->notes);
	wl_json_uint(json, "waived", summary->waived);
	wl_json_uint(json, "baselined", summary->baselined);
	wl_json_uint(json, "stale", summary->stale);
	wl_json_doubts(json, summary);
	wl_json_end(json);
	wl_json_end(json);
	free(report);
}

const struct wl_report_format wl_json_report = {
	.begin = begin,
	.object = add_object,
	.finding = add_finding,
	.problem = add_problem,
	.passed_over = add_passed_over,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
