/* The call graph within a function's code. */
#ifndef WL_FLOW_CALLS_H
#define WL_FLOW_CALLS_H

#include "analyzer/flow/code.h"

/*
 * Given linked blocks, with `returns` and with the entries of each `callee`, fills in the rest of
 * the callees and the edges `onward` and `backward`. False, with calls stepped over, if that would
 * take more than linear time.
 */
bool wl_link_calls(struct wl_arena *arena, struct wl_code *code);

/* The block behind the call that ends `block`, or WL_NONE if nothing returns there. */
static inline uint32_t wl_return_site(const struct wl_block *block)
{
	return block->successor_count ? block->successors[0] : WL_NONE;
}

/* Whether the call that ends `block` has no other effect than its callee's instructions. */
static inline bool wl_calls_within(const struct wl_code *code, const struct wl_block *block)
{
	return block->callee && !(code->insts[block->end - 1].classes & WL_LEAVES);
}

#endif
