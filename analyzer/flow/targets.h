/* Works out the few addresses that the register of a computed jump can hold. */
#ifndef WL_FLOW_TARGETS_H
#define WL_FLOW_TARGETS_H

#include "analyzer/flow/code.h"

struct wl_targets {
	const uint64_t *addresses;
	size_t count;
	bool returns;	  /* it may hold the return address of the subroutine that it is in */
	bool may_be_any;  /* on some path, it is not known */
	bool may_be_near; /* on some path, it is an address in the code plus something unknown */
};

struct wl_found_targets {
	const struct wl_targets *items;
	bool depend_on_returns; /* they may change once more returns of a callee are known */
};

/*
 * Gives the targets of the jumps that end `blocks`. A link register whose value serves for more
 * than a return, as between coroutines, is added to `plain_links`: calls through those must be
 * taken as jumps, and the answer is void if that set has grown.
 */
struct wl_found_targets wl_find_targets(struct wl_arena *arena, const struct wl_code *code,
					const uint32_t *blocks, size_t count,
					struct wl_registers *plain_links);

#endif
