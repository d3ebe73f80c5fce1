/* Scans a directory tree in byte order of the names, and visits each file once. */
#ifndef WL_LOAD_DIRECTORY_H
#define WL_LOAD_DIRECTORY_H

#include "analyzer/load/scan.h"

void wl_scan_directory(struct wl_scan *scan, const char *path, const struct stat *status);

#endif
