/*
 * The commands. To add one, define a `const struct wl_command wl_NAME_command` in a file of
 * its own, declare it below, and add it to the table in main.c.
 */
#ifndef WL_CLI_COMMAND_H
#define WL_CLI_COMMAND_H

#include "cli/options.h"

extern const struct wl_command wl_check_command;
extern const struct wl_command wl_devices_command;
extern const struct wl_command wl_diff_command;
extern const struct wl_command wl_disasm_command;
extern const struct wl_command wl_explain_command;
extern const struct wl_command wl_fix_command;
extern const struct wl_command wl_list_command;
extern const struct wl_command wl_rules_command;
extern const struct wl_command wl_run_command;
extern const struct wl_command wl_rank_command;
extern const struct wl_command wl_sched_command;
extern const struct wl_command wl_time_command;

#endif
