/* Short searches from a use to its definition, and from a definition to its uses. */
#ifndef WL_SCHED_ADVICE_CHAINS_H
#define WL_SCHED_ADVICE_CHAINS_H

#include "analyzer/flow/walk.h"

/* No search looks further back than this many instructions. */
enum {
	WL_CHAIN_REACH = 96
};

/* The walk must go forward. */
struct wl_chains {
	struct wl_path_walk walk;
	uint32_t block; /* in which the instructions below stand */
};

/* The instruction that last wrote `reg` before `inst`, or WL_NONE. */
uint32_t wl_definition(const struct wl_chains *chains, uint32_t inst, unsigned reg);

/* Whether `user` alone reads what `definition` wrote to `reg`. False if it takes long to show. */
bool wl_is_only_user(struct wl_chains *chains, uint32_t definition, uint32_t user, unsigned reg);

#endif
