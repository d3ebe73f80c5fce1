/* Every instruction of every function, in a linear sweep. */
#ifndef WL_LIB_DISASM_LISTING_H
#define WL_LIB_DISASM_LISTING_H

#include "lib/request.h"

void wl_write_listings(struct wl_request *request);

#endif
