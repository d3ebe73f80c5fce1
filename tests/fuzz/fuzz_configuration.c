/* Any bytes as a configuration file, whose kernel globs are then tried on a symbol. */
#include "lib/configuration.h"
#include "lib/names.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "rb");
	REQUIRE(file);
	struct wl_configuration configuration = { 0 };
	struct wl_error error = { "" };
	REQUIRE(wl_configuration_read(&configuration, file, &error) || error.message[0]);
	for (size_t i = 0; i < configuration.waiver_count; i++)
		if (configuration.waivers[i].kernel)
			wl_symbol_matches(configuration.waivers[i].kernel,
					  "_Z4gemmIDF16_Li4EEvPT_");
	wl_configuration_free(&configuration);
	fclose(file);
	return 0;
}
