/*
 * One call of the library: its options, its sink and the report that it will hand back. Every
 * command starts and ends here. One thread at a time may use it.
 */
#ifndef WL_LIB_REQUEST_H
#define WL_LIB_REQUEST_H

#include "lib/c_locale.h"
#include "lib/options.h"
#include "lib/outcome.h"
#include "lib/report/json_writer.h"

struct wl_request {
	/* Streams to the sink as WL_LINT_OUTPUT. Any lack of memory sets its `failed`. First. */
	struct wl_text text;
	const struct wl_lint_options *options;
	const struct wl_lint_input *inputs;
	size_t input_count;
	wl_lint_sink *sink; /* may be null */
	void *context;
	locale_t callers_locale; /* in which the sink runs */
	struct wl_lint_report *report;
	bool sink_failed;

	/* Between wl_start_json() and wl_put_json_problems(); otherwise it has no text. */
	struct wl_json problems;
	struct wl_text problem_text;
};

/* Runs `command`, and returns its report. Arguments and result are those of wl_lint_check(). */
struct wl_lint_report *wl_serve(void (*command)(struct wl_request *request),
				const struct wl_lint_input *inputs, size_t count,
				const struct wl_lint_options *options, wl_lint_sink *sink,
				void *context);

static inline const char *wl_input_name(const struct wl_lint_input *input)
{
	return input->name ? input->name : "<buffer>";
}

/* Whether there is no point in going on. */
static inline bool wl_request_failed(const struct wl_request *request)
{
	return request->text.failed || request->sink_failed;
}

/* Gives the options' format as an index into `names`. If it is none of them, refuses the call. */
bool wl_choose_format(struct wl_request *request, const char *const *names, size_t *index);
/* Says why the call cannot be carried out. Returns false. */
bool wl_refuse(struct wl_request *request, const char *reason);
/* Counts it, and tells the sink or keeps it. */
void wl_report_unchecked(struct wl_request *request, const struct wl_lint_problem *problem);
/* Opens the output as a JSON report, and collects for it each problem from here on. */
struct wl_json wl_start_json(struct wl_request *request, unsigned line_depth);
/* Writes those as the report's array "problems". */
void wl_put_json_problems(struct wl_request *request, struct wl_json *json);

/* Hands a text in memory to the sink, after the output so far, and frees it. */
void wl_send(struct wl_request *request, enum wl_lint_stream stream, struct wl_text *text);

#endif
