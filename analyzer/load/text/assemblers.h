/* Spares a run that assembles many texts from looking for the assembler and loading it for each. */
#ifndef WL_LOAD_TEXT_ASSEMBLERS_H
#define WL_LOAD_TEXT_ASSEMBLERS_H

#include <pthread.h>

#include "analyzer/load/text/process.h"
#include "analyzer/load/text/toolchain.h"

/* Any number of threads may use it, all with the same choice of assembler. */
struct wl_assemblers {
	pthread_mutex_t lock;
	struct wl_tool *tool;	  /* once it is found */
	struct wl_resident *idle; /* a list */
	enum {
		WL_NONE_HAS_RUN, /* a single text is not worth a resident one */
		WL_RESIDENT_UNTRIED,
		WL_RESIDENT_WORKS,
		WL_RESIDENT_FAILS,
	} state;
};

#define WL_NO_ASSEMBLERS_YET ((struct wl_assemblers){ .lock = PTHREAD_MUTEX_INITIALIZER })
void wl_end_assemblers(struct wl_assemblers *assemblers);

/* Both take null for `assemblers`. This is wl_find_assembler(). */
bool wl_choose_assembler(struct wl_assemblers *assemblers, const char *chosen, struct wl_tool *tool,
			 struct wl_error *error);
/* wl_run_tool(), with "-o" and its value added at `argv_end`, where there is room for them. */
bool wl_run_assembler(struct wl_assemblers *assemblers, struct wl_tool_command command,
		      const char **argv_end, struct wl_run *run, struct wl_error *error);

#endif
