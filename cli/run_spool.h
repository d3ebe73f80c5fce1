/* The private directory of one `wavelint run`: the tool, its socket, and what has been loaded. */
#ifndef WL_CLI_RUN_SPOOL_H
#define WL_CLI_RUN_SPOOL_H

#include "analyzer/load/store.h"
#include "lib/hook.h"

#define WL_HOOK_FILE "libwavelint-hook.so"

struct wl_spool {
	char *path;
	int directory;
};

/* A line of the log, which has each code object once, in the order in which they came. */
struct wl_load {
	enum wl_hook_event event;
	char digest[33]; /* of its bytes, in hexadecimal */
	char origin[PATH_MAX + 64];
};

/* The files that are kept of a load, under its digest. */
#define WL_ORIGINAL ".original"
#define WL_MENDED ".mended"
#define WL_REMARKS ".remarks" /* what mending it has to tell, as text */

/* Returns the socket that the tool connects to. On failure it complains, and returns -1. */
int wl_spool_open(struct wl_spool *spool);
/* Makes the runtime of each process that is started from now on load the tool. */
void wl_spool_export(const struct wl_spool *spool);
void wl_spool_remove(struct wl_spool *spool);

/* Waits until no other process works on this object. It holds until this one ends. */
bool wl_spool_lock(const struct wl_spool *spool, const struct wl_load *load);
/* The file appears whole or not at all. */
bool wl_spool_put(const struct wl_spool *spool, const struct wl_load *load, const char *suffix,
		  struct wl_bytes data);
/* Null if there is no such file. */
struct wl_store *wl_spool_get(const struct wl_spool *spool, const struct wl_load *load,
			      const char *suffix);

bool wl_spool_log(const struct wl_spool *spool, const struct wl_load *load);
/* An array of wl_load, or null if it cannot be read. */
struct wl_store *wl_spool_read_log(const struct wl_spool *spool);

#endif
