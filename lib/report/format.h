/* What a report format of `check` is. To add one, give it a row in lib/check.c. */
#ifndef WL_LIB_REPORT_FORMAT_H
#define WL_LIB_REPORT_FORMAT_H

#include "lib/options.h"
#include "lib/patterns.h"

struct wl_unused_waiver {
	struct wl_location location;
	const char *rule;
	const char *message;
};

/*
 * Calls come in the order of the input. Of a finding, the rule and the group last for ever, and
 * the path, the member and the function until object() is called; nothing else outlives the call.
 */
struct wl_report_format {
	/* Null if there is no memory. Any later lack of it sets text->failed. */
	void *(*begin)(struct wl_text *text, const struct wl_lint_options *options);
	/* After the object's findings. May be null. */
	void (*object)(void *report, const struct wl_object *object, size_t function_count);
	/*
	 * On any thread, ahead of finding(): whether that may need its words. The example of a
	 * pattern has them in any case. At least `repeats` findings of the same function, rule and
	 * severity will have come before it. Null if all need them.
	 */
	bool (*needs_words)(const void *report, const struct wl_full_finding *full, size_t repeats);
	/* If set, finding() may get an earlier one of the same pattern and rank for one without. */
	bool only_counts_outlines;
	void (*finding)(void *report, const struct wl_reported *reported);
	/* The sink has had its message already. May be null. */
	void (*problem)(void *report, const struct wl_lint_problem *problem);
	/* The same, for what was passed over without being a problem. May be null. */
	void (*passed_over)(void *report, const struct wl_lint_problem *note);
	void (*unused_waiver)(void *report, const struct wl_unused_waiver *waiver);
	/* Frees the report. The patterns are sorted. May be null. */
	void (*end)(void *report, const struct wl_lint_summary *summary,
		    const struct wl_patterns *patterns);
};

extern const struct wl_report_format wl_text_report, wl_json_report, wl_sarif_report,
	wl_github_report, wl_gcc_report;

#endif
