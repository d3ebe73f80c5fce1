/* wavelint list */
#include "lib/list.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/extract.h"

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct wl_extraction extraction = { 0 };
	const struct wl_extractor extractor = { wl_extract, &extraction };
	const char *directory = wl_option_value(arguments, "extract");
	if (directory && !wl_extraction_start(&extraction, arguments, directory))
		return WL_EXIT_TROUBLE;

	struct wl_client client;
	wl_client_open(&client, arguments, WL_WRITES_REPORT);
	enum wl_exit status = wl_client_close(
		&client, wl_list(arguments->inputs, arguments->operands.count, arguments->lint,
				 directory ? &extractor : NULL, wl_client_sink, &client));
	wl_extraction_free(&extraction);
	return extraction.failed ? WL_EXIT_TROUBLE : status;
}

const struct wl_command wl_list_command = {
	.name = "list",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "list code objects and kernels: registers, LDS, scratch, occupancy",
	.details = "LDS, scratch and code are in bytes; 'wave' is the wave size, and 'waves' is "
		   "how many fit on one SIMD. From gfx90a, the VGPR count includes the AGPRs.",
	.shared_options = WL_SWEEP_OPTIONS,
	.formats = (const char *const[]){ "text", "json", NULL },
	.options =
		(const struct wl_option[]){
			{ "extract", "DIR", "also write each code object to a file in DIR", 0 },
			{ 0 },
		},
	.passes_options = true,
	.run = run,
};
