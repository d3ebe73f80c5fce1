/*
 * What one register holds at one instruction, found by following its single definitions back.
 * For a few questions this costs far less than evaluating the function.
 */
#ifndef WL_HAZARDS_SETUP_RESOLVER_H
#define WL_HAZARDS_SETUP_RESOLVER_H

#include "analyzer/flow/walk.h"
#include "analyzer/isa/operation.h"
#include "analyzer/values/value.h"

enum {
	WL_STACK_POINTER = WL_SGPR0 + 32 /* by the calling convention */
};

struct wl_resolver {
	struct wl_path_walk walk;
	struct wl_workgroup group;	/* made on first use */
	struct wl_passage **passages;	/* for each scalar register and block; likewise */
	struct wl_result_memo *results; /* recent ones; made with `group` */
	int64_t steps_left;		/* all questions together take linear time */
};

struct wl_resolver wl_resolver_for(struct wl_arena *arena, const struct wl_code *code);

/* Just before `inst`. Null if it is not known. It never has a table. */
const struct wl_value *wl_resolve(struct wl_resolver *resolver, uint32_t inst, unsigned reg);

/* Whether one and the same instruction is the last to write `reg` on every path, callees apart. */
bool wl_has_one_writer(struct wl_resolver *resolver, uint32_t inst, unsigned reg);

/* False unless the word of that source of `inst` is one known number. */
bool wl_resolve_constant(struct wl_resolver *resolver, uint32_t inst, struct wl_source source,
			 unsigned word, uint32_t *bits);

/* The symbol of the value that a scalar register has when the function starts. */
static inline uint64_t wl_entry_symbol(unsigned reg)
{
	return reg + 1;
}

#endif
