/*
 * Runs a job on every function of the inputs, on several threads, and hands its results back in
 * the order of the input. So the output is the same at any -j, and memory stays bounded.
 *
 * The sweep itself applies the options for loading, selection and -j. It reports progress and
 * problems, and counts objects and functions in the request's summary.
 */
#ifndef WL_LIB_SWEEP_SWEEP_H
#define WL_LIB_SWEEP_SWEEP_H

#include "lib/request.h"
#include "lib/sweep/job.h"
#include "lib/sweep/selection.h"

/* False if there was a problem, a --kernel matched nothing or the request failed. */
bool wl_sweep(struct wl_request *request, const struct wl_job *job);
/* The same for one input. A --kernel may find its match in any of those that share `selection`. */
bool wl_sweep_input(struct wl_request *request, size_t index, const struct wl_job *job,
		    struct wl_selection *selection);

/*
 * Ends a result and starts another, so that a function with much to say is streamed. Returning
 * from the work ends the last one. An empty result is not emitted.
 */
void wl_task_send(struct wl_task *task);
/* Says that the function, or a part of it, was not handled. Ends the result so far. */
void wl_task_problem(struct wl_task *task, const char *message);

/* Checks the task's function. wl_take_finding(task->check) then gives the findings. */
static inline struct wl_result wl_check_task(struct wl_task *task)
{
	return wl_start_check(task->check, task->arena, task->object, task->function);
}

#endif
