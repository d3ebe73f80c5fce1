/*
 * Where a command writes. A regular file appears whole or not at all: it is written under a
 * temporary name and then renamed, with the permissions of the file that it replaces. A symbolic
 * link keeps pointing at it. Devices, FIFOs and /dev/stdout are written directly.
 */
#ifndef WL_CLI_OUTPUT_H
#define WL_CLI_OUTPUT_H

#include <sys/stat.h>

#include "analyzer/base/bytes.h"
#include "analyzer/base/text.h"

enum wl_colour {
	WL_COLOUR_AUTO, /* on a terminal, unless NO_COLOR is set or TERM is "dumb" */
	WL_COLOUR_ALWAYS,
	WL_COLOUR_NEVER,
};

struct wl_output {
	struct wl_text text; /* write to this; it streams */
	bool is_terminal, is_pipe;
	int error; /* the errno of the first write that failed; later ones are dropped */

	int descriptor;
	char *name; /* as the user gave it */
	char *destination;
	char *temporary; /* null when writing directly */
};

/* Null or "-" is standard output. On failure it complains, and there is nothing to close. */
bool wl_output_open(struct wl_output *output, const char *path, enum wl_colour colour);
/* Writes at once. False if this or an earlier write has failed. */
bool wl_output_write(struct wl_output *output, const char *data, size_t size);
/* Finishes the file. False, after complaining, if any of it was lost: exit with status 2. */
bool wl_output_close(struct wl_output *output);
/* Closes it, and leaves the file that it would have replaced. */
void wl_output_discard(struct wl_output *output);

bool wl_terminal_is_dumb(void);

static inline bool wl_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether `path` is a regular file with just these bytes. */
bool wl_file_holds(const char *path, struct wl_bytes contents);

/* Opens, writes and closes. */
bool wl_write_file(const char *path, const void *data, size_t size);
/* With its parents. On failure it complains. */
bool wl_make_directory(const char *directory);

#endif
