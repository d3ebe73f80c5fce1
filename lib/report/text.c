/* check --format text: findings grouped by rule within each function, then the table by rule. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/format.h"
#include "lib/report/tally.h"

enum {
	MAX_LISTED_REPEATS = 5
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
	struct group *groups;
	size_t group_count;
	struct wl_tally tally;

	/* Where the last finding was. */
	bool in_function;
	const char *function; /* only compared, and only while its object is open */
	uint64_t function_address;
	struct wl_text path;
	uint64_t function_number, file_number;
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
	for (size_t i = 0; i < report->group_count; i++) {
		put_group(report->text, &report->groups[i]);
		wl_text_free_part(&report->groups[i].first, report->text);
		wl_text_free_part(&report->groups[i].listed_repeats, report->text);
	}
	report->group_count = 0;
	report->in_function = false;
}

static void move_to(struct text_report *report, const struct wl_finding *finding)
{
	if (report->in_function && report->function == finding->function &&
	    report->function_address == finding->function_address)
		return;
	end_function(report);
	report->in_function = true;
	report->function = finding->function;
	report->function_address = finding->function_address;
	report->function_number++;
	if (!report->file_number || strcmp(wl_text_string(&report->path), finding->path) != 0) {
		report->path.size = 0;
		wl_put(&report->path, finding->path);
		report->file_number++;
	}
}

static void put_repeat(struct wl_text *text, const struct wl_finding *finding)
{
	wl_style(text, WL_DIM);
	wl_put(text, "   0x");
	wl_put_hexadecimal(text, finding->address, 0);
	wl_style(text, WL_PLAIN);
	wl_put(text, "  ");
	wl_put(text, finding->instruction);
	if (finding->fix) {
		wl_put(text, "   needs `");
		wl_put_safe_lines(text, finding->fix, "; ");
		wl_put_char(text, '`');
	}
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
	return report;
}

static void end_object(void *context, const struct wl_object *object, size_t function_count)
{
	(void)object;
	(void)function_count;
	end_function(context);
}

static void add_finding(void *context, const struct wl_finding *finding)
{
	struct text_report *report = context;
	move_to(report, finding);
	if (!wl_tally_add(&report->tally, finding, report->function_number, report->file_number))
		report->text->failed = true;
	if (report->shows_all) {
		wl_put_finding(report->text, finding);
		wl_put_char(report->text, '\n');
	} else {
		add_to_group(report, finding);
	}
}

static void add_unused_waiver(void *context, const struct wl_unused_waiver *waiver)
{
	struct text_report *report = context;
	struct wl_text *text = report->text;
	end_function(report);
	wl_put_styled(text, WL_YELLOW, "unused waiver");
	wl_put(text, ": ");
	wl_put_safe(text, waiver->message);
	wl_put_char(text, '\n');
	wl_put_styled(text, WL_BLUE, "  --> ");
	wl_put_location(text, &waiver->location);
	wl_put(text, "\n\n");
}

static void end(void *context, const struct wl_lint_summary *summary)
{
	struct text_report *report = context;
	end_function(report);
	wl_tally_finish(&report->tally, report->text);
	wl_put_summary(report->text, summary);
	wl_text_free_part(&report->path, report->text);
	free(report->groups);
	free(report);
}

const struct wl_report_format wl_text_report = {
	.begin = begin,
	.object = end_object,
	.finding = add_finding,
	.unused_waiver = add_unused_waiver,
	.end = end,
};
