/* wl_lint_sched(): where the cycles go. */
#include <stdatomic.h>

#include "lib/names.h"
#include "lib/report/json.h"
#include "lib/report/sched/page/excerpts.h"
#include "lib/report/sched/page/page.h"
#include "lib/report/sched/study.h"
#include "lib/timing.h"

/* Reading a library's debug data takes about as long as all else, so --kernel must ask for it. */
enum {
	FEW_FUNCTIONS = 16
};

struct survey {
	const struct wl_lint_options *options;
	struct wl_check_options check;
	struct wl_sched_options model;
	struct wl_thread_trace trace;
	atomic_bool trace_was_used;
	struct wl_excerpts *excerpts; /* for the page */

	/* In order. */
	struct wl_request *request;
	struct wl_json json;
	bool saw_binary;
	bool saw_processor[UINT8_MAX + 1]; /* by mach */
};

/* False, after reporting the problem, if the function cannot be timed. */
static bool study_code(struct wl_task *task, const struct wl_code *code, struct wl_study *study)
{
	struct survey *survey = task->context;
	const struct wl_schedule *schedule = wl_time_task(task, code, &survey->model);
	if (!schedule)
		return false;
	*study = (struct wl_study){
		.code = code,
		.schedule = schedule,
		.barriers = wl_find_barriers(task->arena, schedule),
		.advice = wl_advise(task->arena, schedule, &survey->check),
		.measured = wl_lay_trace_over(task->arena, &survey->trace, schedule),
		.with_lines = code->object->assembly || survey->options->by_line ||
			      survey->options->kernels.count ||
			      code->object->function_count <= FEW_FUNCTIONS,
		.annotate = survey->options->annotate,
		.all = survey->options->all,
	};
	if (study->measured)
		survey->trace_was_used = study->with_lines = true;
	if (survey->options->by_line)
		study->lines = wl_cycles_by_line(task->arena, schedule, study->measured);
	return true;
}

static bool study_function(struct wl_task *task, struct wl_study *study)
{
	return study_code(task, wl_follow_task(task), study);
}

/* False if anything was not timed, or the trace is of none of it. */
static bool sweep(struct survey *survey, const struct wl_job *job)
{
	bool complete = wl_sweep(survey->request, job);
	if (!survey->options->trace || survey->trace_was_used)
		return complete;
	const struct wl_lint_problem problem = {
		.path = survey->options->trace,
		.member = "",
		.message = "no function has the code that was traced; is it from another build?",
	};
	wl_report_unchecked(survey->request, &problem);
	if (job->problem)
		job->problem(survey, &problem);
	return false;
}

static void write_text(struct wl_task *task)
{
	struct wl_study study;
	if (study_function(task, &study))
		wl_put_study(task->result, &study);
}

static void note_object(void *context, const struct wl_object *object, size_t function_count)
{
	struct survey *survey = context;
	survey->saw_binary |= function_count && !object->assembly;
	survey->saw_processor[object->target.processor->mach] |= function_count > 0;
}

static void put_footnote(struct wl_text *text, const struct survey *survey,
			 const struct wl_processor *processor)
{
	struct wl_timing timing = wl_timing_for(processor, &survey->options->model);
	const char *compared = wl_compared_with(processor);
	if (compared)
		wl_printf(text, "%s: the model has been compared with %s.\n", processor->name,
			  compared);
	else
		wl_printf(text, "%s: the model has NOT been compared with hardware.\n",
			  processor->name);
	wl_printf(text, "  Assumed latencies: VMEM %u, LDS %u, SMEM %u, barrier %u cycles.\n",
		  timing.latency[WL_VMEM_LATENCY], timing.latency[WL_LDS_LATENCY],
		  timing.latency[WL_SMEM_LATENCY], timing.latency[WL_BARRIER_LATENCY]);
}

static void report_as_text(struct survey *survey)
{
	const struct wl_job job = {
		.context = survey,
		.work = write_text,
		.begin_object = note_object,
	};
	bool complete = sweep(survey, &job);
	struct wl_text *text = &survey->request->text;
	for (size_t i = 0; i < wl_processor_count; i++)
		if (survey->saw_processor[wl_processors[i].mach])
			put_footnote(text, survey, &wl_processors[i]);
	if (survey->saw_binary)
		wl_put(text,
		       "Scheduling barriers are not recorded in a binary, so its regions are its "
		       "blocks,\ncut at each s_barrier. Give the compiler's .s file to see "
		       "them.\n");
	if (!complete)
		wl_put(text, "Not everything could be timed.\n");
}

static void write_json(struct wl_task *task)
{
	struct wl_study study;
	if (!study_function(task, &study))
		return;
	struct wl_json json = { .text = task->result };
	wl_json_object(&json, NULL);
	wl_json_study(&json, &study);
	wl_json_end(&json);
}

static void emit_json(void *context, struct wl_bytes result)
{
	struct survey *survey = context;
	wl_json_raw(&survey->json, NULL, result.data, result.size);
}

static void report_as_json(struct survey *survey)
{
	struct wl_json *json = &survey->json;
	*json = wl_start_json(survey->request, 2);
	wl_json_array(json, "functions");
	const struct wl_job job = {
		.context = survey,
		.work = write_json,
		.emit = emit_json,
	};
	sweep(survey, &job);
	wl_json_end(json);
	wl_put_json_problems(survey->request, json);
	wl_json_end(json);
}

/* The page marks hazards too, so the function is checked first. */
static void write_page_data(struct wl_task *task)
{
	struct survey *survey = task->context;
	struct wl_result result = wl_check_task(task);
	struct wl_study study;
	if (!study_code(task, result.code, &study))
		return;
	study.annotate = true;
	if (study.with_lines && !study.lines.count)
		study.lines = wl_cycles_by_line(task->arena, study.schedule, study.measured);
	wl_want_excerpts(survey->excerpts, &study);

	char name[WL_MAX_NAME_SIZE];
	struct wl_text data = { 0 };
	struct wl_json json = { .text = &data };
	wl_json_object(&json, NULL);
	wl_json_study(&json, &study);
	wl_json_string(&json, "signature", wl_demangle(task->function->name, WL_FULL_NAME, name));
	wl_json_array(&json, "findings");
	for (const struct wl_finding *finding; (finding = wl_take_finding(task->check));)
		wl_json_finding(&json, finding);
	wl_json_end(&json);
	wl_json_uint(&json, "waived", task->check->waived);
	wl_json_end(&json);
	wl_put_page_data(task->result, "function", &data);
	wl_text_free(&data);
}

static void note_page_problem(void *context, const struct wl_lint_problem *problem)
{
	struct survey *survey = context;
	struct wl_text data = { 0 };
	wl_json_problem(&(struct wl_json){ .text = &data }, problem);
	wl_put_page_data(&survey->request->text, "problem", &data);
	wl_text_free(&data);
}

static void report_as_page(struct survey *survey)
{
	const struct wl_job job = {
		.context = survey,
		.check = wl_check_for(survey->options),
		.work = write_page_data,
		.problem = note_page_problem,
	};
	struct wl_excerpts excerpts = { .lock = PTHREAD_MUTEX_INITIALIZER };
	survey->excerpts = &excerpts;
	wl_put_page_head(&survey->request->text);
	sweep(survey, &job);
	wl_put_excerpts(&survey->request->text, &excerpts);
	survey->excerpts = NULL;
	wl_put_page_tail(&survey->request->text);
}

static bool read_trace(struct survey *survey)
{
	const char *path = survey->options->trace;
	struct wl_error cause;
	if (!path || wl_read_thread_trace(&survey->trace, path, &cause))
		return true;
	struct wl_text reason = { 0 };
	wl_put(&reason, "cannot read the trace ");
	wl_put_safe(&reason, path);
	wl_printf(&reason, ": %s", cause.message);
	wl_refuse(survey->request, wl_text_string(&reason));
	wl_text_free(&reason);
	return false;
}

static const char *const format_names[] = { "text", "json", "html", NULL };

static void run(struct wl_request *request)
{
	static void (*const reports[])(struct survey *) = { report_as_text, report_as_json,
							    report_as_page };
	struct survey survey = {
		.request = request,
		.options = request->options,
		.check = wl_check_options_of(request->options),
	};
	size_t format = 0;
	if (!wl_choose_format(request, format_names, &format))
		return;
	survey.model = request->options->model;
	survey.model.timelines = reports[format] == report_as_page ||
				 (reports[format] == report_as_json && request->options->annotate);
	if (read_trace(&survey))
		reports[format](&survey);
	wl_arena_free(&survey.trace.arena);
}

struct wl_lint_report *wl_lint_sched(const struct wl_lint_input *inputs, size_t count,
				     const struct wl_lint_options *options, wl_lint_sink *sink,
				     void *context)
{
	return wl_serve(run, inputs, count, options, sink, context);
}
