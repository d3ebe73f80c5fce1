/*
 * Runs the user's assembler, and spares a run that has many texts from looking for it and loading
 * it for each.
 */
#ifndef WL_LOAD_TEXT_ASSEMBLERS_H
#define WL_LOAD_TEXT_ASSEMBLERS_H

#include <pthread.h>

#include "analyzer/isa/target.h"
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

/* What a text may rely on without saying so, since a build passes it as options. */
enum wl_assembler_mode {
	WL_WAVE64_MODE = 1 << 0,
	WL_BOTH_WAVE_SIZES_MODE = 1 << 1,
	WL_NAMED_HALVES_MODE = 1 << 2, /* v1.l and v1.h */
};

struct wl_assembler_job {
	const struct wl_tool *tool;
	const char *triple;
	const char *processor;		/* as the assembler knows it */
	const struct wl_target *target; /* for its settings */
	unsigned mode;
	int input;
	bool is_confined; /* it can read no file, whatever the text makes it do */
};

/* Both take null for `assemblers`. This is wl_find_assembler(). */
bool wl_choose_assembler(struct wl_assemblers *assemblers, const char *chosen, struct wl_tool *tool,
			 struct wl_error *error);
/* As wl_run_tool(). The output is a relocatable object. */
bool wl_run_assembler(struct wl_assemblers *assemblers, const struct wl_assembler_job *job,
		      struct wl_run *run, struct wl_error *error);

#endif
