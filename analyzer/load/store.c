#include "analyzer/load/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	/* Below this, copying is cheaper than mapping, faulting and unmapping. */
	SMALLEST_MAPPED_FILE = 120 << 10
};

bool wl_fail_errno(struct wl_error *error, const char *action)
{
	char buffer[128];
	return wl_fail(error, "cannot %s: %s", action, strerror_r(errno, buffer, sizeof(buffer)));
}

static void free_bytes(struct wl_bytes bytes, bool mapped)
{
	if (mapped)
		munmap((void *)bytes.data, bytes.size);
	else
		free((void *)bytes.data);
}

static struct wl_store *new_store(struct wl_bytes bytes, bool mapped, struct wl_error *error)
{
	struct wl_store *store = bytes.data ? malloc(sizeof(*store)) : NULL;
	if (!store) {
		free_bytes(bytes, mapped);
		wl_fail(error, "out of memory");
		return NULL;
	}
	*store = (struct wl_store){ .bytes = bytes, .users = 1, .mapped = mapped };
	return store;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is freed in the end */
struct wl_store *wl_store_adopt(uint8_t *data, size_t size, struct wl_error *error)
{
	return new_store((struct wl_bytes){ data, size }, false, error);
}

static struct wl_store *read_whole(int file, size_t size, struct wl_error *error)
{
	uint8_t *data = malloc(size ? size : 1);
	size_t filled = 0;
	while (data && filled < size) {
		ssize_t got = pread(file, data + filled, size - filled, (off_t)filled);
		if (got == 0)
			break;
		if (got > 0) {
			filled += (size_t)got;
		} else if (errno != EINTR) {
			wl_fail_errno(error, "read it");
			free(data);
			return NULL;
		}
	}
	return wl_store_adopt(data, filled, error);
}

static struct wl_store *map_whole(int file, size_t size, struct wl_error *error)
{
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
	if (data != MAP_FAILED)
		return new_store((struct wl_bytes){ data, size }, true, error);
	wl_fail_errno(error, "map it into memory");
	return NULL;
}

struct wl_store *wl_store_read(int file, struct stat *status, struct wl_error *error)
{
	if (fstat(file, status) != 0 || !S_ISREG(status->st_mode)) {
		wl_fail(error, "not a regular file");
		return NULL;
	}
	size_t size = (size_t)status->st_size;
	return (size < SMALLEST_MAPPED_FILE ? read_whole : map_whole)(file, size, error);
}

struct wl_store *wl_store_load(const char *path, struct stat *status, struct wl_error *error)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (file < 0) {
		wl_fail_errno(error, "open it");
		return NULL;
	}
	struct wl_store *store = wl_store_read(file, status, error);
	close(file);
	return store;
}

struct wl_store *wl_store_share(struct wl_store *store)
{
	if (store)
		atomic_fetch_add(&store->users, 1);
	return store;
}

void wl_store_release(struct wl_store *store)
{
	if (!store || atomic_fetch_sub(&store->users, 1) > 1)
		return;
	free_bytes(store->bytes, store->mapped);
	free(store);
}

int wl_directory_length(const char *file)
{
	const char *slash = strrchr(file, '/');
	return slash ? (int)(slash + 1 - file) : 0;
}

char *wl_path_beside(const char *file, const char *relative)
{
	int kept = relative[0] == '/' ? 0 : wl_directory_length(file);
	char *path = NULL;
	return asprintf(&path, "%.*s%s", kept, file, relative) < 0 ? NULL : path;
}
