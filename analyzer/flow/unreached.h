/* What lies in a function's bytes that none of its entries reaches. */
#ifndef WL_FLOW_UNREACHED_H
#define WL_FLOW_UNREACHED_H

#include "analyzer/flow/code.h"

struct wl_unreached {
	/* Code under a label that ends by itself. It is to be checked as functions of its own. */
	WL_LIST(struct wl_code *) functions;
	uint64_t bytes; /* of the rest, without padding */
};

/* Adds a gap to `code` if one of its jumps is not known and may land there. */
struct wl_unreached wl_find_unreached(struct wl_arena *arena, struct wl_code *code);

#endif
