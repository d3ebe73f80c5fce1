/* What the functions that some code calls need, and what they change. */
#ifndef WL_HAZARDS_SETUP_CALLEES_H
#define WL_HAZARDS_SETUP_CALLEES_H

#include "analyzer/flow/modes.h"

/* Of a function together with those that it calls, as far as they are known. */
struct wl_needs {
	struct wl_registers named;
	struct wl_registers clobbered; /* written, and not first read so as to be saved */
	struct wl_mode_bits mode; /* the rounding and denormal bits that it sets and leaves set */
	uint32_t stack_bytes;	  /* for each work-item, at least */
	bool stack_counts_whole_wave; /* it reaches the stack through a buffer resource */
};

/* One for each of `code->calls_out`. Null for a recursive call, and past a limit on the work. */
const struct wl_needs *const *wl_needs_of_callees(struct wl_arena *arena,
						  const struct wl_code *code);

#endif
