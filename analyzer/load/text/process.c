#include "analyzer/load/text/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/load/limits.h"

enum {
	OWN_FILE = 3, /* the one descriptor that `one_file_only` leaves a tool */
	NOT_STARTED = 127,
};

int wl_memory_file(struct wl_error *error)
{
	int low = memfd_create("wavelint", MFD_CLOEXEC);
	int file = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, OWN_FILE + 1);
	if (file < 0)
		wl_fail_errno(error, "create a file in memory");
	if (low >= 0)
		close(low);
	return file;
}

int wl_memory_file_of(struct wl_bytes contents, struct wl_error *error)
{
	int file = wl_memory_file(error);
	while (file >= 0 && contents.size) {
		ssize_t written = write(file, contents.data, contents.size);
		if (written < 0) {
			wl_fail_errno(error, "write a file in memory");
			close(file);
			return -1;
		}
		contents = wl_after(contents, (size_t)written);
	}
	return file;
}

static bool lower_limit(int resource, rlim_t value)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 &&
	       (limit.rlim_cur <= value ||
		setrlimit(resource, &(struct rlimit){ value, value }) == 0);
}

struct start {
	const struct wl_tool_command *command;
	const int *files; /* its standard input, output and error */
	pid_t parent;
	sigset_t signal_mask;
	volatile int failure; /* an errno */
};

/* The child shares our memory until it has started the tool, so it only makes system calls. */
static bool prepare_child(const struct start *start)
{
	const struct wl_tool_command *command = start->command;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != start->parent)
		return false;
	for (int i = 0; i < 3; i++)
		if (dup2(start->files[i], i) < 0)
			return false;
	for (size_t i = 0; i < command->passed_count; i++)
		fcntl(command->passed_files[i], F_SETFD, 0);
	close(OWN_FILE);

	/* Our handlers must not run here. */
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
		    action.sa_handler != SIG_DFL)
			sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	}
	pthread_sigmask(SIG_SETMASK, &start->signal_mask, NULL);

	/* Text can ask for any amount of work, in ways that only the assembler can see. */
	lower_limit(RLIMIT_CPU, WL_MAX_ASSEMBLER_SECONDS);
	lower_limit(RLIMIT_FSIZE, WL_GIB);
	lower_limit(RLIMIT_CORE, 0);
	return !command->one_file_only || lower_limit(RLIMIT_NOFILE, OWN_FILE + 1);
}

__attribute__((noreturn, noinline)) static void become_tool(struct start *start)
{
	const char *const *argv = start->command->argv;
	if (prepare_child(start))
		execvp(argv[0], (char *const *)argv);
	start->failure = errno;
	_exit(NOT_STARTED);
}

/* posix_spawn() can neither tie the child's life to ours nor set its limits in time. */
static pid_t start_tool(struct start *start)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &start->signal_mask);
	/* NOLINTBEGIN(*vfork,*Vfork): fork() would copy the page tables of all that is mapped */
	pid_t child = vfork();
	if (child == 0)
		become_tool(start);
	/* NOLINTEND(*vfork,*Vfork) */
	if (child < 0)
		start->failure = errno;
	pthread_sigmask(SIG_SETMASK, &start->signal_mask, NULL);
	return child;
}

/* Only once it runs: until then it has our own address space, which may be larger. */
static void limit_memory(pid_t child)
{
	struct rlimit limit;
	if (prlimit(child, RLIMIT_AS, NULL, &limit) == 0 &&
	    limit.rlim_cur > WL_MAX_ASSEMBLER_MEMORY) {
		limit.rlim_cur = WL_MAX_ASSEMBLER_MEMORY;
		prlimit(child, RLIMIT_AS, &limit, NULL);
	}
}

static bool run_to_end(const struct wl_tool_command *command, const int files[3],
		       struct wl_run *run, struct wl_error *error)
{
	const char *tool = command->argv[0];
	struct start start = { .command = command, .files = files, .parent = getpid() };
	pid_t child = start_tool(&start);
	if (child > 0)
		limit_memory(child);

	/* A host program that ignores SIGCHLD leaves no status; then the output must speak. */
	int status = 0;
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	if (start.failure) {
		char reason[128];
		return wl_fail(error, "cannot run the assembler %s: %s", tool,
			       strerror_r(start.failure, reason, sizeof(reason)));
	}
	run->succeeded = status == 0;
	return WIFEXITED(status) ||
	       wl_fail(error, "the assembler %s crashed or ran out of time or memory (signal %d)",
		       tool, WTERMSIG(status));
}

bool wl_run_tool(const struct wl_tool_command *command, struct wl_run *run, struct wl_error *error)
{
	int files[3] = { command->input, wl_memory_file(error), wl_memory_file(error) };
	struct stat status;
	*run = (struct wl_run){ 0 };
	lseek(command->input, 0, SEEK_SET);

	if (files[1] >= 0 && files[2] >= 0 && run_to_end(command, files, run, error)) {
		run->output = wl_store_read(files[1], &status, error);
		run->messages = wl_store_read(files[2], &status, error);
	}
	for (int i = 1; i < 3; i++)
		if (files[i] >= 0)
			close(files[i]);
	if (run->output && run->messages)
		return true;
	wl_run_release(run);
	return false;
}

void wl_run_release(struct wl_run *run)
{
	wl_store_release(run->output);
	wl_store_release(run->messages);
	*run = (struct wl_run){ 0 };
}
