/* How many threads a sweep may use. */
#ifndef WL_LIB_SWEEP_THREADS_H
#define WL_LIB_SWEEP_THREADS_H

/* At least 1. `wanted` is 0 for one on each processor. */
unsigned wl_thread_limit(unsigned wanted);

#endif
