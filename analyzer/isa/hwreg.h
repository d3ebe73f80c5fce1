/* The hardware register field that s_getreg and s_setreg name. */
#ifndef WL_ISA_HWREG_H
#define WL_ISA_HWREG_H

#include "analyzer/isa/decode.h"

/* From LLVM's SIDefines.h. */
enum wl_hwreg_id {
	WL_HWREG_MODE = 1,
	WL_HWREG_STATUS = 2,
	WL_HWREG_TRAPSTS = 3,
	WL_HWREG_STATE_PRIV = 4, /* gfx12, as all below */
	WL_HWREG_EXCP_FLAG_PRIV = 17,
	WL_HWREG_EXCP_FLAG_USER = 18,
	WL_HWREG_FLAT_SCR_LO = 20,
	WL_HWREG_SCHED_MODE = 26,
};

struct wl_hwreg {
	unsigned id, offset;
	uint32_t mask; /* the field's bits, in their place */
};

static inline struct wl_hwreg wl_hwreg_of(const struct wl_inst *inst)
{
	unsigned bits = wl_simm16(inst);
	unsigned offset = bits >> 6 & 31;
	unsigned width = (bits >> 11) + 1;
	return (struct wl_hwreg){ bits & 63, offset,
				  (uint32_t)(((UINT64_C(1) << width) - 1) << offset) };
}

static inline bool wl_is_setreg(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_SETREG_B32 || inst->op == WL_OP_S_SETREG_IMM32_B32;
}

#endif
