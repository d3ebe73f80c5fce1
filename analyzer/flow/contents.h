/* What each block's instructions do together. It is worked out once a function. */
#ifndef WL_FLOW_CONTENTS_H
#define WL_FLOW_CONTENTS_H

#include "analyzer/flow/code.h"

struct wl_contents {
	const struct wl_arena *arena;  /* the code's own, which alone may hold what is kept here */
	const struct wl_block *blocks; /* those that the rest is about; null at first */
	const struct wl_registers *written;
	const uint64_t *classes;
	unsigned words; /* of a set of registers: no instruction writes any beyond those */
};

struct wl_contents wl_contents_of(struct wl_arena *arena, const struct wl_code *code);

#endif
