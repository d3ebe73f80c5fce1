/* The JSON file that Triton writes beside a kernel, which says how it is launched. */
#ifndef WL_LOAD_TRITON_H
#define WL_LOAD_TRITON_H

#include "analyzer/base/bytes.h"
#include "analyzer/base/error.h"
#include "analyzer/load/kernel.h"

/* How much of `name` the files of one build share. 0 if Triton writes no such code. */
size_t wl_triton_stem_length(const char *name);
/* The path of that file for the code at `name`; free() it. Null if Triton writes no such code. */
char *wl_triton_json_path(const char *name);
/* Likewise, of the file that triton_ir.h reads. */
char *wl_triton_ir_path(const char *name);

/*
 * Free launch->kernel. JSON that has neither "num_warps" nor "shared" is some other tool's, and
 * says nothing. On failure, `launch` says nothing either.
 */
bool wl_read_triton_json(struct wl_bytes text, struct wl_given_launch *launch,
			 struct wl_error *error);

#endif
