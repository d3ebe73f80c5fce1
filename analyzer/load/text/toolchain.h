/* Finds the user's assembler. */
#ifndef WL_LOAD_TEXT_TOOLCHAIN_H
#define WL_LOAD_TEXT_TOOLCHAIN_H

#include <limits.h>

#include "analyzer/base/error.h"

struct wl_tool {
	char path[PATH_MAX];
	bool is_clang; /* else it takes the options of llvm-mc */
	long version;  /* of LLVM; 0 if unknown */
};

/* `chosen`, or if that is null the newest llvm-mc or clang on PATH or in ROCm. */
bool wl_find_assembler(const char *chosen, struct wl_tool *tool, struct wl_error *error);
/* The same, but only a clang will do. */
bool wl_find_preprocessor(const char *chosen, struct wl_tool *tool, struct wl_error *error);

#endif
