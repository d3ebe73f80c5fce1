/* check --format github: the workflow commands that GitHub Actions shows as annotations. */
#include <stdlib.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"
#include "lib/report/workspace.h"

struct github_report {
	struct wl_text *text;
	struct wl_workspace workspace;
	struct wl_text message; /* of the annotation that comes next */
};

/* What ends a message, and what ends a property. */
static const char message_specials[] = "%\r\n";
static const char property_specials[] = "%\r\n:,";

static void put_escaped(struct wl_text *text, const char *string, const char *specials)
{
	while (*string) {
		size_t plain = strcspn(string, specials);
		wl_put_bytes(text, string, plain);
		string += plain;
		if (*string) {
			wl_put_percent_encoded(text, *string);
			string++;
		}
	}
}

static void annotate(struct github_report *report, const char *level, struct wl_location location,
		     const char *title)
{
	struct wl_text file = { 0 };
	wl_put_printable(&file, wl_workspace_path(&report->workspace, location.file), "\n");

	struct wl_text *text = report->text;
	wl_printf(text, "::%s file=", level);
	put_escaped(text, wl_text_string(&file), property_specials);
	if (location.line)
		wl_printf(text, ",line=%u", location.line);
	wl_put(text, ",title=");
	put_escaped(text, title, property_specials);
	wl_put(text, "::");
	put_escaped(text, wl_text_string(&report->message), message_specials);
	wl_put_char(text, '\n');
	report->message.size = 0;
	wl_text_free_part(&file, text);
}

static void *begin(struct wl_text *text, const struct wl_lint_options *options)
{
	(void)options;
	struct github_report *report = calloc(1, sizeof(*report));
	if (!report)
		return NULL;
	report->text = text;
	text->colour = false;
	wl_workspace_init(&report->workspace);
	return report;
}

static void add_finding(void *context, const struct wl_finding *finding)
{
	struct github_report *report = context;
	wl_put_finding_message(&report->message, finding);
	annotate(report,
		 finding->severity == WL_NOTE ? "notice" : wl_severity_names[finding->severity],
		 wl_workspace_location(&report->workspace, finding), finding->rule);
}

static void add_problem(void *context, const struct wl_lint_problem *problem)
{
	struct github_report *report = context;
	wl_put_problem(&report->message, problem);
	annotate(report, "error", (struct wl_location){ .file = problem->path }, "not checked");
}

static void add_unused_waiver(void *context, const struct wl_unused_waiver *waiver)
{
	struct github_report *report = context;
	wl_put_safe(&report->message, waiver->message);
	annotate(report, "warning", waiver->location, "unused waiver");
}

static void end(void *context, const struct wl_lint_summary *summary)
{
	struct github_report *report = context;
	wl_put_summary(report->text, summary);
	wl_workspace_free(&report->workspace, report->text);
	wl_text_free_part(&report->message, report->text);
	free(report);
}

const struct wl_report_format wl_github_report = {
	.begin = begin,
	.finding = add_finding,
	.problem = add_problem,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
