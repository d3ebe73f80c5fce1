#include "analyzer/load/text/resident/resident.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/text/resident/preload_image.h"
#include "analyzer/load/text/resident/protocol.h"

/* Ours, with the library in front of any others to preload. free() it, and its first entry. */
static char **environment_with_preload(void)
{
	static const char key[] = "LD_PRELOAD=";
	size_t count = 0;
	while (environ && environ[count])
		count++;
	const char *others = getenv("LD_PRELOAD");
	char **entries = calloc(count + 2, sizeof(*entries));
	if (!entries ||
	    asprintf(entries, "%s%s:%s", key, WL_NAMED_FILE, others ? others : "") < 0) {
		free(entries);
		return NULL;
	}
	for (size_t i = 0, kept = 1; i < count; i++)
		if (!wl_has_prefix(environ[i], key))
			entries[kept++] = environ[i];
	return entries;
}

/* Takes `socket`. Returns the process, or -1. */
static pid_t start_with_preload(const char *tool, int socket)
{
	struct wl_error ignored;
	struct wl_bytes library = { preload_so, sizeof(preload_so) };
	int files[WL_TOOL_FILES] = { socket, wl_memory_file(&ignored), wl_memory_file(&ignored),
				     wl_memory_file_of(library, &ignored) };
	char **environment = environment_with_preload();
	struct wl_tool_command command = { .argv = (const char *[]){ tool, "--version", NULL },
					   .environment = environment };
	bool ready = environment;
	for (int i = 0; i < WL_TOOL_FILES; i++)
		ready &= files[i] >= 0;
	pid_t process = ready ? wl_start_tool(&command, files, &ignored) : -1;

	wl_close_files(files, WL_TOOL_FILES);
	if (environment)
		free(environment[0]);
	free(environment);
	return process;
}

struct wl_resident *wl_resident_start(const char *tool)
{
	int ends[2];
	struct wl_resident *resident = calloc(1, sizeof(*resident));
	if (!resident || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
		free(resident);
		return NULL;
	}
	resident->socket = wl_raise_descriptor(ends[0]);
	resident->process = start_with_preload(tool, wl_raise_descriptor(ends[1]));
	if (resident->socket >= 0 && resident->process > 0)
		return resident;
	wl_resident_end(resident);
	return NULL;
}

void wl_resident_end(struct wl_resident *resident)
{
	if (!resident)
		return;
	/* Closing is not enough if the host program has forked meanwhile. */
	if (resident->socket >= 0)
		shutdown(resident->socket, SHUT_RDWR);
	wl_close_files(&resident->socket, 1);
	if (resident->process > 0)
		wl_wait_for_tool(resident->process);
	free(resident);
}

static bool send_request(int socket, const struct wl_tool_command *command,
			 const int files[WL_TOOL_FILES])
{
	struct wl_resident_request request;
	size_t size = 0;
	request.one_file_only = command->one_file_only;
	for (size_t i = 0; command->argv[i]; i++) {
		size_t length = strlen(command->argv[i]) + 1;
		if (i == WL_MAX_RESIDENT_ARGUMENTS || length > sizeof(request.arguments) - size)
			return false;
		memcpy(request.arguments + size, command->argv[i], length);
		size += length;
	}

	union wl_resident_files control = { .header = {
						    .cmsg_len =
							    CMSG_LEN(WL_TOOL_FILES * sizeof(int)),
						    .cmsg_level = SOL_SOCKET,
						    .cmsg_type = SCM_RIGHTS,
					    } };
	memcpy(CMSG_DATA(&control.header), files, WL_TOOL_FILES * sizeof(int));
	size += offsetof(struct wl_resident_request, arguments);
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &request, size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
}

bool wl_resident_run(void *resident, const struct wl_tool_command *command,
		     const int files[WL_TOOL_FILES], int *status, struct wl_error *error)
{
	int socket = ((const struct wl_resident *)resident)->socket;
	return (send_request(socket, command, files) &&
		TEMP_FAILURE_RETRY(recv(socket, status, sizeof(*status), 0)) == sizeof(*status)) ||
	       wl_fail(error, "the assembler %s does not answer", command->argv[0]);
}
