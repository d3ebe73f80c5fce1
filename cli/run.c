/* wavelint run */
#include <stdlib.h>
#include <sys/wait.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/run_process.h"
#include "cli/run_report.h"
#include "cli/run_service.h"

/* Not 1, with which a sanitizer or a library that gives up ends a process. */
enum {
	REPORT_FAILS = 3
};

static void try_output(const struct wl_arguments *arguments, const char *name, unsigned content)
{
	const char *path = wl_option_value(arguments, name);
	wl_protect_file(arguments, name, path, content);
	/* Closing a FIFO would tell its reader that the report is over. */
	struct stat status;
	if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
		return;
	struct wl_output output;
	if (!wl_output_open(&output, path, WL_COLOUR_NEVER))
		wl_give_up();
	wl_output_discard(&output);
}

/* All that can be wrong with the options shows now, and not after a run of hours. */
static void prepare(const struct wl_arguments *arguments)
{
	wl_pass_option(arguments, "assembly", "false");
	wl_pass_configuration(arguments);
	struct wl_lint_report *report = wl_lint_buffer(NULL, 0, NULL, arguments->lint);
	if (wl_lint_get_error(report))
		wl_die("%s", wl_lint_get_error(report));
	wl_lint_report_free(report);

	try_output(arguments, "output", WL_WRITES_REPORT);
	try_output(arguments, "write-baseline", WL_WRITES_BASELINE);
	const char *directory = wl_option_value(arguments, "save");
	if (directory && !wl_make_directory(directory))
		wl_give_up();
}

static pid_t start(const struct wl_arguments *arguments)
{
	char **words = wl_allocate(arguments->operands.count + 1, sizeof(*words));
	memcpy(words, arguments->operands.items, arguments->operands.count * sizeof(*words));
	pid_t command = wl_start_command(words);
	free(words);
	return command;
}

/* In a process of its own, so that whatever befalls it, the command's status is passed on. */
static bool findings_fail(const struct wl_arguments *arguments, const struct wl_spool *spool,
			  size_t failures)
{
	pid_t reporter = wl_start_copy();
	if (reporter == 0)
		exit(wl_report_loads(arguments, spool, failures) ? REPORT_FAILS : EXIT_SUCCESS);
	int status = reporter < 0 ? W_EXITCODE(EXIT_FAILURE, 0) : wl_wait_for(reporter, NULL);
	bool fails = WIFEXITED(status) && WEXITSTATUS(status) == REPORT_FAILS;
	if (status && !fails)
		wl_complain(
			"the report was cut short, so not all that was loaded has been checked");
	return fails;
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	prepare(arguments);
	wl_take_over_signals();
	struct wl_service service = { .fix = wl_option_given(arguments, "fix") ? arguments->lint
									       : NULL };
	struct wl_server server = { .listener = wl_spool_open(&service.spool),
				    .serve = wl_serve_tool,
				    .context = &service };
	if (server.listener < 0)
		return WL_EXIT_TROUBLE;
	wl_spool_export(&service.spool);

	pid_t command = start(arguments);
	int status = command < 0 ? W_EXITCODE(WL_EXIT_TROUBLE, 0) : wl_wait_for(command, &server);
	bool fails = command > 0 && findings_fail(arguments, &service.spool, server.failures);
	wl_spool_remove(&service.spool);
	if (fails && WIFSIGNALED(status))
		wl_complain("the command was ended by a signal: %s", strsignal(WTERMSIG(status)));
	else if (fails && status)
		wl_complain("the command exited with status %d", WEXITSTATUS(status));
	return fails ? WL_EXIT_FINDINGS : (enum wl_exit)wl_end_as(status);
}

static const struct wl_option options[] = {
	{ "fix", NULL, "have the runtime load a mended copy of each faulty code object", 0 },
	{ "save", "DIR", "keep each code object in DIR", 0 },
	{ "fail-on", "LEVEL",
	  "the lowest severity that fails the run: error (the default), warning, note or never",
	  0 },
	WL_REPORT_OPTIONS,
	{ "no-waivers", NULL, "report and mend waived findings too", 0 },
	{ 0 },
};

const struct wl_command wl_run_command = {
	.name = "run",
	.operands = "-- COMMAND...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "check the kernels that a program loads while it runs",
	.details =
		"Runs COMMAND, and checks each code object that it or its children give to "
		"ROCm's runtime, JIT-compiled ones too. The report goes to standard error, or to "
		"-o, when the command ends. The exit status is the command's, or 1 if code that "
		"was loaded has findings at --fail-on or above.",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_SEVERITY | WL_OPTION_DISABLE |
			  WL_OPTION_CONFIG | WL_OPTION_JOBS | WL_OPTION_COLOR,
	.formats = (const char *const[]){ "text", "json", "sarif", "github", "gcc", NULL },
	.options = options,
	.passes_options = true,
	.takes_command = true,
	.run = run,
};
