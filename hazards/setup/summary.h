/* What a function's own code needs and changes. One that has many callers is traced only twice. */
#ifndef WL_HAZARDS_SETUP_SUMMARY_H
#define WL_HAZARDS_SETUP_SUMMARY_H

#include "analyzer/flow/modes.h"
#include "hazards/setup/scratch.h"

struct wl_needs {
	struct wl_registers named;
	struct wl_registers clobbered; /* written, and not first read so as to be saved */
	struct wl_mode_bits mode; /* the rounding and denormal bits that it sets and leaves set */
	uint32_t stack_bytes;	  /* for each work-item, at least */
	bool sets_m0_bound; /* it gives M0 any value but -1, which on gfx8 leaves LDS unbounded */
	bool stack_counts_whole_wave; /* it reaches the stack through a buffer resource */
};

struct wl_inner_call {
	const struct wl_function *function;
	struct wl_scratch_access frames[2]; /* by the callee's `stack_counts_whole_wave` */
};

struct wl_summary {
	struct wl_needs needs;	   /* with `saved` still among the clobbered */
	struct wl_registers saved; /* read before they are written */
	const struct wl_inner_call *calls;
	size_t call_count;
};

/* Of a function that `caller` calls. It lasts as long as both the arena and the object. */
const struct wl_summary *wl_summary_of(struct wl_arena *arena, const struct wl_code *caller,
				       const struct wl_function *function);

/* Makes the stack large enough for `access`. */
void wl_need_stack(struct wl_needs *needs, const struct wl_scratch_access *access,
		   bool counts_whole_wave);

#endif
