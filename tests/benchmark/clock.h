#ifndef WL_TESTS_BENCHMARK_CLOCK_H
#define WL_TESTS_BENCHMARK_CLOCK_H

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
