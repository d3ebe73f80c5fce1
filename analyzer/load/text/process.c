#include "analyzer/load/text/process.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "analyzer/load/limits.h"

enum {
	NOT_STARTED = 127
};

void wl_close_files(const int *files, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (files[i] >= 0)
			close(files[i]);
}

int wl_raise_descriptor(int low)
{
	if (low < 0 || low > WL_OWN_DESCRIPTOR)
		return low;
	int file = fcntl(low, F_DUPFD_CLOEXEC, WL_OWN_DESCRIPTOR + 1);
	close(low);
	return file;
}

int wl_memory_file(struct wl_error *error)
{
	int file = wl_raise_descriptor(memfd_create("wavelint", MFD_CLOEXEC));
	if (file < 0)
		wl_fail_errno(error, "create a file in memory");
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

struct start {
	const struct wl_tool_command *command;
	const int *files;
	pid_t parent;
	sigset_t signal_mask;
	volatile int failure; /* an errno */
};

/* The child shares our memory until it has started the tool, so it only makes system calls. */
static bool prepare_child(const struct start *start)
{
	const struct wl_tool_command *command = start->command;
	if (!wl_settle_child(start->parent, start->files, command->one_file_only))
		return false;
	for (size_t i = 0; i < command->passed_count; i++)
		fcntl(command->passed_files[i], F_SETFD, 0);

	/* Our handlers must not run here. */
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
		    action.sa_handler != SIG_DFL)
			sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	}
	pthread_sigmask(SIG_SETMASK, &start->signal_mask, NULL);

	/* Text can ask for any amount of work, in ways that only the assembler can see. */
	wl_lower_limit(RLIMIT_CPU, WL_MAX_ASSEMBLER_SECONDS);
	wl_lower_limit(RLIMIT_FSIZE, WL_GIB);
	wl_lower_limit(RLIMIT_CORE, 0);
	return true;
}

__attribute__((noreturn, noinline)) static void become_tool(struct start *start)
{
	const char *const *argv = start->command->argv;
	char *const *environment = start->command->environment;
	if (prepare_child(start))
		execvpe(argv[0], (char *const *)argv, environment ? environment : environ);
	start->failure = errno;
	_exit(NOT_STARTED);
}

/* posix_spawn() can neither tie the child's life to ours nor set its limits in time. */
static pid_t spawn(struct start *start)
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

int wl_wait_for_tool(pid_t process)
{
	/* A host program that ignores SIGCHLD leaves no status; then the output must speak. */
	int status = 0;
	while (waitpid(process, &status, 0) < 0 && errno == EINTR)
		;
	return status;
}

pid_t wl_start_tool(const struct wl_tool_command *command, const int files[WL_TOOL_FILES],
		    struct wl_error *error)
{
	struct start start = { .command = command, .files = files, .parent = getpid() };
	pid_t child = spawn(&start);
	if (!start.failure) {
		limit_memory(child);
		return child;
	}
	if (child > 0)
		wl_wait_for_tool(child);
	char reason[128];
	wl_fail(error, "cannot run the assembler %s: %s", command->argv[0],
		strerror_r(start.failure, reason, sizeof(reason)));
	return -1;
}

static bool run_anew(void *context, const struct wl_tool_command *command,
		     const int files[WL_TOOL_FILES], int *status, struct wl_error *error)
{
	(void)context;
	pid_t child = wl_start_tool(command, files, error);
	if (child > 0)
		*status = wl_wait_for_tool(child);
	return child > 0;
}

static bool read_results(const struct wl_tool_command *command, const int files[WL_TOOL_FILES],
			 int status, struct wl_run *run, struct wl_error *error)
{
	if (!WIFEXITED(status))
		return wl_fail(error,
			       "the assembler %s crashed or ran out of time or memory (signal %d)",
			       command->argv[0], WTERMSIG(status));
	struct stat ignored;
	int output = files[command->writes_named_file ? WL_TOOL_NAMED_FILE : WL_TOOL_OUTPUT];
	run->succeeded = status == 0;
	run->output = wl_store_read(output, &ignored, error);
	run->messages = wl_store_read(files[WL_TOOL_MESSAGES], &ignored, error);
	return run->output && run->messages;
}

bool wl_run_tool_by(wl_tool_runner *runner, void *context, const struct wl_tool_command *command,
		    struct wl_run *run, struct wl_error *error)
{
	int files[WL_TOOL_FILES] = { command->input, -1, -1, -1 };
	int count = command->writes_named_file ? WL_TOOL_FILES : WL_TOOL_NAMED_FILE;
	bool ready = true;
	for (int i = WL_TOOL_OUTPUT; ready && i < count; i++)
		ready = (files[i] = wl_memory_file(error)) >= 0;
	*run = (struct wl_run){ 0 };
	lseek(command->input, 0, SEEK_SET);

	int status = 0;
	bool ran = ready && runner(context, command, files, &status, error) &&
		   read_results(command, files, status, run, error);
	wl_close_files(files + WL_TOOL_OUTPUT, WL_TOOL_FILES - WL_TOOL_OUTPUT);
	if (!ran)
		wl_run_release(run);
	return ran;
}

bool wl_run_tool(const struct wl_tool_command *command, struct wl_run *run, struct wl_error *error)
{
	return wl_run_tool_by(run_anew, NULL, command, run, error);
}

void wl_run_release(struct wl_run *run)
{
	wl_store_release(run->output);
	wl_store_release(run->messages);
	*run = (struct wl_run){ 0 };
}
