/* The report that a call hands back: its counts and, where there was no sink, all that it found. */
#ifndef WL_LIB_OUTCOME_H
#define WL_LIB_OUTCOME_H

#include "analyzer/base/arena.h"
#include "hazards/finding.h"

/* All zeros is an empty one. */
struct wl_lint_report {
	struct wl_lint_summary summary;
	unsigned fail_on;      /* an enum wl_severity, or more for never */
	bool fails;	       /* for a reason other than the findings that the summary counts */
	struct wl_error error; /* empty unless the call could not be carried out */

	struct wl_arena arena;
	WL_LIST(const struct wl_full_finding *) findings;
	WL_LIST(struct wl_lint_problem) problems;
};

/* These add a copy, and do not count it. False if there is no memory. */
bool wl_add_finding(struct wl_lint_report *report, const struct wl_full_finding *full);
bool wl_add_problem(struct wl_lint_report *report, const struct wl_lint_problem *problem);

#endif
