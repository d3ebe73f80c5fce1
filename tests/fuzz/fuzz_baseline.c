/* Any bytes as a baseline. One that is accepted must read back the same once it is written. */
#include "lib/baseline_file.h"
#include "tests/fuzz/fuzz.h"

static void check_counts(void *fit, const struct wl_function_history *function)
{
	for (size_t n = 0; n < function->history.known.count; n++)
		*(bool *)fit &= function->history.known.items[n].count <= UINT32_MAX;
}

/* Reads a baseline and writes it to `text`. */
static bool rewrite(const void *data, size_t size, struct wl_text *text)
{
	FILE *file = fmemopen((void *)data, size, "rb");
	REQUIRE(file);
	struct wl_baseline baseline = { 0 };
	struct wl_error error;
	bool read = wl_baseline_read(&baseline, file, &error) &&
		    baseline.version == WL_BASELINE_VERSION;
	/* Repeated entries are added up, which can take a count past what an entry may hold. */
	wl_baseline_visit(&baseline, check_counts, &read);
	if (read)
		wl_baseline_write(&baseline, text);
	wl_baseline_free(&baseline, text);
	fclose(file);
	return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_text first = { 0 };
	struct wl_text second = { 0 };
	if (rewrite(data, size, &first)) {
		REQUIRE(rewrite(first.data, first.size, &second));
		REQUIRE(strcmp(wl_text_string(&first), wl_text_string(&second)) == 0);
	}
	wl_text_free(&first);
	wl_text_free(&second);
	return 0;
}
