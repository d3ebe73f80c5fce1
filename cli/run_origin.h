/* Says where a code object came from, while the process that sent it waits. */
#ifndef WL_CLI_RUN_ORIGIN_H
#define WL_CLI_RUN_ORIGIN_H

#include "cli/run_spool.h"

/*
 * Fills in load->origin: the path of a file that is the object, PATH#offset=N for a part of one,
 * or words in angle brackets for what lay in memory.
 */
void wl_find_origin(struct wl_load *load, pid_t process, const struct wl_hook_message *message,
		    struct wl_bytes code);

#endif
