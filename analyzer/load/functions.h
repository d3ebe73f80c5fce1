/* Decides where each function starts and ends, from symbols and descriptors. */
#ifndef WL_LOAD_FUNCTIONS_H
#define WL_LOAD_FUNCTIONS_H

#include "analyzer/load/state.h"

bool wl_read_functions(struct wl_object_state *state, struct wl_error *error);

#endif
