/* check --format sarif: SARIF 2.1.0, for code scanning services and editors. */
#include <ctype.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "hazards/fingerprint.h"
#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"
#include "lib/report/json.h"
#include "lib/report/pattern_text.h"
#include "lib/report/shortlist.h"
#include "lib/report/workspace.h"

/*
 * GitHub keeps 5,000 results of a run, and refuses a file of over 10 MB once it is compressed.
 * These sizes are before that. The examples of patterns may go on where other results have to stop.
 */
enum {
	MOST_RESULTS = 5000,
	MOST_BYTES_WITH_OTHERS = 8000000,
	MOST_BYTES_WITH_EXAMPLES = 9000000,
	MOST_NOTIFICATION_BYTES = 500000,
};

/* How often like findings have occurred in the current file. */
struct occurrences {
	uint64_t likeness, count;
};

struct sarif_report {
	struct wl_json json, notifications;
	struct wl_text notification_text;
	struct wl_workspace workspace;
	struct wl_text scratch;

	bool shows_all;
	struct wl_shortlist shortlist;
	uint64_t notifications_left_out;
	void *occurrences; /* a tsearch() tree */
	uint64_t file_number;
};

/* Takes the text out of `report->scratch`. */
static void put_scratch(struct sarif_report *report, struct wl_json *json, const char *key)
{
	wl_json_string(json, key, wl_text_string(&report->scratch));
	report->scratch.size = 0;
}

static void put_description(struct wl_json *json, const char *key, const char *text)
{
	wl_json_object(json, key);
	wl_json_string(json, "text", text);
	wl_json_end(json);
}

/*
 * Takes a message out of `report->scratch`. A name in it must not become a placeholder, {0}, or a
 * link, [text](target): sections 3.11.5 and 3.11.6 of the standard.
 */
static void put_message(struct sarif_report *report, struct wl_json *json)
{
	struct wl_text escaped = { 0 };
	for (const char *rest = wl_text_string(&report->scratch); *rest;) {
		size_t plain = strcspn(rest, "{}]");
		bool special = rest[plain] != '\0';
		wl_put_bytes(&escaped, rest, plain + special);
		if (special && rest[plain] != ']')
			wl_put_char(&escaped, rest[plain]);
		else if (special && rest[plain + 1] == '(')
			wl_put_char(&escaped, ' ');
		rest += plain + special;
	}
	put_description(json, "message", wl_text_string(&escaped));
	wl_text_free_part(&escaped, json->text);
	report->scratch.size = 0;
}

static void put_uri(struct wl_text *text, const char *path)
{
	if (*path == '/')
		wl_put(text, "file://");
	for (; *path; path++) {
		if (isalnum((uint8_t)*path) || strchr("/-._~", *path))
			wl_put_char(text, *path);
		else
			wl_put_percent_encoded(text, *path);
	}
}

static void put_physical_location(struct sarif_report *report, struct wl_json *json,
				  struct wl_location location, const uint64_t *address)
{
	wl_json_object(json, "physicalLocation");
	wl_json_object(json, "artifactLocation");
	put_uri(&report->scratch, wl_workspace_path(&report->workspace, location.file));
	put_scratch(report, json, "uri");
	wl_json_end(json);
	/* GitHub requires a line, even of a binary. */
	wl_json_object(json, "region");
	wl_json_uint(json, "startLine", location.line ? location.line : 1);
	wl_json_end(json);
	if (address) {
		wl_json_object(json, "address");
		wl_json_uint(json, "absoluteAddress", *address);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_locations(struct sarif_report *report, struct wl_json *json,
			  const struct wl_finding *finding)
{
	wl_json_array(json, "locations");
	wl_json_object(json, NULL);
	put_physical_location(report, json, wl_workspace_location(&report->workspace, finding),
			      &finding->address);
	wl_json_array(json, "logicalLocations");
	wl_json_object(json, NULL);
	wl_put_symbol(&report->scratch, finding->function);
	put_scratch(report, json, "fullyQualifiedName");
	wl_json_string(json, "decoratedName", finding->function);
	wl_json_string(json, "kind", "function");
	wl_json_end(json);
	wl_json_end(json);
	wl_json_end(json);
	wl_json_end(json);
}

static void put_inlining_chain(struct sarif_report *report, struct wl_json *json,
			       const struct wl_finding *finding)
{
	wl_json_array(json, "relatedLocations");
	for (size_t i = 0; i < finding->source_count; i++) {
		wl_json_object(json, NULL);
		wl_json_uint(json, "id", i);
		put_physical_location(report, json, finding->source[i], NULL);
		put_description(json, "message", i ? "inlined here" : "the instruction's own line");
		wl_json_end(json);
	}
	wl_json_end(json);
}

/* It holds no register, address or risk, so an alert outlives a change of those. */
static uint64_t likeness_of(const struct wl_full_finding *full)
{
	uint64_t hash = wl_hash_string(full->finding.rule, 0);
	hash = wl_hash_string(full->processor->name, hash);
	hash = wl_hash_string(full->finding.function, hash);
	return wl_hash_string(full->cause_operation, hash);
}

static int compare_likeness(const void *left, const void *right)
{
	const struct occurrences *a = left;
	const struct occurrences *b = right;
	return (a->likeness > b->likeness) - (a->likeness < b->likeness);
}

/* From 1. GitHub would take results with one fingerprint for one alert. */
static uint64_t count_occurrence(struct sarif_report *report, const struct wl_reported *reported)
{
	if (report->file_number != reported->file_number) {
		tdestroy(report->occurrences, free);
		report->occurrences = NULL;
		report->file_number = reported->file_number;
	}
	struct occurrences first = { likeness_of(reported->full), 1 };
	struct occurrences **found = tfind(&first, &report->occurrences, compare_likeness);
	if (found)
		return ++(*found)->count;
	struct occurrences *added = malloc(sizeof(*added));
	if (added)
		*added = first;
	if (!added || !tsearch(added, &report->occurrences, compare_likeness)) {
		free(added);
		report->json.text->failed = true;
	}
	return 1;
}

static void put_result(struct sarif_report *report, struct wl_json *json,
		       const struct wl_shortlisted *result, bool stands_for_pattern)
{
	const struct wl_full_finding *full = result->reported.full;
	const struct wl_finding *finding = &full->finding;
	wl_json_object(json, NULL);
	wl_json_string(json, "ruleId", finding->rule);
	wl_json_string(json, "level", wl_severity_names[finding->severity]);
	wl_put_finding_message(&report->scratch, finding);
	if (stands_for_pattern)
		wl_put_pattern_details(&report->scratch, result->reported.pattern);
	put_message(report, json);
	put_locations(report, json, finding);
	if (finding->source_count > 1)
		put_inlining_chain(report, json, finding);
	wl_json_object(json, "partialFingerprints");
	wl_printf(&report->scratch, "%016" PRIx64 ":%" PRIu64, likeness_of(full), result->tag);
	put_scratch(report, json, "primaryLocationLineHash");
	wl_json_string(json, "wavelint/v1", finding->fingerprint);
	wl_json_end(json);
	wl_json_object(json, "properties");
	wl_json_string(json, "target", finding->target);
	wl_json_string(json, "fix", finding->fix);
	wl_json_string(json, "risk", wl_risk_names[finding->risk]);
	wl_json_string(json, "pattern", finding->pattern);
	wl_json_end(json);
	wl_json_end(json);
}

static bool needs_words(const void *context, const struct wl_full_finding *full, size_t repeats)
{
	(void)repeats;
	const struct sarif_report *report = context;
	return wl_may_be_shortlisted(&report->shortlist, full);
}

static void add_finding(void *context, const struct wl_reported *reported)
{
	struct sarif_report *report = context;
	uint64_t occurrence = count_occurrence(report, reported);
	if (report->shows_all)
		put_result(report, &report->json, &(struct wl_shortlisted){ *reported, occurrence },
			   false);
	else
		wl_shortlist_add(&report->shortlist, reported, occurrence);
}

/* Returns how many of the findings it left out. */
static uint64_t put_worst_results(struct sarif_report *report, uint64_t findings)
{
	wl_shortlist_choose(&report->shortlist, MOST_RESULTS);
	struct wl_text result_text = { 0 };
	uint64_t left_out = findings;
	size_t bytes = 0;
	for (size_t n = 0; n < report->shortlist.list.count; n++) {
		const struct wl_shortlisted *result = &report->shortlist.list.items[n];
		bool is_example = wl_is_example(&result->reported);
		result_text.size = 0;
		put_result(report, &(struct wl_json){ .text = &result_text }, result,
			   is_example && findings > MOST_RESULTS);
		if (bytes + result_text.size >
		    (is_example ? MOST_BYTES_WITH_EXAMPLES : MOST_BYTES_WITH_OTHERS))
			continue;
		wl_json_raw(&report->json, NULL, result_text.data, result_text.size);
		bytes += result_text.size;
		left_out--;
	}
	wl_text_free_part(&result_text, report->json.text);
	return left_out;
}

/* Its message is in `report->scratch`. */
static void notify(struct sarif_report *report, const char *level, struct wl_location location)
{
	struct wl_json *json = &report->notifications;
	if (!report->shows_all && json->text->size > MOST_NOTIFICATION_BYTES) {
		report->notifications_left_out++;
		report->scratch.size = 0;
		return;
	}
	wl_json_object(json, NULL);
	wl_json_string(json, "level", level);
	put_message(report, json);
	wl_json_array(json, "locations");
	wl_json_object(json, NULL);
	put_physical_location(report, json, location, NULL);
	wl_json_end(json);
	wl_json_end(json);
	wl_json_end(json);
}

static void add_problem(void *context, const struct wl_lint_problem *problem)
{
	struct sarif_report *report = context;
	wl_put(&report->scratch, "not checked: ");
	wl_put_problem(&report->scratch, problem);
	notify(report, "error", (struct wl_location){ .file = problem->path });
}

static void add_unused_waiver(void *context, const struct wl_unused_waiver *waiver)
{
	struct sarif_report *report = context;
	wl_printf(&report->scratch, "unused waiver: %s", waiver->message);
	notify(report, "warning", waiver->location);
}

static void notify_of_omissions(struct sarif_report *report, uint64_t findings)
{
	struct wl_text *message = &report->scratch;
	wl_put(message, "left out, to keep within GitHub's limits: ");
	wl_put_count(message, findings, "finding");
	if (report->notifications_left_out) {
		wl_put(message, " and ");
		wl_put_count(message, report->notifications_left_out, "notification");
	}
	wl_put(message, " (--all writes everything)");
	struct wl_json *json = &report->notifications;
	wl_json_object(json, NULL);
	wl_json_string(json, "level", "warning");
	put_message(report, json);
	wl_json_end(json);
}

static void put_rule(struct wl_json *json, const struct wl_rule *rule)
{
	wl_json_object(json, NULL);
	wl_json_string(json, "id", rule->name);
	put_description(json, "shortDescription", rule->summary);
	put_description(json, "fullDescription", rule->why);
	put_description(json, "help", rule->why);
	wl_json_object(json, "defaultConfiguration");
	wl_json_string(json, "level", wl_severity_names[rule->severity]);
	wl_json_end(json);
	wl_json_object(json, "properties");
	wl_json_array(json, "tags");
	wl_json_string(json, NULL, rule->group);
	wl_json_end(json);
	wl_json_end(json);
	wl_json_end(json);
}

static void put_tool(struct wl_json *json)
{
	wl_json_object(json, "tool");
	wl_json_object(json, "driver");
	wl_json_string(json, "name", "wavelint");
	wl_json_string(json, "semanticVersion", WL_VERSION);
	wl_json_array(json, "rules");
	for (size_t i = 0; i < wl_catalog_size(); i++)
		put_rule(json, wl_catalog_at(i));
	wl_json_end(json);
	wl_json_end(json);
	wl_json_end(json);
}

static void *begin(struct wl_text *text, const struct wl_lint_options *options)
{
	struct sarif_report *report = calloc(1, sizeof(*report));
	if (!report)
		return NULL;
	report->shows_all = options->all;
	report->shortlist.limit = MOST_RESULTS;
	wl_workspace_init(&report->workspace);
	struct wl_json *json = &report->json;
	*json = (struct wl_json){ .text = text, .line_depth = 4 };
	wl_json_object(json, NULL);
	wl_json_string(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
	wl_json_string(json, "version", "2.1.0");
	wl_json_array(json, "runs");
	wl_json_object(json, NULL);
	put_tool(json);
	wl_json_array(json, "results");
	report->notifications = wl_json_defer(json, &report->notification_text);
	return report;
}

static void end(void *context, const struct wl_lint_summary *summary,
		const struct wl_patterns *patterns)
{
	struct sarif_report *report = context;
	struct wl_json *json = &report->json;
	uint64_t left_out =
		report->shows_all ? 0 : put_worst_results(report, patterns->last.number);
	if (left_out || report->notifications_left_out)
		notify_of_omissions(report, left_out);
	wl_json_end(json);
	wl_json_array(json, "invocations");
	wl_json_object(json, NULL);
	wl_json_bool(json, "executionSuccessful", !summary->problems);
	wl_json_resume(json, "toolExecutionNotifications", &report->notifications);
	wl_json_object(json, "properties");
	wl_json_uint(json, "left_out", left_out);
	wl_json_doubts(json, summary);
	while (json->depth)
		wl_json_end(json);
	tdestroy(report->occurrences, free);
	wl_shortlist_free(&report->shortlist, json->text);
	wl_workspace_free(&report->workspace, json->text);
	wl_text_free_part(&report->scratch, json->text);
	free(report);
}

const struct wl_report_format wl_sarif_report = {
	.begin = begin,
	.needs_words = needs_words,
	.finding = add_finding,
	.problem = add_problem,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
