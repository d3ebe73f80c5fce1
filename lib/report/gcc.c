/* check --format gcc: a line for each finding, as editors read them from a compiler. */
#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"

/* Columns are not known. Nor is the line of a binary, and an editor passes over one without. */
static void put_start(struct wl_text *text, struct wl_location location, enum wl_severity severity)
{
	location.line += !location.line;
	wl_put_location(text, &location);
	wl_printf(text, ":1: %s: ", wl_severity_names[severity]);
}

static void *begin(struct wl_text *text, const struct wl_lint_options *options)
{
	(void)options;
	text->colour = false;
	return text;
}

static void add_finding(void *text, const struct wl_reported *reported)
{
	const struct wl_finding *finding = &reported->full->finding;
	put_start(text,
		  finding->source_count ? finding->source[0]
					: (struct wl_location){ .file = finding->path },
		  finding->severity);
	wl_put_safe(text, finding->message);
	if (finding->help) {
		wl_put(text, "; ");
		wl_put_safe_lines(text, finding->help, "; ");
	}
	wl_put(text, " (");
	wl_put_finding_place(text, finding);
	wl_printf(text, ") [%s]\n", finding->rule);
}

static void add_problem(void *text, const struct wl_lint_problem *problem)
{
	struct wl_text message = { 0 };
	wl_put_problem(&message, problem);
	put_start(text, (struct wl_location){ .file = problem->path }, WL_ERROR);
	wl_put_safe_lines(text, wl_text_string(&message), "; ");
	wl_put(text, " [not-checked]\n");
	wl_text_free_part(&message, text);
}

static void add_unused_waiver(void *text, const struct wl_unused_waiver *waiver)
{
	put_start(text, waiver->location, WL_WARNING);
	wl_put_safe(text, waiver->message);
	wl_put(text, " [unused-waiver]\n");
}

const struct wl_report_format wl_gcc_report = {
	.begin = begin,
	.finding = add_finding,
	.problem = add_problem,
	.unused_waiver = add_unused_waiver,
};
