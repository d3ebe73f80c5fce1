/* Reasons not to run a kernel. */
#ifndef WL_CLI_TIME_SAFETY_H
#define WL_CLI_TIME_SAFETY_H

#include "cli/options.h"
#include "drm/call.h"

/*
 * Writes a line for each reason, and returns the exit status of a refusal; WL_EXIT_CLEAN if there
 * is none. `least_ns` is how long a dispatch is expected to take, or 0.
 */
enum wl_exit wl_find_risks(const struct wl_arguments *arguments, const struct wl_call_plan *plan,
			   double least_ns, struct wl_text *risks);

#endif
