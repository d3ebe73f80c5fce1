/* Gathers a stream in memory, within the limits, and scans it. */
#ifndef WL_LOAD_UNPACK_H
#define WL_LOAD_UNPACK_H

#include "analyzer/load/codec.h"
#include "analyzer/load/scan.h"

/*
 * Gathers the stream and scans it. One that starts like no known format is not read further.
 * False if the stream is damaged or too large, which has then been reported.
 */
bool wl_scan_stream(const struct wl_place *place, struct wl_stream *stream);

/* Unpacks and scans. Returns how much input that took, or 0 once a problem has been reported. */
size_t wl_scan_compressed(const struct wl_place *place, const struct wl_compressed *packed);

#endif
