/* Completes a graph of blocks. */
#ifndef WL_FLOW_GRAPH_H
#define WL_FLOW_GRAPH_H

#include "analyzer/flow/code.h"

/*
 * Given each block's instructions, successors and is_entry, fills in predecessors, ranks, order
 * and has_cycle. Blocks that no entry reaches are ordered too. Calls are left to calls.h.
 */
void wl_link_blocks(struct wl_arena *arena, struct wl_code *code);
/* Fills in the edges `backward` from those `onward`. */
void wl_link_backward(struct wl_arena *arena, struct wl_code *code);

#endif
