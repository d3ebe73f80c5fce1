/* The program's side of lib/hook.h: keeps what the tool sends, and with --fix mends it. */
#ifndef WL_CLI_RUN_SERVICE_H
#define WL_CLI_RUN_SERVICE_H

#include "cli/run_spool.h"
#include "include/wavelint.h"

struct wl_service {
	struct wl_spool spool;
	const struct wl_lint_options *fix; /* null to have the originals loaded */
};

/* Its context is a wl_service. It leaves a lock held, which only the process's end frees. */
bool wl_serve_tool(void *context, int connection);

#endif
