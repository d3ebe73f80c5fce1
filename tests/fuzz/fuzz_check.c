/* A code object with its descriptors and metadata, through `check` with every group of rules. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/product.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const formats[] = { "text", "json", "sarif" };
	struct wl_lint_options *options = new_options(formats[size % WL_COUNT_OF(formats)]);
	REQUIRE(wl_lint_set_severity(options, WL_NOTE));
	run_command(wl_lint_check, (struct wl_bytes){ data, size }, options);
	wl_lint_options_free(options);
	return 0;
}
