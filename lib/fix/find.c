/* wl_lint_find(): the files of a directory that there is any point in fixing. */
#include "analyzer/load/input.h"
#include "lib/request.h"

struct search {
	struct wl_request *request;
	struct wl_text last; /* a file may hold many code objects */
};

static bool send_path(void *context, struct wl_found *found)
{
	struct search *search = context;
	const char *path = wl_found_path(found);
	if (strcmp(path, wl_text_string(&search->last)) != 0) {
		struct wl_text line = { 0 };
		wl_put(&line, path);
		wl_send(search->request, WL_LINT_PATH, &line);
		search->last.size = 0;
		wl_put(&search->last, path);
	}
	wl_found_free(found);
	return !wl_request_failed(search->request);
}

static void send_problem(void *context, const char *path, const char *member, const char *message)
{
	struct search *search = context;
	wl_report_unchecked(
		search->request,
		&(struct wl_lint_problem){ .path = path, .member = member, .message = message });
}

static void run(struct wl_request *request)
{
	struct search search = { .request = request };
	struct wl_visitor visitor = { .found = send_path,
				      .problem = send_problem,
				      .context = &search };
	wl_scan_path(wl_input_name(request->inputs), &request->options->load, &visitor);
	wl_text_free_part(&search.last, &request->text);
}

struct wl_lint_report *wl_lint_find(const char *directory, const struct wl_lint_options *options,
				    wl_lint_sink *sink, void *context)
{
	return wl_serve(run, &(struct wl_lint_input){ .name = directory }, 1, options, sink,
			context);
}
