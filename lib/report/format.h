/* The report formats of `check`, and the parts of them that other commands use too. */
#ifndef WL_LIB_REPORT_FORMAT_H
#define WL_LIB_REPORT_FORMAT_H

#include "lib/report/json_writer.h"
#include "lib/sweep/sweep.h"

struct wl_summary {
	uint64_t objects, functions, instructions;
	uint64_t findings[WL_ERROR + 1]; /* that were reported, by severity */
	uint64_t waived, baselined;
	uint64_t stale; /* findings in the baseline that did not occur */
	uint64_t problems;
};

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
	void *(*begin)(struct wl_text *text, const struct wl_arguments *arguments);
	/* After the object's findings. May be null. */
	void (*object)(void *report, const struct wl_object *object, size_t function_count);
	void (*finding)(void *report, const struct wl_finding *finding);
	/* It has been printed on standard error already. May be null. */
	void (*problem)(void *report, const struct wl_problem *problem);
	void (*unused_waiver)(void *report, const struct wl_unused_waiver *waiver);
	/* Frees the report. */
	void (*end)(void *report, const struct wl_summary *summary);
};

extern const struct wl_report_format wl_text_report, wl_json_report, wl_sarif_report,
	wl_github_report;

/* "error[RULE]: MESSAGE", without a newline. */
void wl_put_headline(struct wl_text *text, enum wl_severity severity, const char *rule,
		     const char *message);
/* One finding in full, as the text report shows it. */
void wl_put_finding(struct wl_text *text, const struct wl_finding *finding);
/* The same without the severity, the rule and the last newline, for a format that has those. */
void wl_put_finding_message(struct wl_text *text, const struct wl_finding *finding);
/* "libk.so (bundle 3, gfx90a) gemm+0x1a8" */
void wl_put_finding_place(struct wl_text *text, const struct wl_finding *finding);
/* "gemm.s:88" */
void wl_put_location(struct wl_text *text, const struct wl_location *location);
enum wl_style wl_severity_style(enum wl_severity severity);
/* The closing line or lines of the text report. */
void wl_put_summary(struct wl_text *text, const struct wl_summary *summary);

/* Opens the object that is a whole JSON report, and writes its "schema". */
struct wl_json wl_json_start_report(struct wl_text *text, unsigned line_depth);
/* Values for the arrays "findings" and "problems". */
void wl_json_finding(struct wl_json *json, const struct wl_finding *finding);
void wl_json_problem(struct wl_json *json, const struct wl_problem *problem);
/* The fields "path", "member" and "target". */
void wl_json_place(struct wl_json *json, const struct wl_object *object);

#endif
