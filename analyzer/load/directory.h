/* Walks a directory tree in byte order of the names, and visits each file once. */
#ifndef WL_LOAD_DIRECTORY_H
#define WL_LOAD_DIRECTORY_H

#include "analyzer/load/walk.h"

void wl_walk_directory(struct wl_walk *walk, const char *path, const struct stat *status);

#endif
