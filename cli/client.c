#include "cli/client.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void wl_pass_configuration(const struct wl_arguments *arguments)
{
	const char *path = wl_option_value(arguments, "config");
	bool has_none = !path && access(WL_DEFAULT_CONFIGURATION, F_OK) != 0 && errno == ENOENT;
	if (has_none || wl_option_given(arguments, "no-waivers"))
		return;
	if (!wl_lint_set(arguments->lint, "config", path ? path : WL_DEFAULT_CONFIGURATION))
		wl_die("%s", wl_lint_options_error(arguments->lint));
}

void wl_client_open(struct wl_client *client, const struct wl_arguments *arguments,
		    unsigned content)
{
	*client = (struct wl_client){ 0 };
	if (!wl_open_output(arguments, &client->output, content))
		wl_give_up();
	/* Output in a pipe may come back to the terminal through a pager, which the line would
	 * spoil. */
	client->shows_progress =
		isatty(STDERR_FILENO) && !wl_terminal_is_dumb() && !client->output.is_pipe;
	if (client->output.text.colour)
		wl_pass_option(arguments, "color", NULL);
}

bool wl_client_sink(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	struct wl_client *client = context;
	switch (stream) {
	case WL_LINT_OUTPUT:
		return wl_output_write(&client->output, data, size);
	case WL_LINT_BASELINE:
		wl_output_write(client->baseline, data, size); /* closing it tells of a failure */
		break;
	case WL_LINT_MESSAGE:
	case WL_LINT_NOTE:
		wl_complain("%s", data);
		break;
	case WL_LINT_PASSED_OVER:
		wl_complain("note: %s", data);
		break;
	case WL_LINT_PATH:
		break;
	case WL_LINT_UNFIXED:
		fwrite(data, 1, size, stderr);
		break;
	case WL_LINT_PROGRESS:
		if (size && client->shows_progress)
			wl_show_progress(data);
		else
			wl_hide_progress();
		break;
	}
	return true;
}

enum wl_exit wl_exit_status_of(const struct wl_client *client, struct wl_lint_report *report)
{
	/* Closing the output gives a better reason. */
	if (wl_lint_get_error(report) && !client->output.error)
		wl_die("%s", wl_lint_get_error(report));
	enum wl_exit status = (enum wl_exit)wl_lint_get_status(report);
	wl_lint_report_free(report);
	return status;
}

enum wl_exit wl_client_close(struct wl_client *client, struct wl_lint_report *report)
{
	wl_hide_progress();
	enum wl_exit status = wl_exit_status_of(client, report);
	return wl_output_close(&client->output) ? status : WL_EXIT_TROUBLE;
}
