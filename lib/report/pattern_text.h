/* Patterns in words. */
#ifndef WL_LIB_REPORT_PATTERN_TEXT_H
#define WL_LIB_REPORT_PATTERN_TEXT_H

#include "lib/patterns.h"

/* The body of a large text report: the worst in full, the next in brief, and what is left out. */
void wl_put_patterns(struct wl_text *text, const struct wl_patterns *patterns);
/* Lines to follow a finding of the pattern, each with a newline before it. */
void wl_put_pattern_details(struct wl_text *text, const struct wl_finding_pattern *pattern);

#endif
