/*
 * check --format text: findings grouped by rule within each function, or by pattern if that would
 * be too long to read; then the table by rule.
 */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"
#include "lib/report/pattern_text.h"
#include "lib/report/tally.h"

enum {
	MAX_LISTED_REPEATS = 5,
	MAX_LINES_BY_FUNCTION = 200,
};

/* The findings of one rule and severity in the current function. */
struct group {
	const char *rule;
	enum wl_severity severity;
	uint64_t repeats;
	int32_t least_distance;
	uint64_t tightest_repeat; /* its address; 0 if none is tighter than the first */
	struct wl_text first, listed_repeats;
};

struct text_report {
	struct wl_text *text;
	bool shows_all;
	struct wl_tally tally;
	struct wl_text waivers;

	/* The report by function is held back until the end, or until it turns out too long. */
	atomic_bool is_large;
	struct wl_text by_function;
	size_t line_count;
	uint64_t function_number;
	struct group *groups;
	size_t group_count;
};

static void put_group(struct wl_text *text, const struct group *group)
{
	wl_put_block(text, group->first.data, group->first.size);
	if (group->repeats) {
		wl_put_styled(text, WL_BOLD, "  also: ");
		wl_put_count(text, group->repeats, "more time");
		wl_put(text, " in this function");
		if (group->tightest_repeat)
			wl_printf(text, ", tightest (%" PRId32 ") at 0x%" PRIx64,
				  group->least_distance, group->tightest_repeat);
		wl_put(text, group->repeats > MAX_LISTED_REPEATS ? " (--all shows each)\n" : "\n");
		wl_put_block(text, group->listed_repeats.data, group->listed_repeats.size);
	}
	wl_put_char(text, '\n');
}

static void end_function(struct text_report *report)
{
	struct wl_text *text = &report->by_function;
	size_t start = text->size;
	for (size_t i = 0; i < report->group_count; i++) {
		put_group(text, &report->groups[i]);
		wl_text_free_part(&report->groups[i].first, report->text);
		wl_text_free_part(&report->groups[i].listed_repeats, report->text);
	}
	report->group_count = 0;
	for (size_t i = start; i < text->size; i++)
		report->line_count += text->data[i] == '\n';
	if (report->line_count > MAX_LINES_BY_FUNCTION)
		report->is_large = true;
}

static void put_repeat(struct wl_text *text, const struct wl_finding *finding)
{
	wl_style(text, WL_DIM);
	wl_put(text, "   0x");
	wl_put_hexadecimal(text, finding->address, 0);
	wl_style(text, WL_PLAIN);
	wl_put(text, "  ");
	wl_put(text, finding->instruction);
	wl_put_needed_fix(text, finding);
	if (finding->source_count) {
		wl_put(text, "   at ");
		wl_put_location(text, &finding->source[0]);
	}
	wl_put_char(text, '\n');
}

static void add_to_group(struct text_report *report, const struct wl_finding *finding)
{
	for (size_t i = 0; i < report->group_count; i++) {
		struct group *group = &report->groups[i];
		if (group->severity != finding->severity || strcmp(group->rule, finding->rule) != 0)
			continue;
		if (++group->repeats <= MAX_LISTED_REPEATS)
			put_repeat(&group->listed_repeats, finding);
		if (finding->distance >= 0 && finding->distance < group->least_distance) {
			group->least_distance = finding->distance;
			group->tightest_repeat = finding->address;
		}
		return;
	}
	struct group *groups =
		reallocarray(report->groups, report->group_count + 1, sizeof(*groups));
	if (!groups) {
		report->text->failed = true;
		return;
	}
	report->groups = groups;
	struct group *group = &report->groups[report->group_count++];
	*group = (struct group){
		.rule = finding->rule,
		.severity = finding->severity,
		.least_distance = finding->distance,
		.first.colour = report->text->colour,
		.listed_repeats.colour = report->text->colour,
	};
	wl_put_finding(&group->first, finding);
}

static void *begin(struct wl_text *text, const struct wl_lint_options *options)
{
	struct text_report *report = calloc(1, sizeof(*report));
	if (!report)
		return NULL;
	report->text = text;
	report->shows_all = options->all;
	report->by_function.colour = report->waivers.colour = text->colour;
	return report;
}

static bool needs_words(const void *context, const struct wl_full_finding *full, size_t repeats)
{
	(void)full;
	const struct text_report *report = context;
	return report->shows_all || (!report->is_large && repeats <= MAX_LISTED_REPEATS);
}

static void add_finding(void *context, const struct wl_reported *reported)
{
	struct text_report *report = context;
	const struct wl_finding *finding = &reported->full->finding;
	report->text->failed |= !wl_tally_add(&report->tally, reported);
	if (report->shows_all) {
		wl_put_finding(report->text, finding);
		wl_put_char(report->text, '\n');
		return;
	}
	if (report->function_number != reported->function_number)
		end_function(report);
	report->function_number = reported->function_number;
	if (!report->is_large)
		add_to_group(report, finding);
}

static void add_unused_waiver(void *context, const struct wl_unused_waiver *waiver)
{
	struct text_report *report = context;
	struct wl_text *text = &report->waivers;
	wl_put_styled(text, WL_YELLOW, "unused waiver");
	wl_put(text, ": ");
	wl_put_safe(text, waiver->message);
	wl_put_char(text, '\n');
	wl_put_styled(text, WL_BLUE, "  --> ");
	wl_put_location(text, &waiver->location);
	wl_put(text, "\n\n");
}

static void end(void *context, const struct wl_lint_summary *summary,
		const struct wl_patterns *patterns)
{
	struct text_report *report = context;
	struct wl_text *text = report->text;
	end_function(report);
	if (report->is_large)
		wl_put_patterns(text, patterns);
	else
		wl_put_block(text, report->by_function.data, report->by_function.size);
	wl_put_block(text, report->waivers.data, report->waivers.size);
	wl_tally_finish(&report->tally, text);
	wl_put_summary(text, summary);
	wl_text_free_part(&report->by_function, text);
	wl_text_free_part(&report->waivers, text);
	free(report->groups);
	free(report);
}

const struct wl_report_format wl_text_report = {
	.begin = begin,
	.needs_words = needs_words,
	.only_counts_outlines = true,
	.finding = add_finding,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
