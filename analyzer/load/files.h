/* The other files that an input may refer to. What lies in a container never sees the disk. */
#ifndef WL_LOAD_FILES_H
#define WL_LOAD_FILES_H

#include "analyzer/load/members.h"

/* With neither, it sees none. */
struct wl_files {
	bool on_disk;
	struct wl_members *archive; /* the innermost that it lies in */
};

struct wl_file {
	struct wl_store *store; /* null if it cannot be read; else release it */
	uint64_t identity[2];	/* the same by every path, while it is held */
	bool exists;
	bool is_special; /* a pipe, device or socket, which is never opened */
};

struct wl_file wl_look_up_file(struct wl_files files, const char *path);

static inline bool wl_is_same_file(const struct wl_file *a, const struct wl_file *b)
{
	return a->identity[0] == b->identity[0] && a->identity[1] == b->identity[1];
}

#endif
