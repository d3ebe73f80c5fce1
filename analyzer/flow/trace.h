/* Decodes what a function's entries can reach, and cuts it into blocks. */
#ifndef WL_FLOW_TRACE_H
#define WL_FLOW_TRACE_H

#include "analyzer/flow/code.h"

/* Fills in the instructions, blocks, calls and gaps of `code`, whose function and wave size are
 * set. */
void wl_trace(struct wl_arena *arena, struct wl_code *code);

#endif
