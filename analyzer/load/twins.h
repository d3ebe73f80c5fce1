/* Keeps a sweep from checking a kernel twice for being there as both assembly and binary. */
#ifndef WL_LOAD_TWINS_H
#define WL_LOAD_TWINS_H

#include "analyzer/load/walk.h"

bool wl_has_assembly_name(const char *name);

/* If a code object beside the assembly at `path` has the same code, marks one as visited. */
void wl_drop_twins(struct wl_walk *walk, const char *path);

#endif
