/* Instructions that talk to hardware outside the wave, where several rules ask about them. */
#ifndef WL_ISA_MESSAGES_H
#define WL_ISA_MESSAGES_H

#include "analyzer/isa/decode.h"

/* From gfx11; the number meant something else before. */
static inline bool wl_deallocates_vgprs(const struct wl_inst *inst)
{
	enum {
		MSG_DEALLOC_VGPRS = 3
	};
	return inst->op == WL_OP_S_SENDMSG &&
	       (wl_field(inst, WL_FIELD_SIMM16, 0) & 0xff) == MSG_DEALLOC_VGPRS;
}

/* A scalar store with GLC, bit 16, writes through its cache (ISA guides, SMEM fields). */
static inline bool wl_writes_through(const struct wl_inst *scalar_store)
{
	return scalar_store->bytes[2] & 1;
}

/* The operations that exist only in GDS, and that order waves against each other. */
static inline bool wl_is_ordered_gds(const struct wl_inst *inst)
{
	switch (inst->op) {
	case WL_OP_DS_ORDERED_COUNT:
	case WL_OP_DS_ADD_GS_REG_RTN:
	case WL_OP_DS_SUB_GS_REG_RTN:
	case WL_OP_DS_GWS_BARRIER:
	case WL_OP_DS_GWS_INIT:
	case WL_OP_DS_GWS_SEMA_BR:
	case WL_OP_DS_GWS_SEMA_P:
	case WL_OP_DS_GWS_SEMA_RELEASE_ALL:
	case WL_OP_DS_GWS_SEMA_V:
		return true;
	default:
		return false;
	}
}

#endif
