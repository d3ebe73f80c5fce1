/* What `wavelint run` does once the command has ended. */
#ifndef WL_CLI_RUN_REPORT_H
#define WL_CLI_RUN_REPORT_H

#include "cli/options.h"
#include "cli/run_spool.h"

/*
 * Saves and checks what was loaded, and returns whether findings fail the run. `failures` counts
 * the loads that wavelint could not attend to. It may end the process as `check` does.
 */
bool wl_report_loads(const struct wl_arguments *arguments, const struct wl_spool *spool,
		     size_t failures);

#endif
