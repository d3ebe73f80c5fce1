/* What a command gives a sweep to do, and what that work is given. */
#ifndef WL_LIB_SWEEP_JOB_H
#define WL_LIB_SWEEP_JOB_H

#include "lib/checker.h"

/* One function to work on. */
struct wl_task {
	void *context; /* the job's; other threads are reading it too */
	const struct wl_object *object;
	const struct wl_function *function;
	/* This thread's copy of the job's. Its problems become the task's. */
	struct wl_check *check;
	/* Empty at the start. The work runs under wl_arena_run(). */
	struct wl_arena *arena;
	/* Append the result here, as text or as a struct. It has the output's colour setting. */
	struct wl_text *result;
};

/* Any callback but `work` may be null. */
struct wl_job {
	void *context;
	struct wl_check check; /* if the work checks functions */
	bool needs_tiling;     /* in its objects */

	/* On any thread, several at once. */
	void (*work)(struct wl_task *task);

	/*
	 * One at a time and in order. An object is closed after end_object(). With --kernel,
	 * `function_count` counts those that match, and an object with none is passed over.
	 */
	void (*begin_object)(void *context, const struct wl_object *object, size_t function_count);
	/* `result` is aligned for any struct. If this is null, results go to the output. */
	void (*emit)(void *context, struct wl_bytes result);
	void (*end_object)(void *context, const struct wl_object *object);
	/* The request has counted it already. */
	void (*problem)(void *context, const struct wl_lint_problem *problem);
	/* Looks like GPU code, and has none to check. The sink has been told already. */
	void (*passed_over)(void *context, const struct wl_lint_problem *note);
};

#endif
