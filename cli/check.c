/* wavelint check */
#include <inttypes.h>

#include "cli/client.h"
#include "cli/command.h"

static enum wl_exit finish_baseline(struct wl_output *output, const char *path, uint64_t count,
				    enum wl_exit status)
{
	if (status == WL_EXIT_TROUBLE) {
		wl_output_discard(output);
		wl_complain("%s was not written: the run was incomplete, so it would lack findings",
			    path);
		return status;
	}
	if (!wl_output_close(output))
		return WL_EXIT_TROUBLE;
	wl_complain("recorded %" PRIu64 " finding%s in %s", count, count == 1 ? "" : "s", path);
	return status;
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	const char *baseline_path = wl_option_value(arguments, "write-baseline");
	wl_protect_file(arguments, "write-baseline", baseline_path, WL_WRITES_BASELINE);
	wl_pass_configuration(arguments);

	/* Both files are opened first, so that a wrong path does not cost a whole sweep. */
	struct wl_client client;
	struct wl_output baseline;
	wl_client_open(&client, arguments, WL_WRITES_REPORT);
	if (baseline_path) {
		if (!wl_output_open(&baseline, baseline_path, WL_COLOUR_NEVER))
			wl_give_up();
		client.baseline = &baseline;
		wl_pass_option(arguments, "record-baseline", NULL);
	}

	struct wl_lint_report *report = wl_lint_check(arguments->inputs, arguments->operands.count,
						      arguments->lint, wl_client_sink, &client);
	const struct wl_lint_summary *summary = wl_lint_get_summary(report);
	uint64_t found = summary->errors + summary->warnings + summary->notes + summary->baselined;
	enum wl_exit status = wl_client_close(&client, report);
	return baseline_path ? finish_baseline(&baseline, baseline_path, found, status) : status;
}

static const struct wl_option options[] = {
	{ "fail-on", "LEVEL",
	  "the lowest severity that gives status 1: error (the default), warning, note or never",
	  0 },
	WL_REPORT_OPTIONS,
	{ "no-waivers", NULL, "report waived findings too", 0 },
	{ 0 },
};

const struct wl_command wl_check_command = {
	.name = "check",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "find missing waits and wait states",
	.details =
		"A PATH is a code object, an assembly file, anything that holds them (a library, "
		"bundle, archive or directory), or - for standard input. The exit status is 0 "
		"for nothing at --fail-on or above, 1 for findings, and 2 if something was not "
		"checked.",
	.shared_options =
		WL_SWEEP_OPTIONS | WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG,
	.formats = (const char *const[]){ "text", "json", "sarif", "github", "gcc", NULL },
	.options = options,
	.passes_options = true,
	.run = run,
};
