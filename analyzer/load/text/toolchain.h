/* Finds and runs the user's assembler. No shell is involved, and no file is created. */
#ifndef WL_LOAD_TEXT_TOOLCHAIN_H
#define WL_LOAD_TEXT_TOOLCHAIN_H

#include <limits.h>

#include "analyzer/load/store.h"

struct wl_tool {
	char path[PATH_MAX];
	bool is_clang; /* else it takes the options of llvm-mc */
};

/* `chosen`, or if that is null the newest llvm-mc or clang on PATH or in ROCm. */
bool wl_find_assembler(const char *chosen, struct wl_tool *tool, struct wl_error *error);
/* The same, but only a clang will do. */
bool wl_find_preprocessor(const char *chosen, struct wl_tool *tool, struct wl_error *error);

struct wl_run {
	struct wl_store *output, *messages;
	bool succeeded;
};

/* A file without a name. -1, with the reason, if there can be none. */
int wl_memory_file(struct wl_error *error);

/* Runs `argv` on the file `input`. False if it did not run to an exit of its own. */
bool wl_run_tool(const char *const argv[], int input, struct wl_run *run, struct wl_error *error);
void wl_run_release(struct wl_run *run);

#endif
