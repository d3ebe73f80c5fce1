/*
 * Where global addresses come from. Their values are not known before the launch, but the argument
 * that each is counted from is, and so is whether it differs between work-items or workgroups.
 */
#ifndef WL_HAZARDS_ORDERING_ORIGINS_H
#define WL_HAZARDS_ORDERING_ORIGINS_H

#include "analyzer/flow/code.h"

/* What a register may depend on. No bit at all means the constant 0. */
typedef uint64_t wl_provenance;

/* A bit for each 8 bytes of arguments, and one for the program's own variables. */
#define WL_POINTERS ((UINT64_C(1) << 56) - 1)
#define WL_FROM_WORKGROUP (UINT64_C(7) << 56) /* x, y and z */
#define WL_FROM_WORK_ITEM (UINT64_C(1) << 59)
#define WL_NOT_CONSTANT (UINT64_C(1) << 60)
/* A mask that is a constant on some path. Compilers note in one which arm of an `if` has run. */
#define WL_FLOW_MASK (UINT64_C(1) << 63)

struct wl_origins {
	wl_provenance address; /* of a branch: its condition */
	wl_provenance data;
};

/* For each instruction; set for global accesses and conditional branches. */
const struct wl_origins *wl_find_origins(struct wl_arena *arena, const struct wl_code *code);

#endif
