/* What a kernel takes the launch to give it, against what its descriptor enables. */
#ifndef WL_HAZARDS_SETUP_LAUNCH_H
#define WL_HAZARDS_SETUP_LAUNCH_H

#include "hazards/setup/context.h"

/* Ids that are not enabled, and words past the kernel arguments, are added as origins. */
void wl_check_launch(struct wl_setup *setup);

/* Whether the launch gives `reg` a value, or it is no register that code has to set. */
bool wl_is_set_at_launch(const struct wl_setup *setup, unsigned reg);

/*
 * Whether `reg` would hold a workgroup id, were these not in the trap registers. The descriptor's
 * bits still speak of SGPRs, and shipping kernels branch on one before they fill it from there.
 */
bool wl_is_former_id_register(const struct wl_kernel *kernel, unsigned reg);

/* How many bytes of arguments the kernel has; 0 if that is not stated. */
uint32_t wl_kernarg_bytes(const struct wl_setup *setup);

#endif
