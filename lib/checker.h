/* The checker as commands use it. In a sweep, each thread holds one. */
#ifndef WL_LIB_CHECKER_H
#define WL_LIB_CHECKER_H

#include "lib/sweep/sweep.h"

/* wl_checker_new() and wl_next_finding(), but without memory they end the program. */
struct wl_checker *wl_start_checker(const struct wl_check_options *options);
const struct wl_finding *wl_take_finding(struct wl_checker *checker);

/* For wl_job.end_thread. */
void wl_end_checker(void *checker);

/* Checks the task's function, and reports its problems. The findings are in task->thread. */
struct wl_result wl_check_task(struct wl_task *task);

#endif
