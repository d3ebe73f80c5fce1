/* wavelint sched */
#include "cli/client.h"
#include "cli/command.h"

static enum wl_exit run(const struct wl_arguments *arguments)
{
	if (wl_format_is(arguments, "html"))
		wl_pass_configuration(arguments);
	struct wl_client client;
	wl_client_open(&client, arguments, WL_WRITES_REPORT);
	return wl_client_close(&client, wl_lint_sched(arguments->inputs, arguments->operands.count,
						      arguments->lint, wl_client_sink, &client));
}

static const struct wl_option options[] = {
	{ "annotate", NULL, "add the listing, with each instruction's cycles and stall", 0 },
	{ "by-line", NULL, "add the cycles and stalls of each source line", 0 },
	{ "trace", "FILE",
	  "show measured cycles too, from the stats CSV or code.json of rocprofv3 --att", 0 },
	{ "all", NULL, "in text, show every region, line and piece of advice", 0 },
	{ "no-waivers", NULL, "on the page, show waived hazards too", 0 },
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
	.shared_options = WL_SWEEP_OPTIONS | WL_OPTION_DISABLE | WL_OPTION_CONFIG,
	.formats = (const char *const[]){ "text", "json", "html", NULL },
	.options = options,
	.passes_options = true,
	.run = run,
};
