/* wavelint diff */
#include "cli/client.h"
#include "cli/command.h"

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct wl_client client;
	wl_pass_configuration(arguments);
	wl_client_open(&client, arguments, WL_WRITES_REPORT);
	return wl_client_close(&client, wl_lint_diff(&arguments->inputs[0], &arguments->inputs[1],
						     arguments->lint, wl_client_sink, &client));
}

static const struct wl_option options[] = {
	{ "threshold", "PERCENT",
	  "fail if a loop or function gets slower by more (default: 5); or never", 0 },
	{ "fail-on", "LEVEL",
	  "the lowest severity of a new finding that fails: error (the default), warning, note or "
	  "never",
	  0 },
	WL_MODEL_OPTIONS,
	{ 0 },
};

const struct wl_command wl_diff_command = {
	.name = "diff",
	.operands = "OLD NEW",
	.min_operands = 2,
	.max_operands = 2,
	.summary = "compare two builds: findings, registers, occupancy and cycles",
	.details = "OLD and NEW are anything that `check` reads. Kernels are paired by name and "
		   "processor. Speed is compared as a SIMD's cycles for the same work, so a loss "
		   "of occupancy counts as far as it costs time, and a larger tile or a deeper "
		   "unroll is not slower. "
		   "The exit status is 1 if a kernel has a new finding at --fail-on or above, is "
		   "slower by more than --threshold, or has a loop that the other build has not.",
	.shared_options =
		WL_SWEEP_OPTIONS | WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG,
	.formats = (const char *const[]){ "text", "json", NULL },
	.options = options,
	.passes_options = true,
	.run = run,
};
