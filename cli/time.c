/* wavelint time */
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/launch.h"
#include "cli/devices.h"
#include "cli/overwrite.h"
#include "cli/time_call.h"
#include "cli/time_choice.h"
#include "cli/time_commands.h"
#include "cli/time_report.h"
#include "cli/time_safety.h"
#include "drm/fp8.h"
#include "drm/rounding.h"
#include "lib/names.h"
#include "sched/model/occupancy.h"

enum {
	MAX_DISPATCHES = 1000000,
	/* Longer than the driver's usual limits of 2 and 10 s, so that its verdict is heard. */
	DEFAULT_TIMEOUT_SECONDS = 15,
	MAX_TIMEOUT_SECONDS = 3600,
};

static const char *const clock_modes[] = {
	[WL_CLOCK_AUTO] = "auto", [WL_CLOCK_STANDARD] = "standard", [WL_CLOCK_PEAK] = "peak", NULL
};

struct save {
	size_t value; /* its index in the call */
	const char *path;
};

struct job {
	const struct wl_arguments *arguments;
	struct wl_timing_options options;
	enum wl_gpu_clock clock;
	struct wl_call call;
	struct wl_chosen_kernel choice;
	struct wl_call_plan plan;
	struct save *saves;
	size_t save_count;
	bool save_failed;
	struct wl_gpu_launch launch;
	struct wl_time_report report;
};

static void complain_of_kernel(const struct job *job, const char *message)
{
	struct wl_text place = { 0 };
	wl_put_object(&place, job->choice.object);
	wl_put_char(&place, ' ');
	wl_put_symbol(&place, job->choice.function->name);
	wl_complain("%s: %s", wl_text_string(&place), message);
	wl_text_free(&place);
}

static bool complete_geometry(struct job *job, struct wl_error *error)
{
	struct wl_call *call = &job->call;
	struct wl_stated_launch stated = wl_launch_stated(job->choice.object, job->choice.function);
	if (!wl_option_given(job->arguments, "lds"))
		call->dynamic_lds_bytes = stated.added_lds;
	if (!call->block[0]) {
		memcpy(call->block, stated.size, sizeof(call->block));
		for (uint32_t axis = call->dimensions; axis < 3; axis++)
			if (call->block[axis] > 1)
				call->dimensions = axis + 1;
	}
	if (!call->grid[0])
		return wl_fail(error, "needs --grid, the number of workgroups");
	return call->block[0] || wl_fail(error, "needs --block, the size of a workgroup");
}

static bool is_written_already(const struct job *job, const char *path)
{
	for (size_t i = 0; i < job->save_count; i++)
		if (wl_would_replace(path, job->saves[i].path))
			return true;
	return wl_would_replace(path, job->arguments->output);
}

static bool find_saves(struct job *job, struct wl_error *error)
{
	struct wl_strings given = wl_option_values(job->arguments, "save");
	job->saves = wl_allocate(given.count, sizeof(*job->saves));
	for (size_t i = 0; i < given.count; i++) {
		size_t length = strcspn(given.items[i], "=");
		char *name = wl_copy_string(given.items[i]);
		name[length] = '\0';
		struct wl_call_value *value = wl_find_buffer(&job->call, job->plan.metadata, name);
		free(name);
		if (!value || !given.items[i][length] || !given.items[i][length + 1])
			return wl_fail(error,
				       "--save %s: needs a buffer's name or position, then =FILE",
				       given.items[i]);
		const char *path = given.items[i] + length + 1;
		wl_protect_file(job->arguments, "save", path, WL_WRITES_DATA);
		if (is_written_already(job, path))
			return wl_fail(error, "--save %s: another option writes that file",
				       given.items[i]);
		value->is_read_back = true;
		job->saves[job->save_count++] = (struct save){
			.value = (size_t)(value - job->call.values),
			.path = path,
		};
	}
	return true;
}

static bool plan_call(struct job *job)
{
	const struct wl_chosen_kernel *choice = &job->choice;
	const struct wl_metadata *metadata =
		wl_metadata_with_arguments(choice->object, choice->function);
	struct wl_error error;
	if (complete_geometry(job, &error) &&
	    wl_plan_call(choice->object, choice->function, &job->call, &job->plan, &error) &&
	    find_saves(job, &error))
		return true;
	struct wl_text message = { 0 };
	wl_printf(&message, "%s\n", error.message);
	wl_put_signature(&message, choice->function, metadata);
	complain_of_kernel(job, wl_text_string(&message));
	wl_text_free(&message);
	return false;
}

/* With the occupancy of this very call: its block, its dynamic LDS and the size of its grid. */
static void estimate_grid(struct job *job)
{
	const struct wl_call_plan *plan = &job->plan;
	const struct wl_processor *processor = job->choice.device.processor;
	struct wl_resources resources = wl_occupancy_of(plan->object, plan->function).resources;
	resources.lds_bytes = plan->lds_bytes;
	resources.workgroup_size = plan->waves_per_group * plan->wave_size;
	uint64_t simds = (uint64_t)job->choice.device.reached_units *
			 (wl_is(processor, WL_GFX10_UP) ? 2 : 4);
	uint64_t waves_each = wl_units_for(plan->waves, simds);
	unsigned resident = (unsigned)MIN(wl_occupancy(processor, &resources).waves, waves_each);

	struct wl_grid_estimate *estimate = &job->report.estimate;
	struct wl_error error;
	if (!wl_estimate_cycles(plan->object, plan->function, resident, &estimate->wave, &error)) {
		wl_put(&job->report.notes, "there is no estimate: ");
		wl_put_safe(&job->report.notes, error.message);
		wl_put_char(&job->report.notes, '\n');
		return;
	}
	estimate->rounds = wl_units_for(waves_each, resident);
	estimate->cycles = (double)estimate->rounds * (double)estimate->wave.cycles;
}

/* Not even with --force: the file would hold wrong numbers. */
static bool can_save(const struct job *job)
{
	const char *instruction =
		job->save_count ? wl_miscomputed_instruction(&job->choice.device, &job->plan)
				: NULL;
	if (!instruction)
		return true;
	struct wl_error error;
	wl_fail(&error,
		"--save is refused: on gfx942, FP8 and BF8 instructions such as %s give right "
		"results only under ROCm's driver; it can be timed without --save",
		instruction);
	complain_of_kernel(job, error.message);
	return false;
}

static enum wl_exit weigh_risks(struct job *job)
{
	struct wl_text risks = { 0 };
	enum wl_exit status =
		wl_find_risks(job->arguments, &job->plan, wl_estimated_ns(&job->report), &risks);
	if (wl_option_given(job->arguments, "force")) {
		wl_put(&job->report.notes, wl_text_string(&risks));
		status = WL_EXIT_CLEAN;
	} else if (status != WL_EXIT_CLEAN) {
		wl_put(&risks, "so it was not run; --force runs it anyway");
		complain_of_kernel(job, wl_text_string(&risks));
	}
	wl_text_free(&risks);
	return status;
}

/* A file that cannot be written does not stop the others, nor the timing. */
static void save_buffers(void *context)
{
	struct job *job = context;
	for (size_t i = 0; i < job->save_count; i++) {
		const struct save *save = &job->saves[i];
		if (!wl_write_file(save->path, job->launch.buffers[save->value].data,
				   job->call.values[save->value].size))
			job->save_failed = true;
	}
}

static bool measure(struct job *job, struct wl_gpu *gpu, struct wl_error *error)
{
	const struct wl_device *device = &job->choice.device;
	if (!wl_launch_prepare(gpu, device, &job->plan, &job->launch, error))
		return false;
	if (!wl_gpu_hold_clock(gpu, job->clock, error)) {
		wl_printf(&job->report.notes, "%s\n", error->message);
		job->clock = WL_CLOCK_AUTO;
	}
	job->report.clock_mode = clock_modes[job->clock];
	return wl_time_launch(gpu, device, &job->launch, &job->options, &job->report.timing, error);
}

static void add_notes(struct job *job)
{
	struct wl_text *notes = &job->report.notes;
	size_t before = notes->size;
	wl_put_reach(notes, &job->choice.device);
	if (notes->size > before)
		wl_put_char(notes, '\n');
	if (job->choice.namesakes)
		wl_printf(notes,
			  "%zu code objects have a kernel of this name, and the first was run; "
			  "`wavelint list --extract` separates them\n",
			  job->choice.namesakes + 1);
	if (job->report.timing.why_faults_are_unseen)
		wl_printf(notes,
			  "page faults cannot be seen, as %s; a kernel that leaves its buffers "
			  "still gets a time\n",
			  job->report.timing.why_faults_are_unseen);
	if (job->launch.scratch_limits_waves)
		wl_put(notes, "scratch has room for fewer waves than the GPU could hold\n");
	if (job->report.timing.too_long)
		wl_put(notes,
		       "the first dispatch came near the driver's limit of 2 s, so it was not "
		       "repeated; use a smaller grid, or --force\n");
}

static enum wl_exit run_on_gpu(struct job *job)
{
	const struct wl_arguments *arguments = job->arguments;
	struct wl_output output;
	if (!wl_open_output(arguments, &output, WL_WRITES_REPORT))
		return WL_EXIT_TROUBLE;
	struct wl_error error;
	struct wl_gpu *gpu = wl_gpu_open(&job->choice.device, &error);
	bool measured = gpu && measure(job, gpu, &error);
	wl_gpu_close(gpu);
	if (!measured) {
		wl_output_discard(&output);
		complain_of_kernel(job, error.message);
		return WL_EXIT_TROUBLE;
	}
	add_notes(job);
	if (wl_format_is(arguments, "json"))
		wl_put_time_json(&output.text, &job->report);
	else
		wl_put_time_text(&output.text, &job->report);
	return wl_output_close(&output) && !job->save_failed ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE;
}

static void read_options(struct job *job)
{
	const struct wl_arguments *arguments = job->arguments;
	job->options = (struct wl_timing_options){
		.warmups = (uint32_t)wl_option_number(arguments, "warmup", 0, MAX_DISPATCHES,
						      WL_AUTOMATIC),
		.repeats = (uint32_t)wl_option_number(arguments, "repeat", 1, MAX_DISPATCHES,
						      WL_AUTOMATIC),
		.timeout_seconds = (uint32_t)wl_option_number(
			arguments, "timeout", 1, MAX_TIMEOUT_SECONDS, DEFAULT_TIMEOUT_SECONDS),
		.cold = wl_option_given(arguments, "cold"),
		.repeat_long = wl_option_given(arguments, "force"),
		.after_first = save_buffers,
		.context = job,
	};
	job->report.cold = job->options.cold;
	job->clock =
		(enum wl_gpu_clock)wl_option_choice(arguments, "clock", clock_modes, WL_CLOCK_AUTO);
	wl_read_call(arguments, &job->call);
}

enum wl_exit wl_run_time(const struct wl_arguments *arguments)
{
	struct job job = {
		.arguments = arguments,
		.report = { .device = &job.choice.device, .plan = &job.plan },
	};
	read_options(&job);
	enum wl_exit status = WL_EXIT_TROUBLE;
	if (wl_choose_kernel(arguments, &job.choice) && plan_call(&job) && can_save(&job)) {
		estimate_grid(&job);
		status = weigh_risks(&job);
	}
	if (status == WL_EXIT_CLEAN)
		status = run_on_gpu(&job);

	free(job.report.timing.samples);
	wl_text_free(&job.report.notes);
	wl_launch_free(&job.launch);
	free(job.saves);
	wl_choice_free(&job.choice);
	wl_free_call(&job.call);
	return status;
}
