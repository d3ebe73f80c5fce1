/* The program's side of a call to the library: the sink, the terminal and the exit status. */
#ifndef WL_CLI_CLIENT_H
#define WL_CLI_CLIENT_H

#include "cli/overwrite.h"

struct wl_client {
	struct wl_output output;
	struct wl_output *baseline; /* for WL_LINT_BASELINE, or null */
	bool shows_progress;
};

/* Passes on --config, or the file in the current directory, unless --no-waivers is given. */
void wl_pass_configuration(const struct wl_arguments *arguments);
/* Opens the output by -o, for `content`, and passes on its colour. Exits if that fails. */
void wl_client_open(struct wl_client *client, const struct wl_arguments *arguments,
		    unsigned content);
/* Its context is a wl_client. */
wl_lint_sink wl_client_sink;
/* Frees the report. Exits if the call could not be carried out. */
enum wl_exit wl_exit_status_of(const struct wl_client *client, struct wl_lint_report *report);
/* The same, and finishes the output. */
enum wl_exit wl_client_close(struct wl_client *client, struct wl_lint_report *report);

#endif
