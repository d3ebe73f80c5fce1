#include "lib/checker.h"

#include "sched/advice/advice.h"

struct wl_check wl_check_for(const struct wl_lint_options *options)
{
	struct wl_check check = {
		.options = wl_check_options_of(options),
		.configuration = options->no_waivers ? NULL : &options->configuration,
	};
	check.options.more_rules = options->advice ? wl_add_advice : NULL;
	return check;
}

void wl_check_free(struct wl_check *check)
{
	wl_checker_free(check->checker);
	check->checker = NULL;
}

static void report_problem(struct wl_check *check, const char *message)
{
	check->has_problem = true;
	check->problem(check->context, message);
}

struct wl_result wl_start_check(struct wl_check *check, struct wl_arena *arena,
				const struct wl_object *object, const struct wl_function *function)
{
	check->waivers = (struct wl_waivers){
		.arena = arena,
		.object = object,
		.function = function,
		.configuration = check->configuration,
		.used = check->used_waivers,
	};
	check->waived = 0;
	check->has_problem = false;
	if (!check->checker)
		check->checker = wl_checker_new(&check->options);

	struct wl_result result = { 0 };
	if (check->checker)
		result = wl_check_function(check->checker, object, function);
	else
		report_problem(check, "out of memory");
	for (size_t i = 0; i < result.problem_count; i++)
		report_problem(check, result.problems[i]);
	check->findings_left = result.finding_count;
	return result;
}

const struct wl_finding *wl_take_finding(struct wl_check *check)
{
	while (check->findings_left) {
		check->findings_left--;
		const struct wl_finding *finding = wl_next_finding(check->checker);
		if (!finding) {
			check->findings_left = 0;
			report_problem(check, "out of memory");
		} else if (check->configuration && wl_is_waived(&check->waivers, finding)) {
			check->waived++;
		} else {
			return finding;
		}
	}
	return NULL;
}

const struct wl_guard *wl_needed_guard(const struct wl_check *check)
{
	return wl_last_guard(check->checker);
}
