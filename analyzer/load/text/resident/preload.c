/*
 * The library that makes a tool resident. It takes the place of the tool's main(), so it runs once
 * the tool's libraries are loaded and set up. For each request it forks, and the copy runs the real
 * main(). So every run starts from the state in which a newly started tool would.
 */
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "analyzer/load/text/resident/protocol.h"

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *entry, int argc, char **argv, void *init, void *fini,
			   void *loader_fini, void *stack_end);

static main_function *tool_main;

/* The size of the arguments, or 0 once there are no more requests. */
static size_t receive(struct wl_resident_request *request, int files[WL_TOOL_FILES])
{
	const ssize_t header_size = offsetof(struct wl_resident_request, arguments);
	union wl_resident_files control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ request, sizeof(*request) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = recvmsg(STDIN_FILENO, &message, MSG_CMSG_CLOEXEC);
	if (size <= header_size || message.msg_flags & MSG_CTRUNC || !CMSG_FIRSTHDR(&message))
		return 0;
	memcpy(files, CMSG_DATA(&control.header), WL_TOOL_FILES * sizeof(int));
	return (size_t)(size - header_size);
}

/* LLVM's destructors would take a third of the time, and the tool has closed its named file. */
__attribute__((noreturn)) static void run(char *arguments, size_t size)
{
	char *argv[WL_MAX_RESIDENT_ARGUMENTS + 1] = { 0 };
	int argc = 0;
	for (size_t at = 0; at < size; at += strlen(arguments + at) + 1)
		argv[argc++] = arguments + at;
	int status = tool_main(argc, argv, environ);
	fflush(NULL);
	_exit(status);
}

static int serve(int argc, char **argv, char **environment)
{
	(void)argv, (void)environment;
	/* More arguments mean that this is the interpreter of a script, which is started anew. */
	const char *preloads = getenv("LD_PRELOAD");
	const char *of_the_user = preloads ? strchr(preloads, ':') : NULL;
	if (argc != 2 || !of_the_user || setenv("LD_PRELOAD", of_the_user + 1, 1) != 0)
		_exit(EXIT_FAILURE);
	signal(SIGCHLD, SIG_DFL);

	struct wl_resident_request request;
	int files[WL_TOOL_FILES];
	pid_t self = getpid();
	for (size_t size; (size = receive(&request, files));) {
		pid_t child = fork();
		if (child == 0 && wl_settle_child(self, files, request.one_file_only))
			run(request.arguments, size);
		int status = 0;
		if (child <= 0 || waitpid(child, &status, 0) < 0)
			_exit(EXIT_FAILURE);
		for (int i = 0; i < WL_TOOL_FILES; i++)
			close(files[i]);
		send(STDIN_FILENO, &status, sizeof(status), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the C library calls main() from here */
start_function __libc_start_main;

int __libc_start_main(main_function *entry, int argc, char **argv, void *init, void *fini,
		      void *loader_fini, void *stack_end)
{
	start_function *start = NULL;
	*(void **)&start = dlsym(RTLD_NEXT, "__libc_start_main");
	tool_main = entry;
	return start(serve, argc, argv, init, fini, loader_fini, stack_end);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
