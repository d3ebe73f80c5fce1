/*
 * The path that is timed through each loop, and through the function: the one with the most
 * instructions. A wave whose lanes diverge runs both sides of a branch, and that is this path.
 */
#ifndef WL_SCHED_MODEL_ROUTE_H
#define WL_SCHED_MODEL_ROUTE_H

#include "analyzer/flow/loops.h"

/* A block, or a whole inner loop. */
struct wl_leg {
	uint32_t first, end; /* the block's instructions; none for a loop */
	uint32_t loop;	     /* or WL_NONE */
	bool jumps;	     /* it is left by a taken branch */
	bool detached;	     /* control does not come from the leg before it */
};

struct wl_route {
	const struct wl_leg *legs;
	uint32_t count;
	uint32_t barriers; /* at which a wave arrives, without those of inner loops */
};

#define WL_FOR_LEGS(leg, route)                                                                    \
	for (const struct wl_leg *(leg) = (route).legs; (leg) != (route).legs + (route).count;     \
	     (leg)++)
/* Its instructions, without those of inner loops. */
#define WL_FOR_ROUTE(inst, route)                                                                  \
	WL_FOR_LEGS(inst##_leg, route)                                                             \
		for (uint32_t(inst) = inst##_leg->first; (inst) < inst##_leg->end; (inst)++)

/* Every block is in one scope: its innermost loop, or else the function. */
struct wl_scope_routes {
	struct wl_route main;	  /* of a loop, from its header to its back edge */
	struct wl_route aside;	  /* the scope's other blocks */
	uint32_t length;	  /* of `main`, in instructions, with each inner loop once */
	uint32_t barriers_before; /* on the way from the function's entry */
	uint32_t end;		  /* one past its last instruction, inner loops included */
};

struct wl_routes {
	struct wl_scope_routes *scopes; /* for each loop, then for the function */
	const uint32_t *inside_out;	/* all scopes, each after those in it */
};

/* `reaches` says of each block whether the wave can get there, and is null if it always can. */
struct wl_routes wl_find_routes(struct wl_arena *arena, const struct wl_code *code,
				const struct wl_loops *loops, const bool *reaches);

static inline bool wl_arrives_at_barrier(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_BARRIER || inst->op == WL_OP_S_BARRIER_SIGNAL ||
	       inst->op == WL_OP_S_BARRIER_SIGNAL_ISFIRST;
}

#endif
