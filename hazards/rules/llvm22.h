/*
 * The cases of a rule that LLVM 22 does not guard, for wl_rule.escapes_llvm22. They only label a
 * finding: no engine asks them, so they decide nothing about what is reported.
 */
#ifndef WL_HAZARDS_RULES_LLVM22_H
#define WL_HAZARDS_RULES_LLVM22_H

#include "hazards/analysis.h"

typedef bool wl_llvm22_gap(struct wl_arena *arena, const struct wl_code *code,
			   const struct wl_hazard *hazard);

wl_llvm22_gap wl_beyond_llvm22_lookback, wl_llvm22_assumes_forwarding, wl_llvm22_overlooks_dot,
	wl_llvm22_misses_wmma_use, wl_llvm22_overlooks_vopd_write, wl_llvm22_exempts_store,
	wl_llvm22_overlooks_mix, wl_llvm22_overlooks_saveexec, wl_llvm22_forgets_mask,
	wl_llvm22_trusts_shift, wl_llvm22_miscounts;

#endif
