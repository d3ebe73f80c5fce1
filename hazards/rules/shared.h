/* The patterns and tests that the rows of several files have in common. */
#ifndef WL_HAZARDS_RULES_SHARED_H
#define WL_HAZARDS_RULES_SHARED_H

#include "hazards/spacing/spacing.h"

#define VALU_WRITES                                                                                \
	{                                                                                          \
		.all = WL_VALU, .operands = WL_WRITES                                              \
	}
#define VALU_WRITES_EXEC                                                                           \
	{                                                                                          \
		.all = WL_VALU, .writes = WL_WRITES_EXEC                                           \
	}
#define MFMA_RESULT                                                                                \
	{                                                                                          \
		.all = WL_MFMA, .operands = WL_DEF(WL_DST)                                         \
	}
#define MFMA_READS_C                                                                               \
	{                                                                                          \
		.all = WL_MFMA, .operands = WL_USE(WL_SRC2)                                        \
	}
#define MEMORY_READS                                                                               \
	{                                                                                          \
		.any = WL_VMEM | WL_DS, .operands = WL_READS                                       \
	}

/* All that `s_waitcnt 0` drains. */
#define WAITCNT_COUNTERS (WL_DRAIN(WL_LOADCNT) | WL_DRAIN(WL_DSCNT) | WL_DRAIN(WL_EXPCNT))

static inline bool wl_is_wave64(const struct wl_code *code)
{
	return !code->wave32;
}

static inline bool wl_meet_in_same_tuple(const struct wl_pair *pair)
{
	return wl_registers_of(*pair->first_operand) == wl_registers_of(*pair->second_operand);
}

static inline bool wl_is_buffer_with_sgpr_offset(const struct wl_inst *inst)
{
	return inst->classes & WL_BUFFER && wl_operand(inst, WL_OFFSET);
}

/* These write one half of a register. */
static inline bool wl_is_half_mix(const struct wl_inst *inst)
{
	return inst->op == WL_OP_V_FMA_MIXLO_F16 || inst->op == WL_OP_V_FMA_MIXHI_F16;
}

#endif
