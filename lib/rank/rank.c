/* wl_lint_rank(): the builds of a kernel, fastest first. */
#include "lib/rank/table.h"
#include "lib/timing.h"

struct ranking {
	const struct wl_sched_options *model;

	/* In order. */
	struct wl_request *request;
	struct wl_arena arena;
	WL_LIST(struct wl_build) builds;
	const struct wl_build *sent;
};

static void time_kernel(struct wl_task *task)
{
	const struct ranking *ranking = task->context;
	if (!task->function->kernel)
		return;
	const struct wl_schedule *schedule =
		wl_time_task(task, wl_follow_task(task), ranking->model);
	if (!schedule)
		return;
	struct wl_build build = wl_build_of(schedule);
	wl_put_bytes(task->result, &build, sizeof(build));
}

static bool keep_build(void *context, struct wl_error *error)
{
	(void)error;
	struct ranking *ranking = context;
	struct wl_build build = *ranking->sent;
	build.path = wl_arena_printf(&ranking->arena, "%s", build.path);
	build.member = wl_arena_printf(&ranking->arena, "%s", build.member);
	build.function = wl_arena_printf(&ranking->arena, "%s", build.function);
	build.order = ranking->builds.count;
	*WL_APPEND(&ranking->arena, &ranking->builds) = build;
	return true;
}

static void emit(void *context, struct wl_bytes result)
{
	struct ranking *ranking = context;
	struct wl_error error;
	ranking->sent = (const void *)result.data;
	if (!wl_arena_run(&ranking->arena, keep_build, ranking, &error))
		ranking->request->text.failed = true;
}

/* False if something was left out. */
static bool rank(struct ranking *ranking)
{
	const struct wl_job job = {
		.context = ranking,
		.needs_tiling = true,
		.work = time_kernel,
		.emit = emit,
	};
	bool complete = wl_sweep(ranking->request, &job);
	ranking->builds.count = wl_rank_builds(ranking->builds.items, ranking->builds.count);
	if (ranking->builds.count || !complete)
		return complete;
	const struct wl_lint_problem problem = {
		.path = wl_input_name(ranking->request->inputs),
		.member = "",
		.message = "there is no kernel to rank: no function has a descriptor",
	};
	wl_report_unchecked(ranking->request, &problem);
	return false;
}

static void write_text(struct ranking *ranking)
{
	bool complete = rank(ranking);
	wl_put_builds(&ranking->request->text, ranking->builds.items, ranking->builds.count);
	if (!complete)
		wl_put(&ranking->request->text, "Not everything could be timed.\n");
}

static void write_json(struct ranking *ranking)
{
	struct wl_json json = wl_start_json(ranking->request, 2);
	rank(ranking);
	wl_json_builds(&json, ranking->builds.items, ranking->builds.count);
	wl_put_json_problems(ranking->request, &json);
	wl_json_end(&json);
}

static void run(struct wl_request *request)
{
	static const char *const format_names[] = { "text", "json", NULL };
	struct ranking ranking = { .model = &request->options->model, .request = request };
	size_t format = 0;
	if (wl_choose_format(request, format_names, &format))
		(format ? write_json : write_text)(&ranking);
	wl_arena_free(&ranking.arena);
}

struct wl_lint_report *wl_lint_rank(const struct wl_lint_input *inputs, size_t count,
				    const struct wl_lint_options *options, wl_lint_sink *sink,
				    void *context)
{
	return wl_serve(run, inputs, count, options, sink, context);
}
