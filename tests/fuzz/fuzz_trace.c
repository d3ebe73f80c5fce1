/* A thread trace, a NUL and a code object, through `sched --trace` in each format. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/product.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *nul = memchr(data, 0, size);
	if (!nul)
		return 0;
	size_t trace_size = (size_t)(nul - data);
	int trace = memfd_create("trace", 0);
	REQUIRE(write(trace, data, trace_size) == (ssize_t)trace_size);
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", trace);

	static const char *const formats[] = { "text", "json", "html" };
	struct wl_lint_options *options = new_options(formats[size % WL_COUNT_OF(formats)]);
	REQUIRE(wl_lint_set(options, "trace", path) && wl_lint_set(options, "annotate", NULL));
	run_command(wl_lint_sched, (struct wl_bytes){ nul + 1, size - trace_size - 1 }, options);
	wl_lint_options_free(options);
	close(trace);
	return 0;
}
