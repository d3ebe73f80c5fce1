/* The parts of check's JSON report that other commands use too. */
#ifndef WL_LIB_REPORT_JSON_H
#define WL_LIB_REPORT_JSON_H

#include "analyzer/load/object.h"
#include "include/wavelint.h"
#include "lib/report/json_writer.h"

/* Opens the object that is a whole JSON report, and writes its "schema". */
struct wl_json wl_json_start_report(struct wl_text *text, unsigned line_depth);
/* Values for the arrays "findings" and "problems". */
void wl_json_finding(struct wl_json *json, const struct wl_finding *finding);
void wl_json_problem(struct wl_json *json, const struct wl_lint_problem *problem);
/* The fields "path", "member" and "target". */
void wl_json_place(struct wl_json *json, const struct wl_object *object);
/* The fields of a summary that say what was left open. */
void wl_json_doubts(struct wl_json *json, const struct wl_lint_summary *summary);

#endif
