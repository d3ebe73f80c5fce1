/* The NAME.ttgir that Triton writes beside a kernel, which has its tiles and their layouts. */
#ifndef WL_LOAD_TRITON_IR_H
#define WL_LOAD_TRITON_IR_H

#include "analyzer/base/error.h"
#include "analyzer/load/tiling.h"

/* On failure, or if a dot has a layout that is not understood, `tiling` says nothing. */
bool wl_read_triton_ir(struct wl_bytes text, struct wl_tiling *tiling, struct wl_error *error);

#endif
