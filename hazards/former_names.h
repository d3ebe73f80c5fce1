/*
 * Release 0.1 gave some cases of a rule a name of their own. Users have those names in waivers,
 * baselines and scripts, and each still stands for just the findings that it stood for.
 */
#ifndef WL_HAZARDS_FORMER_NAMES_H
#define WL_HAZARDS_FORMER_NAMES_H

#include <stdbool.h>
#include <stddef.h>

#include "include/wavelint.h"

enum {
	WL_MOST_FORMER_NAMES = 3
};

/* The n-th rule that now reports the findings of a former name. Null after the last one. */
const char *wl_successor_of(const char *former_name, size_t n);

static inline bool wl_is_former_name(const char *name)
{
	return wl_successor_of(name, 0);
}

/* Whether all the findings of a former name are notes. */
bool wl_former_name_is_of_notes(const char *former_name);

/*
 * The names that release 0.1 could have given the finding, and how many: at least one. Most often
 * that is only the name of its rule. They are static strings, or `finding->rule`.
 */
size_t wl_former_names(const struct wl_finding *finding, const char *names[WL_MOST_FORMER_NAMES]);

/* Whether `name` is among those. */
bool wl_was_named(const struct wl_finding *finding, const char *name);

#endif
