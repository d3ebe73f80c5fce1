/* The commands that need libdrm. Without it, time_absent.c stands in for both. */
#ifndef WL_CLI_TIME_COMMANDS_H
#define WL_CLI_TIME_COMMANDS_H

#include "cli/options.h"

enum wl_exit wl_run_time(const struct wl_arguments *arguments);
enum wl_exit wl_run_devices(const struct wl_arguments *arguments);

#endif
