/* Works out the code addresses that scalar instructions compute from s_getpc. */
#ifndef WL_FLOW_JUMPS_H
#define WL_FLOW_JUMPS_H

#include "analyzer/flow/code.h"

struct wl_computed_address {
	uint64_t target;
	unsigned pair;	     /* the SGPRs that hold it */
	const uint8_t *jump; /* the instruction that goes there straight away, or null */
};

struct wl_pc_facts {
	WL_LIST(struct wl_computed_address) addresses;
	/* A conditional branch within the computation whose way is known, or null. */
	const uint8_t *decided_branch;
	bool branch_taken;
};

/* Runs the few instructions after the s_getpc `origin`, and adds what it learns to `facts`. */
void wl_compute_addresses(struct wl_arena *arena, const struct wl_code *code,
			  const struct wl_inst *origin, struct wl_pc_facts *facts);

/* The target of a branch, an s_call, or an s_add_pc with a constant. False for anything else. */
bool wl_direct_target(const struct wl_code *code, const struct wl_inst *inst, uint64_t *target);

#endif
