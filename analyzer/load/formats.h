/* The table of formats. */
#ifndef WL_LOAD_FORMATS_H
#define WL_LOAD_FORMATS_H

#include "analyzer/load/format.h"

/* Ends in null. The first match wins. */
extern const struct wl_format *const wl_formats[];

#endif
