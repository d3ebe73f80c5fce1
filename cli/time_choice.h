/* Picks the kernel that `time` runs, its code object, and the GPU. */
#ifndef WL_CLI_TIME_CHOICE_H
#define WL_CLI_TIME_CHOICE_H

#include "cli/options.h"
#include "drm/device.h"

struct wl_chosen_kernel {
	struct wl_device device;
	struct wl_found *found;
	struct wl_object *object;
	const struct wl_function *function; /* has an HSA descriptor */
	size_t namesakes; /* later code objects that have such a kernel, and fit as well */
};

/* False after complaining. */
bool wl_choose_kernel(const struct wl_arguments *arguments, struct wl_chosen_kernel *choice);
void wl_choice_free(struct wl_chosen_kernel *choice);

#endif
