#include "hook/exchange.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a silent `wavelint run`, such as one that was stopped, may hold up a load. */
enum {
	ANSWER_SECONDS = 20,
	MENDING_SECONDS = 600,
};

/* A list that only grows, with no lock that a fork could leave taken. */
static const struct wl_mended *_Atomic copies;

static bool limit_waits(int connection, time_t seconds)
{
	struct timeval limit = { .tv_sec = seconds };
	return setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) == 0 &&
	       setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) == 0;
}

static int open_own_directory(void)
{
	Dl_info self;
	char *path = dladdr((const void *)&copies, &self) ? strdup(self.dli_fname) : NULL;
	int directory = path ? open(dirname(path), O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	free(path);
	return directory;
}

static int connect_to_run(void)
{
	int directory = open_own_directory();
	if (directory < 0)
		return -1;
	struct sockaddr_un address = wl_hook_address(directory);
	int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (connection >= 0 && (!limit_waits(connection, ANSWER_SECONDS) ||
				TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address,
							   sizeof(address))))) {
		close(connection);
		connection = -1;
	}
	close(directory);
	return connection;
}

/* So that a program which loads one object over and over does not grow. */
static const struct wl_mended *keep_once(struct wl_mended *copy)
{
	for (const struct wl_mended *old = copies; old; old = old->next) {
		if (old->size == copy->size && memcmp(old->data, copy->data, copy->size) == 0) {
			free(copy);
			return old;
		}
	}
	copy->next = copies;
	while (!atomic_compare_exchange_weak(&copies, &copy->next, copy))
		continue;
	return copy;
}

static const struct wl_mended *receive_answer(int connection)
{
	uint64_t size = 0;
	bool answered = wl_hook_receive(connection, &size, sizeof(size));
	if (answered && size == WL_HOOK_MENDING)
		answered = limit_waits(connection, MENDING_SECONDS) &&
			   wl_hook_receive(connection, &size, sizeof(size));
	struct wl_mended *copy =
		answered && size && size < SIZE_MAX / 2 ? malloc(sizeof(*copy) + size) : NULL;
	if (!copy || !wl_hook_receive(connection, copy->data, size)) {
		free(copy);
		return NULL;
	}
	copy->size = size;
	return keep_once(copy);
}

static const struct wl_mended *exchange(enum wl_hook_event event, const void *code, size_t size)
{
	int saved_errno = errno;
	const struct wl_mended *answer = NULL;
	/* Not on the stack, which is the program's and may be small. */
	struct wl_hook_message *message = calloc(1, sizeof(*message));
	int connection = message ? connect_to_run() : -1;
	if (connection >= 0) {
		message->event = event;
		message->size = size;
		message->address = code;
		backtrace(message->callers, WL_HOOK_MAX_CALLERS);
		const char *cache = getenv("TRITON_CACHE_DIR");
		snprintf(message->triton_cache, sizeof(message->triton_cache), "%s",
			 cache ? cache : "");
		if (wl_hook_send(connection, message, sizeof(*message)) &&
		    wl_hook_send(connection, code, size))
			answer = receive_answer(connection);
		close(connection);
	}
	free(message);
	errno = saved_errno;
	return answer;
}

void wl_announce(enum wl_hook_event event)
{
	exchange(event, NULL, 0);
}

const struct wl_mended *wl_submit(const void *code, size_t size)
{
	return exchange(WL_HOOK_CODE_OBJECT, code, size);
}
