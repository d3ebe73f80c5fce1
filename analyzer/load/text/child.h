/* What a new process does before it becomes a tool. These only make system calls. */
#ifndef WL_LOAD_TEXT_CHILD_H
#define WL_LOAD_TEXT_CHILD_H

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* The files that a tool is given. Only the last may be missing, as -1. */
enum {
	WL_TOOL_INPUT,
	WL_TOOL_OUTPUT,
	WL_TOOL_MESSAGES,
	WL_TOOL_NAMED_FILE,
	WL_TOOL_FILES,
};

enum {
	WL_OWN_DESCRIPTOR = 3, /* the one that `one_file_only` leaves a tool */
	WL_NAMED_DESCRIPTOR = 4,
};
#define WL_NAMED_FILE "/proc/self/fd/4"

static inline bool wl_lower_limit(int resource, rlim_t value)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 &&
	       (limit.rlim_cur <= value ||
		setrlimit(resource, &(struct rlimit){ value, value }) == 0);
}

/* Ties the process's life to its parent's, and gives it its files. None of those may be below 3. */
static inline bool wl_settle_child(pid_t parent, const int files[WL_TOOL_FILES], bool one_file_only)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
		return false;
	for (int i = 0; i < WL_TOOL_NAMED_FILE; i++)
		if (dup2(files[i], i) < 0)
			return false;
	int named = files[WL_TOOL_NAMED_FILE];
	if (named >= 0 &&
	    (dup2(named, WL_NAMED_DESCRIPTOR) < 0 || fcntl(WL_NAMED_DESCRIPTOR, F_SETFD, 0) != 0))
		return false;
	close(WL_OWN_DESCRIPTOR);
	return !one_file_only || wl_lower_limit(RLIMIT_NOFILE, WL_OWN_DESCRIPTOR + 1);
}

#endif
