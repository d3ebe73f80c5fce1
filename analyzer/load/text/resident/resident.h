/*
 * A tool that stays loaded between runs. Nine tenths of the time that LLVM takes for a small file
 * go into loading its libraries.
 */
#ifndef WL_LOAD_TEXT_RESIDENT_RESIDENT_H
#define WL_LOAD_TEXT_RESIDENT_RESIDENT_H

#include "analyzer/load/text/process.h"

struct wl_resident {
	struct wl_resident *next; /* for its owner */
	pid_t process;
	int socket;
};

/* Null on failure. It ends with the calling thread at the latest. */
struct wl_resident *wl_resident_start(const char *tool);
/* Takes null too. */
void wl_resident_end(struct wl_resident *resident);

/*
 * A wl_tool_runner, for a command that `writes_named_file` and is passed no others. It also fails
 * if the tool cannot be made resident, as a script or a static program cannot, or has ended.
 */
bool wl_resident_run(void *resident, const struct wl_tool_command *command,
		     const int files[WL_TOOL_FILES], int *status, struct wl_error *error);

#endif
