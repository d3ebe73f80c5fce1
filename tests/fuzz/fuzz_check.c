/*
 * A code object with its descriptors and metadata, through `check` with every group of rules.
 * Asking for notes, which turns off many short cuts, must change no error or warning.
 */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/product.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const formats[] = { "text", "json", "sarif", "github", "gcc" };
	struct wl_lint_options *options = new_options(formats[size % WL_COUNT_OF(formats)]);
	const struct wl_bytes code = { data, size };
	struct wl_lint_summary without = run_command(wl_lint_check, code, options);
	REQUIRE(wl_lint_set_severity(options, WL_NOTE));
	struct wl_lint_summary with = run_command(wl_lint_check, code, options);
	REQUIRE(with.problems ||
		(with.errors == without.errors && with.warnings == without.warnings));
	wl_lint_options_free(options);
	return 0;
}
