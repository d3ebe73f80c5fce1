#include "lib/request.h"

#include <stdlib.h>

#include "analyzer/load/text/assemblers.h"
#include "lib/report/diagnostic.h"
#include "lib/report/json.h"

const char *wl_lint_version(void)
{
	return WL_VERSION;
}

static void write_to_sink(struct wl_request *request, enum wl_lint_stream stream, const char *data,
			  size_t size)
{
	if (!request->sink || wl_request_failed(request))
		return;
	locale_t own = uselocale(request->callers_locale);
	request->sink_failed = !request->sink(request->context, stream, data, size);
	uselocale(own);
}

static void write_output(struct wl_text *text, const char *data, size_t size)
{
	write_to_sink((struct wl_request *)text, WL_LINT_OUTPUT, data, size);
}

void wl_send(struct wl_request *request, enum wl_lint_stream stream, struct wl_text *text)
{
	wl_text_drain(&request->text);
	const char *string = wl_text_string(text);
	if (!text->failed)
		write_to_sink(request, stream, string, text->size);
	wl_text_free_part(text, &request->text);
}

void wl_report_unchecked(struct wl_request *request, const struct wl_lint_problem *problem)
{
	request->report->summary.problems++;
	if (request->problems.text)
		wl_json_problem(&request->problems, problem);
	if (!request->sink) {
		request->text.failed |= !wl_add_problem(request->report, problem);
		return;
	}
	struct wl_text message = { 0 };
	wl_put_problem(&message, problem);
	wl_send(request, WL_LINT_MESSAGE, &message);
}

struct wl_json wl_start_json(struct wl_request *request, unsigned line_depth)
{
	struct wl_json json = wl_json_start_report(&request->text, line_depth);
	request->problems = wl_json_defer(&json, &request->problem_text);
	return json;
}

void wl_put_json_problems(struct wl_request *request, struct wl_json *json)
{
	wl_json_resume(json, "problems", &request->problems);
	request->problems.text = NULL;
}

bool wl_refuse(struct wl_request *request, const char *reason)
{
	struct wl_lint_problem problem = { .path = "", .member = "", .message = reason };
	request->report->summary.problems++;
	request->text.failed |= !wl_add_problem(request->report, &problem);
	return wl_fail(&request->report->error, "%s", reason);
}

bool wl_choose_format(struct wl_request *request, const char *const *names, size_t *index)
{
	const char *format = request->options->format;
	struct wl_error error;
	return wl_parse_choice("format", format ? format : names[0], names, index, &error) ||
	       wl_refuse(request, error.message);
}

struct wl_lint_report *wl_serve(void (*command)(struct wl_request *request),
				const struct wl_lint_input *inputs, size_t count,
				const struct wl_lint_options *options, wl_lint_sink *sink,
				void *context)
{
	struct wl_lint_options own = options ? *options : wl_default_options;
	struct wl_assemblers assemblers = WL_NO_ASSEMBLERS_YET;
	if (!own.load.assemblers)
		own.load.assemblers = &assemblers;
	options = &own;
	struct wl_request request = {
		.text = { .colour = options->colour, .sink = write_output },
		.options = options,
		.inputs = inputs,
		.input_count = count,
		.sink = sink,
		.context = context,
		.report = calloc(1, sizeof(*request.report)),
	};
	if (!request.report)
		return NULL;
	request.report->fail_on = options->fail_on;
	request.callers_locale = wl_use_c_locale();

	if (count)
		command(&request);
	else
		wl_refuse(&request, "there is no input");
	wl_end_assemblers(&assemblers);
	wl_text_drain(&request.text);
	wl_text_free(&request.text);
	if (request.sink_failed)
		wl_refuse(&request, "the sink did not take all of the output");
	uselocale(request.callers_locale);
	if (!request.text.failed)
		return request.report;
	wl_lint_report_free(request.report);
	return NULL;
}
