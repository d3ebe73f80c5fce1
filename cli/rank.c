/* wavelint rank */
#include "cli/client.h"
#include "cli/command.h"

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct wl_client client;
	wl_client_open(&client, arguments, WL_WRITES_REPORT);
	return wl_client_close(&client, wl_lint_rank(arguments->inputs, arguments->operands.count,
						     arguments->lint, wl_client_sink, &client));
}

static const struct wl_option options[] = {
	WL_MODEL_OPTIONS,
	{ 0 },
};

const struct wl_command wl_rank_command = {
	.name = "rank",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "list the builds of a kernel, fastest first",
	.details = "Give it a Triton cache or a library, and choose with --kernel. Builds are "
		   "ranked by the matrix FLOPs that their main loop gets done in a cycle on one "
		   "CU, or by bytes if they have none. That is the speed of a large problem; it "
		   "leaves out the prologue and whether the grid fills the GPU.",
	.shared_options = WL_SWEEP_OPTIONS,
	.formats = (const char *const[]){ "text", "json", NULL },
	.options = options,
	.passes_options = true,
	.run = run,
};
