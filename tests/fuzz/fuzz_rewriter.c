/* A code object or a bundle, through `fix` and `disasm --format asm`. No assembler is started. */
#include "lib/disasm/assembly.h"
#include "tests/fuzz/fuzz.h"

static bool keep_output(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	if (stream == WL_LINT_OUTPUT)
		wl_put_bytes(context, data, size);
	return true;
}

static struct wl_lint_summary fix(const struct wl_lint_input *input,
				  const struct wl_lint_options *options, struct wl_text *result)
{
	struct wl_lint_report *report = wl_lint_fix(input, options, keep_output, result);
	struct wl_lint_summary summary = *wl_lint_get_summary(report);
	wl_lint_report_free(report);
	return summary;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_lint_options *options = wl_lint_options_new();
	struct wl_lint_input input = { "input.co", data, size };
	struct wl_text result = { 0 };
	REQUIRE(wl_lint_set(options, "assembler", "/no assembler"));

	struct wl_lint_summary summary = fix(&input, options, &result);
	REQUIRE(result.size || summary.problems);
	if (result.size && !summary.problems) {
		/* What is said to be left is all that a check finds. */
		struct wl_lint_report *report =
			wl_lint_buffer(result.data, result.size, NULL, options);
		const struct wl_lint_summary *found = wl_lint_get_summary(report);
		REQUIRE(summary.unfixed || found->errors + found->warnings + found->problems == 0);
		wl_lint_report_free(report);
	}

	result.size = 0;
	wl_lint_report_free(wl_serve(wl_write_assembly, &input, 1, options, keep_output, &result));
	wl_text_free(&result);
	wl_lint_options_free(options);
	return 0;
}
