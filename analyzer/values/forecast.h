/*
 * A quick look at which values cannot be known, so that a slice need not take in how they are
 * made. Most arithmetic in a kernel is on loaded data, and tells nothing about addresses or EXEC.
 */
#ifndef WL_VALUES_FORECAST_H
#define WL_VALUES_FORECAST_H

#include "analyzer/values/regions.h"

/* Bits. Those below stand for an instruction's first uses, and are set if one is of no help. */
enum {
	WL_FORECAST_USES = 3,
	/* It ends a divergent region; see wl_find_restores(). Its use of EXEC is of no help. */
	WL_RESTORES_EXEC = 1 << WL_FORECAST_USES,
	/* A source may differ between waves whatever the work-item id is, as loaded data does. */
	WL_TAKES_DATA = 1 << 6,
	WL_STORES_UNKNOWN = 1 << 7, /* of a DS write: its second use, which is the data */
};

/* After these, any register may have changed, whatever the operands say. */
#define WL_CLOBBERS (WL_HIDES_OPERANDS | WL_MOVREL)

/* Whether a result differs between waves only if a source does. Matrix results count as data. */
static inline bool wl_varies_by_sources(const struct wl_inst *inst)
{
	return inst->classes & (WL_SALU | WL_SMEM | WL_VALU) &&
	       !(inst->classes & (WL_MFMA | WL_WMMA)) && inst->op != WL_OP_S_GETREG_B32;
}

struct wl_scalars {
	uint64_t words[WL_SGPR_END / 64];
};

struct wl_forecast {
	const uint8_t *advice; /* those bits, for each instruction */
	/* For each block: the registers that an edge back to it brings no exact value in. */
	const struct wl_scalars *lost_in_loop;
};

struct wl_forecast wl_forecast_of(struct wl_arena *arena, const struct wl_code *code);

#endif
