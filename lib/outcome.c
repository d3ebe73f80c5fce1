#include "lib/outcome.h"

#include <stdlib.h>

#include "analyzer/base/bytes.h"
#include "lib/finding.h"

struct addition {
	struct wl_lint_report *report;
	const void *item;
};

static bool add_finding(void *context, struct wl_error *error)
{
	(void)error;
	const struct addition *addition = context;
	struct wl_lint_report *report = addition->report;
	size_t count = report->findings.count;
	const struct wl_full_finding *last = count ? report->findings.items[count - 1] : NULL;
	const struct wl_full_finding *copy = wl_keep_finding(&report->arena, addition->item, last);
	*WL_APPEND(&report->arena, &report->findings) = copy;
	return true;
}

bool wl_add_finding(struct wl_lint_report *report, const struct wl_full_finding *full)
{
	struct wl_error error;
	return wl_arena_run(&report->arena, add_finding, &(struct addition){ report, full },
			    &error);
}

static bool add_problem(void *context, struct wl_error *error)
{
	(void)error;
	const struct addition *addition = context;
	struct wl_arena *arena = &addition->report->arena;
	struct wl_lint_problem copy = *(const struct wl_lint_problem *)addition->item;
	const char **strings[] = { &copy.path, &copy.member, &copy.function, &copy.message,
				   &copy.target };
	for (size_t i = 0; i < WL_COUNT_OF(strings); i++)
		if (*strings[i])
			*strings[i] = wl_arena_printf(arena, "%s", *strings[i]);
	*WL_APPEND(arena, &addition->report->problems) = copy;
	return true;
}

bool wl_add_problem(struct wl_lint_report *report, const struct wl_lint_problem *problem)
{
	struct wl_error error;
	return wl_arena_run(&report->arena, add_problem, &(struct addition){ report, problem },
			    &error);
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

static enum wl_lint_verdict verdict_at(const struct wl_lint_report *report, unsigned fail_on)
{
	if (!report || report->summary.problems)
		return WL_LINT_INCOMPLETE;
	const struct wl_lint_summary *summary = &report->summary;
	bool failed = report->fails || (summary->errors && fail_on <= WL_ERROR) ||
		      (summary->warnings && fail_on <= WL_WARNING) ||
		      (summary->notes && fail_on == WL_NOTE);
	return failed ? WL_LINT_FAILED : WL_LINT_PASSED;
}

enum wl_lint_verdict wl_lint_get_verdict(const struct wl_lint_report *report,
					 enum wl_severity fail_on)
{
	return verdict_at(report, fail_on < WL_ERROR ? fail_on : WL_ERROR);
}

enum wl_lint_verdict wl_lint_get_status(const struct wl_lint_report *report)
{
	return verdict_at(report, report ? report->fail_on : WL_ERROR);
}

const char *wl_lint_get_error(const struct wl_lint_report *report)
{
	if (!report)
		return "out of memory";
	return report->error.message[0] ? report->error.message : NULL;
}

const struct wl_finding *wl_lint_get_finding(const struct wl_lint_report *report, size_t index)
{
	return report && index < report->findings.count ? &report->findings.items[index]->finding
							: NULL;
}

const struct wl_lint_problem *wl_lint_get_problem(const struct wl_lint_report *report, size_t index)
{
	static const struct wl_lint_problem out_of_memory = { .path = "",
							      .member = "",
							      .message = "out of memory" };
	if (!report)
		return index == 0 ? &out_of_memory : NULL;
	return index < report->problems.count ? &report->problems.items[index] : NULL;
}
