/* Cures an assembly file in memory: checks it and edits it until nothing curable is left. */
#ifndef WL_LIB_FIX_ROUNDS_H
#define WL_LIB_FIX_ROUNDS_H

#include "lib/configuration.h"
#include "lib/fix/lines.h"
#include "cli/options.h"

struct wl_repair {
	/* From the caller. */
	const struct wl_arguments *arguments;
	struct wl_arena *arena;
	const char *path;
	struct wl_lines original;
	struct wl_configuration *configuration; /* null if waivers do not count */
	bool in_place;				/* so lines are to be numbered as in the result */

	/* The outcome. The caller frees the texts. */
	struct wl_lines result;
	uint64_t guarded;	 /* instructions */
	uint64_t left;		 /* findings that are still there */
	struct wl_text findings; /* those, each with the reason */
	struct wl_text problems; /* what was not checked, each ended by a NUL */
};

/* Must run under wl_arena_run(). False, with a problem, if there is no result. */
bool wl_repair(struct wl_repair *repair);

#endif
