/* Guards that ask for more than any rule needs. */
#ifndef WL_SCHED_ADVICE_NEEDLESS_GUARDS_H
#define WL_SCHED_ADVICE_NEEDLESS_GUARDS_H

#include "analyzer/flow/code.h"
#include "analyzer/isa/counters.h"

struct wl_needless_guard {
	uint32_t inst;	       /* an s_nop or a wait */
	unsigned wait_states;  /* of an s_nop: how many must stay, maybe none */
	struct wl_waits waits; /* of a wait: what must stay, maybe nothing */
};

/*
 * By address. They can be applied all together, or any of them, and no finding appears. A memory
 * operation that was complete before another one, or before a barrier, still is. Functions that
 * call or are called, or that were not followed in full, have none.
 */
const struct wl_needless_guard *wl_find_needless_guards(struct wl_arena *arena,
							const struct wl_code *code, size_t *count);

#endif
