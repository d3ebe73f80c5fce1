/* wavelint sched: where the cycles go. */
#include "lib/checker.h"
#include "cli/command.h"
#include "lib/report/format.h"
#include "lib/report/sched/study.h"
#include "lib/timing.h"
#include "hazards/describe.h"

/* Reading a library's debug data takes about as long as all else, so --kernel must ask for it. */
enum {
	FEW_FUNCTIONS = 16
};

struct survey {
	const struct wl_arguments *arguments;
	struct wl_sched_options options;
	bool annotate, all;

	/* In order. */
	struct wl_output output;
	struct wl_json json, problems;
	struct wl_text problem_text;
	bool saw_binary;
	bool saw_processor[UINT8_MAX + 1]; /* by mach */
};

/* False, after reporting the problem, if the function cannot be timed. */
static bool study_code(struct wl_task *task, const struct wl_code *code, struct wl_study *study)
{
	const struct survey *survey = task->context;
	const struct wl_schedule *schedule = wl_time_task(task, code, &survey->options);
	if (!schedule)
		return false;
	*study = (struct wl_study){
		.code = code,
		.schedule = schedule,
		.barriers = wl_find_barriers(task->arena, schedule),
		.advice = wl_advise(task->arena, schedule, &survey->arguments->check),
		.with_lines = code->object->assembly || survey->arguments->kernels.count ||
			      code->object->function_count <= FEW_FUNCTIONS,
		.annotate = survey->annotate,
		.all = survey->all,
	};
	return true;
}

static bool study_function(struct wl_task *task, struct wl_study *study)
{
	const struct wl_code *code = wl_follow(task->arena, task->object, task->function);
	size_t count = 0;
	const char *const *gaps = wl_describe_gaps(task->arena, code, &count);
	for (size_t i = 0; i < count; i++)
		wl_task_problem(task, gaps[i]);
	return study_code(task, code, study);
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
	struct wl_timing timing = wl_timing_for(processor, &survey->options);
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

static bool report_as_text(struct survey *survey)
{
	const struct wl_job job = {
		.context = survey,
		.output = &survey->output,
		.work = write_text,
		.begin_object = note_object,
	};
	bool complete = wl_sweep(survey->arguments, survey->arguments->operands, &job);
	struct wl_text *text = &survey->output.text;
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
	return complete;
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

static void note_json_problem(void *context, const struct wl_problem *problem)
{
	struct survey *survey = context;
	wl_json_problem(&survey->problems, problem);
}

static bool report_as_json(struct survey *survey)
{
	struct wl_json *json = &survey->json;
	*json = wl_json_start_report(&survey->output.text, 2);
	survey->problems = wl_json_defer(json, &survey->problem_text);
	wl_json_array(json, "functions");
	const struct wl_job job = {
		.context = survey,
		.output = &survey->output,
		.work = write_json,
		.emit = emit_json,
		.problem = note_json_problem,
	};
	bool complete = wl_sweep(survey->arguments, survey->arguments->operands, &job);
	wl_json_end(json);
	wl_json_resume(json, "problems", &survey->problems);
	wl_json_end(json);
	return complete;
}

static void *start_checker(void *context)
{
	const struct survey *survey = context;
	return wl_start_checker(&survey->arguments->check);
}

/* The page marks hazards too, so the function is checked first. */
static void write_page_data(struct wl_task *task)
{
	struct wl_result result = wl_check_task(task);
	struct wl_study study;
	if (!study_code(task, result.code, &study))
		return;
	study.annotate = true;

	struct wl_text data = { 0 };
	struct wl_json json = { .text = &data };
	wl_json_object(&json, NULL);
	wl_json_study(&json, &study);
	wl_json_array(&json, "findings");
	for (size_t i = 0; i < result.finding_count; i++)
		wl_json_finding(&json, wl_take_finding(task->thread));
	wl_json_end(&json);
	wl_json_end(&json);
	wl_put_page_data(task->result, "function", &data);
	wl_text_free(&data);
}

static void note_page_problem(void *context, const struct wl_problem *problem)
{
	struct survey *survey = context;
	struct wl_text data = { 0 };
	wl_json_problem(&(struct wl_json){ .text = &data }, problem);
	wl_put_page_data(&survey->output.text, "problem", &data);
	wl_text_free(&data);
}

static bool report_as_page(struct survey *survey)
{
	const struct wl_job job = {
		.context = survey,
		.output = &survey->output,
		.start_thread = start_checker,
		.end_thread = wl_end_checker,
		.work = write_page_data,
		.problem = note_page_problem,
	};
	wl_put_page_head(&survey->output.text);
	bool complete = wl_sweep(survey->arguments, survey->arguments->operands, &job);
	wl_put_page_tail(&survey->output.text);
	return complete;
}

static const char *const format_names[] = { "text", "json", "html", NULL };

static enum wl_exit run(const struct wl_arguments *arguments)
{
	static bool (*const reports[])(struct survey *) = { report_as_text, report_as_json,
							    report_as_page };
	struct survey survey = {
		.arguments = arguments,
		.options = wl_model_options(arguments),
		.annotate = wl_option_given(arguments, "annotate"),
		.all = wl_option_given(arguments, "all"),
	};
	if (!wl_open_report(arguments, &survey.output))
		return WL_EXIT_TROUBLE;
	bool complete = reports[wl_option_choice(arguments, "format", format_names, 0)](&survey);
	complete &= wl_output_close(&survey.output);
	return complete ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE;
}

static const struct wl_option options[] = {
	{ "annotate", NULL, "add the listing, with each instruction's cycles and stall", 0 },
	{ "all", NULL, "in text, show every region and all advice", 0 },
	WL_MODEL_OPTIONS,
	{ 0 },
};

const struct wl_command wl_sched_command = {
	.name = "sched",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "show where the cycles go, by loop and by region, with advice",
	.details = "Cycles are shader clocks as one wave sees them while it shares its SIMD: for a "
		   "loop, one steady iteration along its longest path; for a function, one pass "
		   "with each loop run once. Cache misses cannot be read from code, so take the "
		   "figure for a loop that waits on memory as a lower bound.",
	.shared_options = WL_SWEEP_OPTIONS | WL_OPTION_DISABLE,
	.formats = format_names,
	.options = options,
	.run = run,
};
