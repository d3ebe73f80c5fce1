/* What must survive a call: the return address, and the registers that the caller goes on to read.
 */
#ifndef WL_HAZARDS_SETUP_CALLS_H
#define WL_HAZARDS_SETUP_CALLS_H

#include "hazards/setup/callees.h"
#include "hazards/setup/context.h"

void wl_check_return_address(struct wl_setup *setup);
/* Reports M0 at once. Other registers are added as origins. */
void wl_check_clobbers(struct wl_setup *setup, const struct wl_needs *const *callees);

#endif
