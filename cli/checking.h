/* For the jobs of a sweep that check for hazards: each thread holds a checker. */
#ifndef WL_CLI_CHECKING_H
#define WL_CLI_CHECKING_H

#include "cli/sweep.h"

/* What start_thread() returns. It dies without memory. */
void *wl_start_checker(const struct wl_check_options *options);
void wl_end_checker(void *checker);

/* Checks the task's function, and reports its problems. The findings are in task->thread. */
struct wl_result wl_check_task(struct wl_task *task);

#endif
