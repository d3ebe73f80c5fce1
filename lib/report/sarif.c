/* check --format sarif: SARIF 2.1.0, for code scanning services and editors. */
#include <ctype.h>
#include <stdlib.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"
#include "lib/report/json.h"
#include "lib/report/workspace.h"

struct sarif_report {
	struct wl_json json, notifications;
	struct wl_text notification_text;
	struct wl_workspace workspace;
	struct wl_text scratch;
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
	if (location.line) {
		wl_json_object(json, "region");
		wl_json_uint(json, "startLine", location.line);
		wl_json_end(json);
	}
	if (address) {
		wl_json_object(json, "address");
		wl_json_uint(json, "absoluteAddress", *address);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_locations(struct sarif_report *report, const struct wl_finding *finding)
{
	struct wl_json *json = &report->json;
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

static void put_inlining_chain(struct sarif_report *report, const struct wl_finding *finding)
{
	struct wl_json *json = &report->json;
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

static void add_finding(void *context, const struct wl_finding *finding)
{
	struct sarif_report *report = context;
	struct wl_json *json = &report->json;
	wl_json_object(json, NULL);
	wl_json_string(json, "ruleId", finding->rule);
	wl_json_string(json, "level", wl_severity_names[finding->severity]);
	wl_put_finding_message(&report->scratch, finding);
	put_message(report, json);
	put_locations(report, finding);
	if (finding->source_count > 1)
		put_inlining_chain(report, finding);
	wl_json_object(json, "partialFingerprints");
	wl_json_string(json, "wavelint/v1", finding->fingerprint);
	wl_json_end(json);
	wl_json_object(json, "properties");
	wl_json_string(json, "target", finding->target);
	wl_json_string(json, "fix", finding->fix);
	wl_json_end(json);
	wl_json_end(json);
}

/* Its message is in `report->scratch`. */
static void notify(struct sarif_report *report, const char *level, struct wl_location location)
{
	struct wl_json *json = &report->notifications;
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
	(void)options;
	struct sarif_report *report = calloc(1, sizeof(*report));
	if (!report)
		return NULL;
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

static void end(void *context, const struct wl_lint_summary *summary)
{
	struct sarif_report *report = context;
	struct wl_json *json = &report->json;
	wl_json_end(json);
	wl_json_array(json, "invocations");
	wl_json_object(json, NULL);
	wl_json_bool(json, "executionSuccessful", !summary->problems);
	wl_json_resume(json, "toolExecutionNotifications", &report->notifications);
	wl_json_object(json, "properties");
	wl_json_doubts(json, summary);
	while (json->depth)
		wl_json_end(json);
	wl_workspace_free(&report->workspace, json->text);
	wl_text_free_part(&report->scratch, json->text);
	free(report);
}

const struct wl_report_format wl_sarif_report = {
	.begin = begin,
	.finding = add_finding,
	.problem = add_problem,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
