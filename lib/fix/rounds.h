/* Guards an assembly file in memory: checks it and edits it until no more can be done. */
#ifndef WL_LIB_FIX_ROUNDS_H
#define WL_LIB_FIX_ROUNDS_H

#include "lib/fix/lines.h"
#include "lib/options.h"

struct wl_repair {
	/* From the caller. */
	const struct wl_lint_options *options;
	struct wl_arena *arena;
	const char *path;
	struct wl_lines original;

	/* The outcome. The caller frees the text. */
	struct wl_lines result;
	uint64_t guarded;	 /* instructions */
	uint64_t left;		 /* findings that are still there */
	struct wl_text findings; /* those, each with the reason */
	WL_LIST(struct wl_lint_problem) problems;
};

/* False if there is no result: then there is a problem, or `findings` has failed. */
bool wl_repair(struct wl_repair *repair);

#endif
