/* Any bytes as a baseline. One that is accepted must read back the same once it is written. */
#include "lib/baseline.h"
#include "tests/fuzz/fuzz.h"

/* Reads a baseline and writes it to `text`. */
static bool rewrite(const void *data, size_t size, struct wl_text *text)
{
	FILE *file = fmemopen((void *)data, size, "rb");
	REQUIRE(file);
	struct wl_baseline baseline = { 0 };
	struct wl_error error;
	/* Repeated entries are added up, which can take a count past what an entry may hold. */
	bool read = wl_baseline_read(&baseline, file, &error) && baseline.count <= UINT32_MAX;
	if (read)
		wl_baseline_write(&baseline, text);
	wl_baseline_free(&baseline);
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
