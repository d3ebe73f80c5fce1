/* The modes that change what an instruction means: VGPR banks, GPR indexing, scheduling, replay. */
#ifndef WL_FLOW_MODES_H
#define WL_FLOW_MODES_H

#include "analyzer/flow/code.h"

/*
 * Moves operands to the registers that they really name, and sets WL_EXPERT, WL_REPLAYS and
 * WL_INDEXED. Where paths disagree on a mode that an instruction depends on, adds a gap.
 */
void wl_apply_modes(struct wl_arena *arena, struct wl_code *code);

#endif
