/* Gives the blocks that the values pass over their copies too. */
#ifndef WL_VALUES_EXPANSION_H
#define WL_VALUES_EXPANSION_H

#include "analyzer/values/values.h"

/* The same values, but each edge leads to a copy of its own successor. Cells are left out. */
const struct wl_values *wl_expand_values(const struct wl_values *values);

#endif
