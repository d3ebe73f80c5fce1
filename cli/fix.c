/* wavelint fix: reads each file, has it repaired, and writes the result or the change. */
#include <errno.h>
#include <stdio.h>

#include "analyzer/load/limits.h"
#include "cli/command.h"
#include "lib/fix/rounds.h"

enum {
	READ_SIZE = 64 << 10
};

struct job {
	struct wl_repair repair;
	struct wl_text input;
	struct wl_output *diff; /* null without --diff */
	enum wl_exit status;
};

static bool read_stream(FILE *file, struct wl_text *text, struct wl_error *error)
{
	while (!feof(file)) {
		char *room = wl_text_room(text, READ_SIZE);
		size_t size = fread(room, 1, READ_SIZE, file);
		if (ferror(file))
			return wl_fail(error, "%s", strerror(errno));
		if (memchr(room, '\0', size))
			return wl_fail(error,
				       "fix needs assembly text, and this is binary or UTF-16; "
				       "a compiler writes assembly with -S");
		text->size += size;
		if (text->size > WL_MAX_ASSEMBLY_BYTES)
			return wl_fail(error, "assembly text is limited to %d MiB",
				       (int)(WL_MAX_ASSEMBLY_BYTES >> 20));
	}
	return true;
}

static bool read_file(const char *path, struct wl_text *text, struct wl_error *error)
{
	if (strcmp(path, "-") == 0)
		return read_stream(stdin, text, error);
	FILE *file = fopen(path, "rbe");
	if (!file)
		return wl_fail(error, "%s", strerror(errno));
	bool done = read_stream(file, text, error);
	fclose(file);
	return done;
}

static bool write_result(const struct job *job, bool changed)
{
	const struct wl_repair *repair = &job->repair;
	if (job->diff) {
		wl_put_diff(&job->diff->text, repair->path, &repair->original, &repair->result);
		return true;
	}
	if (repair->in_place && !changed)
		return true;
	struct wl_output output;
	if (!wl_output_open(&output, repair->in_place ? repair->path : repair->arguments->output,
			    WL_COLOUR_NEVER))
		return false;
	wl_put_lines(&output.text, &repair->result);
	return wl_output_close(&output);
}

static void summarise(const struct job *job)
{
	const struct wl_repair *repair = &job->repair;
	struct wl_text summary = { 0 };
	wl_put(&summary, job->diff ? "would guard " : "guarded ");
	wl_put_count(&summary, repair->guarded, "instruction");
	if (repair->left) {
		wl_put(&summary, "; left ");
		wl_put_count(&summary, repair->left, "finding");
	}
	wl_complain("%s: %s", repair->path, wl_text_string(&summary));
	wl_text_free(&summary);
}

static bool fix_file(void *context, struct wl_error *error)
{
	struct job *job = context;
	struct wl_repair *repair = &job->repair;
	if (!read_file(repair->path, &job->input, error))
		return false;
	repair->original =
		wl_split_lines(repair->arena, (struct wl_bytes){ (const uint8_t *)job->input.data,
								 job->input.size });
	bool has_result = wl_repair(repair);

	fputs(wl_text_string(&repair->findings), stderr);
	const struct wl_text *problems = &repair->problems;
	for (size_t at = 0; at < problems->size; at += strlen(problems->data + at) + 1)
		wl_complain("%s", problems->data + at);

	bool changed = repair->guarded > 0;
	if (!has_result || !write_result(job, changed))
		return true;
	if (changed || repair->left)
		summarise(job);
	if (!problems->size)
		job->status =
			repair->left || (job->diff && changed) ? WL_EXIT_FINDINGS : WL_EXIT_CLEAN;
	return true;
}

static enum wl_exit run_job(struct job job, const char *path)
{
	struct wl_arena arena = { 0 };
	struct wl_error error;
	job.repair.arena = &arena;
	job.repair.path = path;
	job.status = WL_EXIT_TROUBLE;
	if (!wl_arena_run(&arena, fix_file, &job, &error))
		wl_complain("%s: %s", path, error.message);
	wl_text_free(&job.repair.findings);
	wl_text_free(&job.repair.problems);
	wl_text_free(&job.input);
	wl_arena_free(&arena);
	return job.status;
}

static void check_usage(const struct wl_arguments *arguments, bool in_place, bool diff)
{
	if (in_place && (diff || arguments->output))
		wl_usage_error(arguments, "--in-place does not go with %s", diff ? "--diff" : "-o");
	if (!in_place && !diff && arguments->operands.count > 1)
		wl_usage_error(arguments, "several files need --in-place or --diff");
	for (size_t i = 0; in_place && i < arguments->operands.count; i++)
		if (strcmp(arguments->operands.items[i], "-") == 0)
			wl_usage_error(arguments, "--in-place cannot replace standard input");
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct wl_configuration configuration = { 0 };
	struct wl_output diff;
	struct job job = {
		.repair = { .arguments = arguments,
			    .in_place = wl_option_given(arguments, "in-place") },
		.diff = wl_option_given(arguments, "diff") ? &diff : NULL,
	};
	check_usage(arguments, job.repair.in_place, job.diff);
	if (!wl_option_given(arguments, "no-waivers")) {
		wl_load_configuration(&configuration, wl_option_value(arguments, "config"));
		job.repair.configuration = &configuration;
	}
	if (job.diff && !wl_open_report(arguments, &diff))
		wl_give_up();

	enum wl_exit worst = WL_EXIT_CLEAN;
	for (size_t i = 0; i < arguments->operands.count; i++) {
		enum wl_exit status = run_job(job, arguments->operands.items[i]);
		worst = status > worst ? status : worst;
	}
	wl_configuration_free(&configuration);
	return job.diff && !wl_output_close(&diff) ? WL_EXIT_TROUBLE : worst;
}

static const struct wl_option options[] = {
	{ "diff", NULL, "show the change as a unified diff, and change nothing", 0 },
	{ "in-place", NULL, "replace each file that needs a change", 'i' },
	{ "no-waivers", NULL, "fix waived findings too", 0 },
	{ 0 },
};

const struct wl_command wl_fix_command = {
	.name = "fix",
	.operands = "FILE.s...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "add the missing guards to an assembly file",
	.details =
		"Inserts or tightens the least guard for each finding at --severity or above, "
		"and keeps the rest of the file as it is. The result goes to standard output "
		"unless an option says otherwise. The exit status is 0 if it has no findings, 1 "
		"if some were left or --diff showed a change, and 2 if something was not checked.",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_TARGET | WL_OPTION_ASSEMBLER |
			  WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG |
			  WL_OPTION_COLOR,
	.options = options,
	.run = run,
};
