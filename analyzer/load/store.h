/* Bytes that the code objects found in them share: a mapped file, or an unpacked buffer. */
#ifndef WL_LOAD_STORE_H
#define WL_LOAD_STORE_H

#include <stdatomic.h>
#include <sys/stat.h>

#include "analyzer/base/error.h"
#include "analyzer/load/slices.h"

struct wl_store {
	struct wl_bytes bytes;
	atomic_size_t users;
	bool mapped;
};

/* Takes `data`, which came from malloc(), even when it fails. */
struct wl_store *wl_store_adopt(uint8_t *data, size_t size, struct wl_error *error);
/* The contents of a regular file. Anything else is refused, without blocking on it. */
struct wl_store *wl_store_load(const char *path, struct stat *status, struct wl_error *error);
/* The same for a file that is open, from its start. */
struct wl_store *wl_store_read(int file, struct stat *status, struct wl_error *error);

/* Both take null, which stands for memory that the caller owns. Any thread may call them. */
struct wl_store *wl_store_share(struct wl_store *store);
void wl_store_release(struct wl_store *store);

/* Fails with the words for `errno`. */
bool wl_fail_errno(struct wl_error *error, const char *action);

/* How much of `file` names its directory, with the slash. */
int wl_directory_length(const char *file);
/* `relative` as seen from the directory of `file`; free() it. Null without memory. */
char *wl_path_beside(const char *file, const char *relative);

#endif
