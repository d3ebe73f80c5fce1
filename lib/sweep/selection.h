/* --only-target and --kernel: what to work on, and which of them turned out to match nothing. */
#ifndef WL_LIB_SWEEP_SELECTION_H
#define WL_LIB_SWEEP_SELECTION_H

#include <stdatomic.h>

#include "lib/options.h"

struct wl_selection {
	struct wl_strings globs;
	atomic_bool *matched; /* for each glob */
	struct wl_text seen;  /* symbols to suggest, each with its NUL */

	const struct wl_target *targets;
	size_t target_count;
	atomic_bool *has_target;	     /* for each of those */
	atomic_bool is_other[UINT8_MAX + 1]; /* by `mach`: code for it was passed over */
};

/* False if there is no memory. */
bool wl_selection_init(struct wl_selection *selection, const struct wl_lint_options *options);
void wl_selection_free(struct wl_selection *selection);

/* On any thread. A target without a processor is one that is not supported. */
bool wl_selects_target(struct wl_selection *selection, const struct wl_target *own);
bool wl_selects(struct wl_selection *selection, const char *symbol);
/* One thread at a time. Keeps the object's names in case a suggestion is needed. */
void wl_selection_remember(struct wl_selection *selection, const struct wl_object *object);
/* Says that the glob at `index` matches nothing, and what may have been meant. */
void wl_put_unmatched(struct wl_text *text, const struct wl_selection *selection, size_t index);
/* The same for the target at `index`. */
void wl_put_absent_target(struct wl_text *text, const struct wl_selection *selection, size_t index);

#endif
