/* The reader's side: a flag, or the data behind it, is read through a cache that may be stale. */
#ifndef WL_HAZARDS_ORDERING_ACQUIRE_H
#define WL_HAZARDS_ORDERING_ACQUIRE_H

#include "hazards/ordering/protocol.h"

void wl_check_acquire(struct wl_protocol *protocol, const struct wl_flag_read *read);

#endif
