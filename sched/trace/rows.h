/* The instructions of a thread trace, as `rocprofv3 --att` sums them up. */
#ifndef WL_SCHED_TRACE_ROWS_H
#define WL_SCHED_TRACE_ROWS_H

#include <stdint.h>

#include "analyzer/base/arena.h"

struct wl_trace_row {
	uint64_t address; /* in its code object */
	/* Summed over all waves. The cycles are the latency, with the stall, and the idle time. */
	uint64_t hits, cycles, stall;
	const char *mnemonic;
};

/* Rows by address, from the start of a function or of a code object. At least one was hit. */
struct wl_trace_part {
	const struct wl_trace_row *rows;
	size_t count;
};

/* All zeros is an empty one. Free its arena. */
struct wl_thread_trace {
	struct wl_arena arena;
	WL_LIST(struct wl_trace_part) parts;
};

/* From stats_*.csv or code.json. The error does not name the file. */
bool wl_read_thread_trace(struct wl_thread_trace *trace, const char *path, struct wl_error *error);

#endif
