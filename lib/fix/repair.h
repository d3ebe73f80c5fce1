/* The work of `fix` on one file, and its outcome. */
#ifndef WL_LIB_FIX_REPAIR_H
#define WL_LIB_FIX_REPAIR_H

#include "analyzer/load/input.h"
#include "lib/options.h"

#define WL_NOT_FIXABLE                                                                             \
	"fix takes assembly, a code object or an offload bundle, and no other container; "         \
	"`wavelint list --extract DIR` takes the code objects out"

/* Of one file, which may hold several code objects. The caller frees the texts. */
struct wl_repair {
	const struct wl_lint_options *options;
	struct wl_arena *arena;
	const char *path;

	uint64_t guarded;	 /* instructions */
	uint64_t left;		 /* findings that are still there */
	struct wl_text findings; /* those, each with the reason */
	struct wl_text notes;	 /* what the guards cost, and what was lost; each ends in a NUL */
	WL_LIST(struct wl_lint_problem) problems;
};

/* One state of a draft. All zeros is none. */
struct wl_draft_version {
	uint8_t *bytes; /* that it was opened from, if they are its own; from malloc() */
	struct wl_found *found;
	struct wl_object *object;
};

/* Opens a code object, or assembles text, as the options say. Takes nothing from the arena. */
bool wl_open_version(const struct wl_repair *repair, struct wl_bytes bytes,
		     struct wl_draft_version *version, struct wl_error *error);
void wl_close_version(struct wl_draft_version *version);
/* Closes `current`, and moves `next` there. */
void wl_replace_version(struct wl_draft_version *current, struct wl_draft_version *next);

void wl_add_repair_problem(struct wl_repair *repair, const char *member, const char *function,
			   const char *message);

#endif
