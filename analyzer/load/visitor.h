/* Who is told what a scan finds. */
#ifndef WL_LOAD_VISITOR_H
#define WL_LOAD_VISITOR_H

#include "analyzer/load/found.h"

/* Calls come on the caller's thread, in the order of the input. */
struct wl_visitor {
	/* Takes `found`, to open or to drop. Returns false to stop the scan. */
	bool (*found)(void *context, struct wl_found *found);
	/* Something that holds or may hold GPU code, and cannot be read. */
	void (*problem)(void *context, const char *path, const char *member, const char *message);
	void *context;
	/*
	 * Optional. Something that one might expect to be checked, and that holds no GPU machine
	 * code, such as assembly for another processor. It does not fail a run.
	 */
	void (*passed_over)(void *context, const char *path, const char *member,
			    const char *reason);
};

#endif
