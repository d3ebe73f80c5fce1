/*
 * Runs a job on every function of the inputs, on several threads, and hands its results back in
 * the order of the input. So the output is the same at any -j, and memory stays bounded.
 *
 * The sweep itself applies --kernel, --target, --assembler and -j, shows progress, and prints
 * problems on standard error.
 */
#ifndef WL_LIB_SWEEP_SWEEP_H
#define WL_LIB_SWEEP_SWEEP_H

#include "analyzer/base/arena.h"
#include "cli/options.h"
#include "lib/sweep/selection.h"

/* One function to work on. */
struct wl_task {
	void *context; /* the job's; other threads are reading it too */
	void *thread;  /* what start_thread() returned */
	const struct wl_object *object;
	const struct wl_function *function;
	/* Empty at the start. The work runs under wl_arena_run(). */
	struct wl_arena *arena;
	/* Append the result here, as text or as a struct. It has the output's colour setting. */
	struct wl_text *result;
};

/*
 * Ends a result and starts another, so that a function with much to say is streamed. Returning
 * from the work ends the last one. An empty result is not emitted.
 */
void wl_task_send(struct wl_task *task);
/* Says that the function, or a part of it, was not handled. Ends the result so far. */
void wl_task_problem(struct wl_task *task, const char *message);

/* Something that was not checked. */
struct wl_problem {
	const char *path;
	const char *member;   /* or "" */
	const char *target;   /* or null */
	const char *function; /* or null */
	const char *message;
};

/* Any callback but `work` may be null. */
struct wl_job {
	void *context;
	/* The sweep stops when this cannot be written. May be null if `emit` is not. */
	struct wl_output *output;

	/* On any thread, several at once. */
	void *(*start_thread)(void *context);
	void (*end_thread)(void *thread);
	void (*work)(struct wl_task *task);

	/*
	 * One at a time and in order. An object is closed after end_object(). With --kernel,
	 * `function_count` counts those that match, and an object with none is passed over.
	 */
	void (*begin_object)(void *context, const struct wl_object *object, size_t function_count);
	/* `result` is aligned for any struct. If this is null, results go to the output. */
	void (*emit)(void *context, struct wl_bytes result);
	void (*end_object)(void *context, const struct wl_object *object);
	void (*problem)(void *context, const struct wl_problem *problem);
};

/* False if there was a problem, a --kernel matched nothing or the output failed: status 2. */
bool wl_sweep(const struct wl_arguments *arguments, struct wl_strings paths,
	      const struct wl_job *job);
/* One of several sweeps, in any of which a --kernel may find its match. */
bool wl_sweep_part(const struct wl_arguments *arguments, struct wl_strings paths,
		   const struct wl_job *job, struct wl_selection *selection, bool is_last);

/* "libk.so (bundle 3, gfx90a) gemm: MESSAGE" */
void wl_put_problem(struct wl_text *text, const struct wl_problem *problem);

#endif
