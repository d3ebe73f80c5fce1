/*
 * The modes that change what an instruction means: VGPR banks, GPR indexing, scheduling, replay,
 * rounding and denormals.
 */
#ifndef WL_FLOW_MODES_H
#define WL_FLOW_MODES_H

#include "analyzer/flow/code.h"

/*
 * Moves operands to the registers that they really name, and sets WL_EXPERT, WL_REPLAYS and
 * WL_INDEXED. Where paths disagree on a mode that an instruction depends on, adds a gap.
 */
void wl_apply_modes(struct wl_arena *arena, struct wl_code *code);

/* The bits of MODE for rounding and denormals. Others can change with no instruction saying so. */
enum {
	WL_FLOAT_MODE = 0xff
};

struct wl_mode_bits {
	uint32_t known, value; /* `value` is 0 outside of `known` */
};

struct wl_mode_write {
	uint32_t mask; /* 0 if the instruction does not write MODE */
	struct wl_mode_bits bits;
};

struct wl_mode_write wl_mode_write_of(const struct wl_inst *inst);

/* For each instruction: the bits of WL_FLOAT_MODE on which all paths to it agree. */
const struct wl_mode_bits *wl_float_modes(struct wl_arena *arena, const struct wl_code *code);

#endif
