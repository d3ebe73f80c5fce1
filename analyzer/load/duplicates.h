/* Keeps a sweep from checking a kernel twice for being there as both assembly and binary. */
#ifndef WL_LOAD_DUPLICATES_H
#define WL_LOAD_DUPLICATES_H

#include "analyzer/load/scan.h"

/* If a code object beside the assembly at `path` has the same code, marks one as visited. */
void wl_drop_duplicates(struct wl_scan *scan, const char *path);

#endif
