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

bool wl_run_assembler(struct wl_assemblers *assemblers, struct wl_tool_command command,
		      const char **argv_end, struct wl_run *run, struct wl_error *error)
{
	argv_end[0] = "-o";
	argv_end[1] = WL_NAMED_FILE;
	argv_end[2] = NULL;
	command.writes_named_file = true;
	if (assemblers && run_resident(assemblers, &command, run))
		return true;

	/* Standard output needs no /proc, and passes through any script around the assembler. */
	if (!command.one_file_only) {
		argv_end[1] = "-";
		command.writes_named_file = false;
	}
	return wl_run_tool(&command, run, error);
}
