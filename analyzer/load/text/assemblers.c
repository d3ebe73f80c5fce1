#include "analyzer/load/text/assemblers.h"

#include <stdlib.h>

#include "analyzer/load/text/resident/resident.h"

void wl_end_assemblers(struct wl_assemblers *assemblers)
{
	while (assemblers->idle) {
		struct wl_resident *resident = assemblers->idle;
		assemblers->idle = resident->next;
		wl_resident_end(resident);
	}
	free(assemblers->tool);
	pthread_mutex_destroy(&assemblers->lock);
}

bool wl_choose_assembler(struct wl_assemblers *assemblers, const char *chosen, struct wl_tool *tool,
			 struct wl_error *error)
{
	if (!assemblers)
		return wl_find_assembler(chosen, tool, error);
	pthread_mutex_lock(&assemblers->lock);
	bool found = assemblers->tool || wl_find_assembler(chosen, tool, error);
	if (assemblers->tool)
		*tool = *assemblers->tool;
	else if (found && (assemblers->tool = malloc(sizeof(*tool))))
		*assemblers->tool = *tool;
	pthread_mutex_unlock(&assemblers->lock);
	return found;
}

/* Null if the tool is to be started in the ordinary way. */
static struct wl_resident *take_resident(struct wl_assemblers *assemblers, const char *tool)
{
	pthread_mutex_lock(&assemblers->lock);
	bool wanted =
		assemblers->state != WL_NONE_HAS_RUN && assemblers->state != WL_RESIDENT_FAILS;
	if (assemblers->state == WL_NONE_HAS_RUN)
		assemblers->state = WL_RESIDENT_UNTRIED;
	struct wl_resident *resident = wanted ? assemblers->idle : NULL;
	if (resident)
		assemblers->idle = resident->next;
	pthread_mutex_unlock(&assemblers->lock);
	return wanted && !resident ? wl_resident_start(tool) : resident;
}

/*
 * A program that hands the work on to another may not pass the named file along. So a refusal is
 * believed only once some text has been assembled in this way.
 */
static bool run_resident(struct wl_assemblers *assemblers, const struct wl_tool_command *command,
			 struct wl_run *run)
{
	struct wl_resident *resident = take_resident(assemblers, command->argv[0]);
	if (!resident)
		return false;
	struct wl_error ignored;
	bool answered = wl_run_tool_by(wl_resident_run, resident, command, run, &ignored);

	pthread_mutex_lock(&assemblers->lock);
	if (answered && run->succeeded && run->output->bytes.size)
		assemblers->state = WL_RESIDENT_WORKS;
	else if (!answered && assemblers->state == WL_RESIDENT_UNTRIED)
		assemblers->state = WL_RESIDENT_FAILS;
	bool believed = answered && assemblers->state == WL_RESIDENT_WORKS;
	if (answered) {
		resident->next = assemblers->idle;
		assemblers->idle = resident;
	}
	pthread_mutex_unlock(&assemblers->lock);

	if (!answered)
		wl_resident_end(resident);
	else if (!believed)
		wl_run_release(run);
	return believed;
}

static const char **add_feature(const char **next, const struct wl_tool *tool, const char *feature)
{
	*next++ = tool->is_clang ? "-target-feature" : "-mattr";
	*next++ = feature;
	return next;
}

/*
 * All but the output's name; returns the place for that. clang's driver has no way to pass features
 * to its assembler, so that is called directly.
 */
static const char **write_arguments(const struct wl_assembler_job *job, const char **argv)
{
	const struct wl_tool *tool = job->tool;
	const struct wl_target *target = job->target;
	const char *const start[] = {
		tool->path,
		tool->is_clang ? "-cc1as" : "-assemble",
		"-triple",
		job->triple,
		tool->is_clang ? "-target-cpu" : "-mcpu",
		job->processor,
		"-filetype",
		"obj",
		"-",
	};
	const char **next = mempcpy(argv, start, sizeof(start));
	if (target->xnack >= WL_OFF)
		next = add_feature(next, tool, target->xnack == WL_ON ? "+xnack" : "-xnack");
	if (target->sramecc >= WL_OFF)
		next = add_feature(next, tool, target->sramecc == WL_ON ? "+sramecc" : "-sramecc");
	if (job->mode & (WL_WAVE64_MODE | WL_BOTH_WAVE_SIZES_MODE))
		next = add_feature(next, tool, "+wavefrontsize64");
	if (job->mode & WL_BOTH_WAVE_SIZES_MODE)
		next = add_feature(next, tool, "+wavefrontsize32");
	if (job->mode & WL_NAMED_HALVES_MODE)
		next = add_feature(next, tool, "+real-true16");
	*next++ = "-o";
	return next;
}

bool wl_run_assembler(struct wl_assemblers *assemblers, const struct wl_assembler_job *job,
		      struct wl_run *run, struct wl_error *error)
{
	const char *argv[32] = { 0 };
	const char **output = write_arguments(job, argv);
	struct wl_tool_command command = { .argv = argv,
					   .input = job->input,
					   .writes_named_file = true,
					   .one_file_only = job->is_confined };
	*output = WL_NAMED_FILE;
	if (assemblers && run_resident(assemblers, &command, run))
		return true;

	/* Standard output needs no /proc, and passes through any script around the assembler. */
	if (!job->is_confined) {
		*output = "-";
		command.writes_named_file = false;
	}
	return wl_run_tool(&command, run, error);
}
