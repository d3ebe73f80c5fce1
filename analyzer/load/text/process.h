/* Runs a tool. No shell is involved, no file is created, and it ends when we do. */
#ifndef WL_LOAD_TEXT_PROCESS_H
#define WL_LOAD_TEXT_PROCESS_H

#include "analyzer/load/store.h"
#include "analyzer/load/text/child.h"

/* The tool's path for the descriptor of a memory file that it was given. */
#define WL_PASSED_FILE "/proc/self/fd/%d"

struct wl_tool_command {
	const char *const *argv;
	char *const *environment; /* null for ours */
	int input;
	const int *passed_files; /* further ones that it inherits */
	size_t passed_count;
	bool writes_named_file; /* its output is WL_NAMED_FILE; not with `passed_files` */
	/*
	 * It may have only one file open of its own. That is enough to load its libraries, and none
	 * is left to read anything with once it has opened its output.
	 */
	bool one_file_only;
};

struct wl_run {
	struct wl_store *output, *messages;
	bool succeeded;
};

/* A file without a name. -1, with the reason, if there can be none. */
int wl_memory_file(struct wl_error *error);
/* The same, with contents. */
int wl_memory_file_of(struct wl_bytes contents, struct wl_error *error);
/* Moves a descriptor above those that a tool's own are put in. Takes and may return -1. */
int wl_raise_descriptor(int low);
/* Passes over those that are -1. */
void wl_close_files(const int *files, size_t count);

/* The process, or -1. It does not look at `input`. */
pid_t wl_start_tool(const struct wl_tool_command *command, const int files[WL_TOOL_FILES],
		    struct wl_error *error);
/* Its status, as from waitpid(). */
int wl_wait_for_tool(pid_t process);

/* Runs a command to its end, and gives that status. */
typedef bool wl_tool_runner(void *context, const struct wl_tool_command *command,
			    const int files[WL_TOOL_FILES], int *status, struct wl_error *error);

/* False if it did not run to an exit of its own. */
bool wl_run_tool(const struct wl_tool_command *command, struct wl_run *run, struct wl_error *error);
bool wl_run_tool_by(wl_tool_runner *runner, void *context, const struct wl_tool_command *command,
		    struct wl_run *run, struct wl_error *error);
void wl_run_release(struct wl_run *run);

#endif
