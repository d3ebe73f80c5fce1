/* The writer's side: a flag is set before the data that it announces can be seen. */
#ifndef WL_HAZARDS_ORDERING_RELEASE_H
#define WL_HAZARDS_ORDERING_RELEASE_H

#include "hazards/ordering/protocol.h"

void wl_check_releases(struct wl_protocol *protocol);

#endif
