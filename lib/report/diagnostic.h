/* Findings, problems and the summary in words, for the text report and for those that quote it. */
#ifndef WL_LIB_REPORT_DIAGNOSTIC_H
#define WL_LIB_REPORT_DIAGNOSTIC_H

#include "analyzer/base/text.h"
#include "include/wavelint.h"

/* "error[RULE]: MESSAGE", without a newline. */
void wl_put_headline(struct wl_text *text, enum wl_severity severity, const char *rule,
		     const char *message);
/* One finding in full, as the text report shows it. */
void wl_put_finding(struct wl_text *text, const struct wl_finding *finding);
/* The same without the severity, the rule and the last newline, for a format that has those. */
void wl_put_finding_message(struct wl_text *text, const struct wl_finding *finding);
/* The lines after the headline, each with a newline before it. */
void wl_put_details(struct wl_text *text, const struct wl_finding *finding);
/* "   needs `s_nop 1`", if any instruction helps. */
void wl_put_needed_fix(struct wl_text *text, const struct wl_finding *finding);
/* "libk.so (bundle 3, gfx90a) gemm+0x1a8" */
void wl_put_finding_place(struct wl_text *text, const struct wl_finding *finding);
/* "gemm.s:88" */
void wl_put_location(struct wl_text *text, const struct wl_location *location);
enum wl_style wl_severity_style(enum wl_severity severity);
/* The closing line or lines of the text report. */
void wl_put_summary(struct wl_text *text, const struct wl_lint_summary *summary);
/* "libk.so (bundle 3, gfx90a) gemm: MESSAGE" */
void wl_put_problem(struct wl_text *text, const struct wl_lint_problem *problem);

#endif
