#include "analyzer/isa/register_set.h"

#define RUN(n) (((UINT64_C(1) << (n) % 64) - 1) << (n) / 64)
#define RUNS_4(n) RUN(n), RUN((n) + 1), RUN((n) + 2), RUN((n) + 3)
#define RUNS_16(n) RUNS_4(n), RUNS_4((n) + 4), RUNS_4((n) + 8), RUNS_4((n) + 12)
#define RUNS_64(n) RUNS_16(n), RUNS_16((n) + 16), RUNS_16((n) + 32), RUNS_16((n) + 48)
#define RUNS_256(n) RUNS_64(n), RUNS_64((n) + 64), RUNS_64((n) + 128), RUNS_64((n) + 192)
#define RUNS_1024(n) RUNS_256(n), RUNS_256((n) + 256), RUNS_256((n) + 512), RUNS_256((n) + 768)

const uint64_t wl_register_runs[32 * 64] = { RUNS_1024(0), RUNS_1024(1024) };
