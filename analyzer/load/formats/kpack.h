/* What host libraries need of kpack archives. */
#ifndef WL_LOAD_FORMATS_KPACK_H
#define WL_LOAD_FORMATS_KPACK_H

#include "analyzer/load/scan.h"

/* The code of a host library that a .rocm_kpack_ref section points to. */
void wl_scan_kpack_reference(const struct wl_place *place, struct wl_bytes reference);

#endif
