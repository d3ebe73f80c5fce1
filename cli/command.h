/*
 * What a command is. To add one, define a `const struct wl_command wl_NAME_command` in a file of
 * its own, declare it below, and add it to the table in main.c. --help is made from it.
 */
#ifndef WL_CLI_COMMAND_H
#define WL_CLI_COMMAND_H

#include "cli/options.h"

struct wl_command {
	const char *name;
	const char *operands; /* for the usage line, such as "PATH..."; null if there are none */
	size_t min_operands;
	size_t max_operands; /* SIZE_MAX for any number */
	const char *summary; /* lower case, at most 66 columns, no full stop */
	const char *details; /* sentences for its --help, or null */

	unsigned shared_options;	 /* wl_shared_option bits */
	const char *const *formats;	 /* for --format, the default first, then null; or null */
	const struct wl_option *options; /* its own, then one with a null name; or null */

	enum wl_exit (*run)(const struct wl_arguments *arguments);
};

extern const struct wl_command wl_check_command;
extern const struct wl_command wl_devices_command;
extern const struct wl_command wl_diff_command;
extern const struct wl_command wl_disasm_command;
extern const struct wl_command wl_explain_command;
extern const struct wl_command wl_fix_command;
extern const struct wl_command wl_list_command;
extern const struct wl_command wl_rules_command;
extern const struct wl_command wl_sched_command;
extern const struct wl_command wl_time_command;

#endif
