/* Guards that ask for more than any rule needs. */
#ifndef WL_SCHED_ADVICE_NEEDLESS_GUARDS_H
#define WL_SCHED_ADVICE_NEEDLESS_GUARDS_H

#include "hazards/analysis.h"

struct wl_needless_guard {
	uint32_t inst;	       /* an s_nop or a wait */
	unsigned wait_states;  /* of an s_nop: how many must stay, maybe none */
	struct wl_waits waits; /* of a wait: what must stay, maybe nothing */
};

/*
 * By address. They can be applied all together, or any of them, and no finding appears. A memory
 * operation that was complete before another one, or before a barrier, still is. Functions that
 * call or are called, or that were not followed in full, have none. `checked`, the check of the
 * same code, may be null: it only saves time.
 */
const struct wl_needless_guard *wl_find_needless_guards(struct wl_arena *arena,
							const struct wl_code *code,
							const struct wl_analysis *checked,
							size_t *count);

#endif
