/* Brings the functions that a function calls into its graph, so that hazards cross the call. */
#ifndef WL_FLOW_CALLEES_H
#define WL_FLOW_CALLEES_H

#include "analyzer/flow/code.h"

/*
 * `code` itself if it calls no function of its object. Otherwise a copy, in which those calls have
 * a callee, whose instructions follow the function's own.
 *
 * A callee that keeps the calling convention waits for everything as it starts and before it
 * returns. Only its start and its ends are brought in, and the call still has WL_LEAVES.
 */
const struct wl_code *wl_attach_callees(struct wl_arena *arena, const struct wl_code *code);

#endif
