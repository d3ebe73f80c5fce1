/* Short searches from a use to its definition, and from a definition to its uses. */
#ifndef WL_SCHED_ADVICE_CHAINS_H
#define WL_SCHED_ADVICE_CHAINS_H

#include "analyzer/flow/code.h"

/* No search looks further back than this many instructions. */
enum {
	WL_CHAIN_REACH = 96
};

/* The instruction of `block` that last wrote `reg` before `inst`, or WL_NONE. */
uint32_t wl_definition(const struct wl_code *code, const struct wl_block *block, uint32_t inst,
		       unsigned reg);

/*
 * Whether `user` alone reads what `definition` wrote to `reg`. Both are in `block`. False if that
 * would take a long search to show.
 */
bool wl_is_only_user(const struct wl_code *code, const struct wl_block *block, uint32_t definition,
		     uint32_t user, unsigned reg);

#endif
