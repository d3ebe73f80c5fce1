/* check --format github: the workflow commands that GitHub Actions shows as annotations. */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"
#include "lib/report/pattern_text.h"
#include "lib/report/shortlist.h"
#include "lib/report/workspace.h"

enum {
	MOST_OF_A_LEVEL = 10 /* GitHub shows no more for one step */
};

/* The annotations of one severity. */
struct level {
	struct wl_shortlist findings;
	/* Problems count as errors, and unused waivers as warnings. These are the first of them. */
	struct wl_text others;
	size_t other_ends[MOST_OF_A_LEVEL + 1];
	uint64_t other_count;
};

struct github_report {
	struct wl_text *text;
	struct wl_workspace workspace;
	struct wl_text message; /* of the annotation that comes next */
	bool shows_all;
	struct level levels[WL_ERROR + 1];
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

static void annotate(struct github_report *report, struct wl_text *text, enum wl_severity severity,
		     struct wl_location location, const char *title)
{
	struct wl_text file = { 0 };
	wl_put_printable(&file, wl_workspace_path(&report->workspace, location.file), "\n");

	wl_printf(text, "::%s file=", severity == WL_NOTE ? "notice" : wl_severity_names[severity]);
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
	struct github_report *report = calloc(1, sizeof(*report));
	if (!report)
		return NULL;
	report->text = text;
	text->colour = false;
	report->shows_all = options->all;
	for (unsigned severity = WL_NOTE; severity <= WL_ERROR; severity++)
		report->levels[severity].findings.limit = MOST_OF_A_LEVEL;
	wl_workspace_init(&report->workspace);
	return report;
}

static void put_finding(struct github_report *report, const struct wl_reported *reported,
			bool stands_for_pattern)
{
	const struct wl_finding *finding = &reported->full->finding;
	wl_put_finding_message(&report->message, finding);
	if (stands_for_pattern)
		wl_put_pattern_details(&report->message, reported->pattern);
	annotate(report, report->text, finding->severity,
		 wl_workspace_location(&report->workspace, finding), finding->rule);
}

static bool needs_words(const void *context, const struct wl_full_finding *full, size_t repeats)
{
	(void)repeats;
	const struct github_report *report = context;
	return wl_may_be_shortlisted(&report->levels[full->finding.severity].findings, full);
}

static void add_finding(void *context, const struct wl_reported *reported)
{
	struct github_report *report = context;
	if (report->shows_all)
		put_finding(report, reported, false);
	else
		wl_shortlist_add(&report->levels[reported->full->finding.severity].findings,
				 reported, 0);
}

/* Its message is in `report->message`. */
static void add_other(struct github_report *report, enum wl_severity severity,
		      struct wl_location location, const char *title)
{
	struct level *level = &report->levels[severity];
	if (report->shows_all) {
		annotate(report, report->text, severity, location, title);
	} else if (++level->other_count <= MOST_OF_A_LEVEL) {
		annotate(report, &level->others, severity, location, title);
		level->other_ends[level->other_count] = level->others.size;
	}
	report->message.size = 0;
}

static void add_problem(void *context, const struct wl_lint_problem *problem)
{
	struct github_report *report = context;
	wl_put_problem(&report->message, problem);
	add_other(report, WL_ERROR, (struct wl_location){ .file = problem->path }, "not checked");
}

static void add_unused_waiver(void *context, const struct wl_unused_waiver *waiver)
{
	struct github_report *report = context;
	wl_put_safe(&report->message, waiver->message);
	add_other(report, WL_WARNING, waiver->location, "unused waiver");
}

/* Findings and the others each get half of the room, and what is left. Returns how many lack it. */
static uint64_t put_level(struct github_report *report, struct level *level, uint64_t findings,
			  size_t room)
{
	uint64_t others = MIN(level->other_count, room - MIN(findings, room / 2));
	wl_shortlist_choose(&level->findings, room - others);
	size_t count = level->findings.list.count;
	for (size_t n = 0; n < count; n++) {
		const struct wl_reported *reported = &level->findings.list.items[n].reported;
		put_finding(report, reported, count < findings && wl_is_example(reported));
	}
	wl_put_block(report->text, level->others.data, level->other_ends[others]);
	return findings - count + level->other_count - others;
}

static void put_worst(struct github_report *report, const struct wl_lint_summary *summary)
{
	const uint64_t findings[] = { summary->notes, summary->warnings, summary->errors };
	struct wl_text *omissions = &(struct wl_text){ 0 };
	for (int severity = WL_ERROR; severity >= WL_NOTE; severity--) {
		/* What was left out is said in a notice, which needs room too. */
		bool needs_notice = severity == WL_NOTE &&
				    (omissions->size || findings[severity] > MOST_OF_A_LEVEL);
		uint64_t left_out = put_level(report, &report->levels[severity], findings[severity],
					      MOST_OF_A_LEVEL - needs_notice);
		if (!left_out)
			continue;
		wl_put(omissions, omissions->size ? ", " : "");
		wl_put_count(omissions, left_out, wl_severity_names[severity]);
	}
	if (omissions->size)
		wl_printf(
			report->text,
			"::notice title=left out::GitHub shows %d annotations of each level. Left "
			"out: %s (--all prints every one)\n",
			MOST_OF_A_LEVEL, wl_text_string(omissions));
	wl_text_free_part(omissions, report->text);
}

static void end(void *context, const struct wl_lint_summary *summary,
		const struct wl_patterns *patterns)
{
	(void)patterns;
	struct github_report *report = context;
	if (!report->shows_all)
		put_worst(report, summary);
	wl_put_summary(report->text, summary);
	for (unsigned severity = WL_NOTE; severity <= WL_ERROR; severity++) {
		wl_shortlist_free(&report->levels[severity].findings, report->text);
		wl_text_free_part(&report->levels[severity].others, report->text);
	}
	wl_workspace_free(&report->workspace, report->text);
	wl_text_free_part(&report->message, report->text);
	free(report);
}

const struct wl_report_format wl_github_report = {
	.begin = begin,
	.needs_words = needs_words,
	.only_counts_outlines = true,
	.finding = add_finding,
	.problem = add_problem,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
