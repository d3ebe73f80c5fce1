/*
 * What `wavelint run` and the tool that it has ROCm's runtime load say to each other. The program
 * carries the tool, so the two are always of one build.
 *
 * The tool connects to the socket beside its own file, and sends a message and then the code
 * object. The answer is a size and a copy of that size to load instead; 0 keeps the original.
 */
#ifndef WL_LIB_HOOK_H
#define WL_LIB_HOOK_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
	WL_HOOK_MAX_CALLERS = 48,
};

/* In place of the size: the answer follows, but may take minutes. */
#define WL_HOOK_MENDING UINT64_MAX

enum wl_hook_event {
	WL_HOOK_STARTED,
	WL_HOOK_UNKNOWN_RUNTIME, /* its table of functions has a layout that the tool does not know
				  */
	WL_HOOK_CODE_OBJECT,
};

struct wl_hook_message {
	enum wl_hook_event event;
	uint64_t size;
	/* The rest tells where the object came from. Addresses are those of the sender. */
	const void *address;
	void *callers[WL_HOOK_MAX_CALLERS]; /* innermost first, then nulls */
	char triton_cache[PATH_MAX];	    /* PyTorch sets its own while it runs */
};

/* Through the open directory, because an address has room for only 108 bytes of path. */
static inline struct sockaddr_un wl_hook_address(int directory)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/socket", directory);
	return address;
}

/* Neither a closed socket nor a bad pointer raises a signal. */
static inline bool wl_hook_send(int connection, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			send(connection, (const char *)data + done, size - done, MSG_NOSIGNAL);
		if (count < 0 && errno != EINTR)
			return false;
		done += count < 0 ? 0 : (size_t)count;
	}
	return true;
}

static inline bool wl_hook_receive(int connection, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = recv(connection, (char *)data + done, size - done, 0);
		if (count == 0 || (count < 0 && errno != EINTR))
			return false;
		done += count < 0 ? 0 : (size_t)count;
	}
	return true;
}

#endif
