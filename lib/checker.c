#include "lib/checker.h"

struct wl_checker *wl_start_checker(const struct wl_check_options *options)
{
	struct wl_checker *checker = wl_checker_new(options);
	if (!checker)
		wl_out_of_memory();
	return checker;
}

const struct wl_finding *wl_take_finding(struct wl_checker *checker)
{
	const struct wl_finding *finding = wl_next_finding(checker);
	if (!finding)
		wl_out_of_memory();
	return finding;
}

void wl_end_checker(void *checker)
{
	wl_checker_free(checker);
}

struct wl_result wl_check_task(struct wl_task *task)
{
	struct wl_result result = wl_check_function(task->thread, task->object, task->function);
	for (size_t i = 0; i < result.problem_count; i++)
		wl_task_problem(task, result.problems[i]);
	return result;
}
