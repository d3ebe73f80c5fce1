/* --kernel: which functions to work on, and which globs turned out to match nothing. */
#ifndef WL_LIB_SWEEP_SELECTION_H
#define WL_LIB_SWEEP_SELECTION_H

#include <stdatomic.h>

#include "analyzer/base/text.h"
#include "analyzer/load/input.h"

struct wl_selection {
	struct wl_strings globs;
	atomic_bool *matched; /* for each glob */
	struct wl_text seen;  /* symbols to suggest, each with its NUL */
};

/* False if there is no memory. */
bool wl_selection_init(struct wl_selection *selection, struct wl_strings globs);
void wl_selection_free(struct wl_selection *selection);

/* On any thread. */
bool wl_selects(struct wl_selection *selection, const char *symbol);
/* One thread at a time. Keeps the object's names in case a suggestion is needed. */
void wl_selection_remember(struct wl_selection *selection, const struct wl_object *object);
/* Says that the glob at `index` matches nothing, and what may have been meant. */
void wl_put_unmatched(struct wl_text *text, const struct wl_selection *selection, size_t index);

#endif
