/* A pasted listing, as far as the assembly that is made from it. */
#include "analyzer/load/input.h"
#include "tests/fuzz/fuzz.h"

static bool drop(void *context, struct wl_found *found)
{
	/* No line grows by more than its labels and directives. */
	REQUIRE(wl_found_memory(found) <= 64 * *(const size_t *)context + 256);
	wl_found_free(found);
	return true;
}

static void read_problem(void *context, const char *path, const char *member, const char *message)
{
	(void)context;
	REQUIRE(*path && member && *message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* What zstd and gzip hold can be of any size. */
	if (size > 1 && (data[1] == 0xb5 || data[1] == 0x8b))
		return -1;
	struct wl_error error;
	struct wl_target target;
	REQUIRE(wl_parse_target("gfx942", &target, &error));
	struct wl_load_options options = { .target = size % 2 ? &target : NULL };
	struct wl_visitor visitor = { .found = drop, .problem = read_problem, .context = &size };
	wl_scan_buffer((struct wl_bytes){ data, size }, "listing.txt", &options, &visitor);
	return 0;
}
