/* Guards that ask for more than any rule needs. */
#ifndef WL_HAZARDS_SURPLUS_H
#define WL_HAZARDS_SURPLUS_H

#include "analyzer/flow/code.h"
#include "analyzer/isa/counters.h"

struct wl_surplus {
	uint32_t inst;	       /* an s_nop or a wait */
	unsigned wait_states;  /* of an s_nop: how many must stay, maybe none */
	struct wl_waits waits; /* of a wait: what must stay, maybe nothing */
};

/* By address. They can be applied all together, or any of them, and no finding appears. */
const struct wl_surplus *wl_find_surplus(struct wl_arena *arena, const struct wl_code *code,
					 size_t *count);

#endif
