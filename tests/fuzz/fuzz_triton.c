/* Any bytes as the JSON and the IR that Triton writes beside a kernel. */
#include <stdlib.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/triton.h"
#include "analyzer/load/triton_ir.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_given_launch launch;
	struct wl_error error;
	if (wl_read_triton_json((struct wl_bytes){ data, size }, &launch, &error))
		REQUIRE(launch.block[0] <= WL_MOST_WORK_ITEMS && launch.block[0] % 32 == 0);
	else
		REQUIRE(error.message[0] && !launch.waves && !launch.has_lds && !launch.kernel);
	free((void *)launch.kernel);

	struct wl_tiling tiling;
	if (!wl_read_triton_ir((struct wl_bytes){ data, size }, &tiling, &error))
		REQUIRE(error.message[0] && !tiling.count);
	double times = wl_repetition_of(&tiling, true, WL_TILED_FLOPS, 1).times;
	REQUIRE(times == 0 || times >= 1);
	return 0;
}
