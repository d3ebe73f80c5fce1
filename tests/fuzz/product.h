/* For harnesses that run a whole command of the library. */
#ifndef WL_TESTS_FUZZ_PRODUCT_H
#define WL_TESTS_FUZZ_PRODUCT_H

#include <string.h>

#include "analyzer/base/bytes.h"
#include "include/wavelint.h"
#include "tests/fuzz/fuzz.h"

/* With these, no assembler is started, whatever the input looks like. */
static inline struct wl_lint_options *new_options(const char *format)
{
	struct wl_lint_options *options = wl_lint_options_new();
	REQUIRE(wl_lint_set(options, "assembler", "/no assembler"));
	REQUIRE(wl_lint_set(options, "format", format));
	return options;
}

/* No name from the input may reach a terminal as an escape sequence. */
static inline bool refuse_escapes(void *context, enum wl_lint_stream stream, const char *data,
				  size_t size)
{
	(void)context;
	(void)stream;
	REQUIRE(!size || !memchr(data, '\033', size));
	return true;
}

static inline struct wl_lint_summary run_command(__typeof__(wl_lint_check) *command,
						 struct wl_bytes code,
						 const struct wl_lint_options *options)
{
	const struct wl_lint_input input = { "input.co", code.data, code.size };
	struct wl_lint_report *report = command(&input, 1, options, refuse_escapes, NULL);
	struct wl_lint_summary summary = *wl_lint_get_summary(report);
	wl_lint_report_free(report);
	return summary;
}

#endif
