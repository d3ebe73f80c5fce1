/* What the rules of the group `setup` share while they check one function. */
#ifndef WL_HAZARDS_SETUP_CONTEXT_H
#define WL_HAZARDS_SETUP_CONTEXT_H

#include "hazards/analysis.h"
#include "hazards/rules/setup.h"
#include "hazards/setup/scratch.h"

enum wl_origin_kind {
	/* The instruction reads it. */
	WL_UNSET_REGISTER,
	WL_CLOBBERED_REGISTER,
	/* The instruction writes it. */
	WL_UNSET_LANE,
	WL_UNSET_SCRATCH,
	WL_PAST_KERNARG,
	WL_DISABLED_ID,
};

/* Where a register gets a value that means nothing. That is a fault only if the value is used. */
struct wl_origin {
	uint32_t inst;
	uint16_t reg;
	uint8_t kind;
	/* By kind: nothing, the call, the lane, the byte offset twice, and the axis. */
	uint32_t detail;
};

struct wl_setup {
	struct wl_analysis *analysis;
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_kernel *kernel; /* null without a descriptor */
	bool is_fragment;		/* that has a descriptor only so as to assemble */
	struct wl_setup_survey survey;
	struct wl_resolver resolver;
	struct wl_scratch_accesses scratch;
	WL_LIST(struct wl_origin) origins;
};

static inline void wl_add_origin(struct wl_setup *setup, enum wl_origin_kind kind, uint32_t inst,
				 unsigned reg, uint32_t detail)
{
	*WL_APPEND(setup->arena, &setup->origins) =
		(struct wl_origin){ inst, (uint16_t)reg, (uint8_t)kind, detail };
}

/* As wl_add_hazard(). What it gives for a rule that is off is never reported. */
static inline struct wl_hazard *wl_report_setup(struct wl_setup *setup, enum wl_setup_rule rule,
						uint32_t inst, uint32_t cause)
{
	struct wl_hazard *hazard =
		wl_add_hazard(setup->analysis, &wl_setup_rules[rule], inst, cause);
	setup->analysis->hazards.count -= !wl_rule_active(setup->analysis, hazard->rule);
	return hazard;
}

static inline bool wl_can_run(const struct wl_code *code, uint32_t inst)
{
	return !code->paths || wl_facts_at(code, wl_block_index(code, inst)) != WL_CANNOT_RUN;
}

#endif
