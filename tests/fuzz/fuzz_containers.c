/* Every container format, down to the code objects in it. */
#include "analyzer/load/input.h"
#include "tests/fuzz/fuzz.h"

static bool open_found(void *context, struct wl_found *found)
{
	struct wl_error error;
	++*(size_t *)context;
	wl_object_close(wl_found_open(found, &error));
	wl_found_free(found);
	return true;
}

static void count_problem(void *context, const char *path, const char *member, const char *message)
{
	++*(size_t *)context;
	REQUIRE(strlen(path) > 0 && member && strlen(message) > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t results = 0;
	struct wl_load_options options = { .refuse_assembly = true };
	struct wl_visitor visitor = { .found = open_found,
				      .problem = count_problem,
				      .context = &results };
	wl_scan_buffer((struct wl_bytes){ data, size }, "input", &options, &visitor);
	REQUIRE(results > 0); /* no input passes in silence */
	return 0;
}
