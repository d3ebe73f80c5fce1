/* The source text that the page shows: the lines that code came from, and a few around them. */
#ifndef WL_LIB_REPORT_SCHED_PAGE_EXCERPTS_H
#define WL_LIB_REPORT_SCHED_PAGE_EXCERPTS_H

#include <pthread.h>
#include <time.h>

#include "lib/report/sched/study.h"

struct wl_wanted_line {
	const char *file;
	uint32_t line;
	time_t built; /* when the file with its code was written */
};

/* Collected over all functions, so that each file is read once. All but the lock start as zeros. */
struct wl_excerpts {
	pthread_mutex_t lock;
	struct wl_arena arena;
	WL_LIST(struct wl_wanted_line) wanted;
	bool failed;
};

/* On any thread. */
void wl_want_excerpts(struct wl_excerpts *excerpts, const struct wl_study *study);
/* Writes a data block for each file that can be read, and frees `excerpts`. */
void wl_put_excerpts(struct wl_text *text, struct wl_excerpts *excerpts);

#endif
