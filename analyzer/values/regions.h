/* Finds where a divergent region ends, so that what EXEC was within it need not be worked out. */
#ifndef WL_VALUES_REGIONS_H
#define WL_VALUES_REGIONS_H

#include "analyzer/flow/code.h"

static inline bool wl_is_and_saveexec(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_AND_SAVEEXEC_B32 || inst->op == WL_OP_S_AND_SAVEEXEC_B64;
}

static inline unsigned wl_mask_words(const struct wl_code *code)
{
	return code->wave32 ? 1 : 2;
}

/* Whether it is `s_or exec, exec, MASK`, with the sources in either order. */
static inline bool wl_widens_exec(const struct wl_code *code, const struct wl_inst *inst)
{
	const struct wl_operand *uses = inst->operands + inst->defs;
	return inst->op == (code->wave32 ? WL_OP_S_OR_B32 : WL_OP_S_OR_B64) && inst->uses == 2 &&
	       inst->operands[0].reg == WL_EXEC &&
	       (uses[0].reg == WL_EXEC) != (uses[1].reg == WL_EXEC);
}

/* A flag for each instruction: it widens EXEC by a mask that has all of its lanes on every path. */
const bool *wl_find_restores(struct wl_arena *arena, const struct wl_code *code);

#endif
