#include "lib/checker.h"

#include "sched/advice/advice.h"
#include "sched/risk/risk.h"

struct wl_check wl_check_for(const struct wl_lint_options *options)
{
	struct wl_check check = {
		.options = wl_check_options_of(options),
		.configuration = options->no_waivers ? NULL : &options->configuration,
	};
	check.options.risk = &wl_risk_in_cycles;
	check.options.more_rules = options->advice ? wl_add_advice : NULL;
	for (size_t i = 0; i < options->disabled.count; i++)
		check.has_former_names |= wl_is_former_name(options->disabled.items[i]);
	for (size_t i = 0; i < options->configuration.waiver_count; i++)
		check.has_former_names |= wl_is_former_name(options->configuration.waivers[i].rule);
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
	check->pattern.rule = NULL;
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
	check->has_ended = !result.finding_count;
	return result;
}

bool wl_add_words(struct wl_check *check)
{
	if (wl_has_words(check->last) || wl_describe_last(check->checker))
		return true;
	check->has_ended = true;
	report_problem(check, "out of memory");
	return false;
}

void wl_add_fingerprint(struct wl_check *check)
{
	if (!wl_has_words(check->last))
		wl_fingerprint_last(check->checker);
}

/* The engines know no former names: to turn off the rule that took one over would hide more. */
static bool is_disabled_by_former_name(const struct wl_check *check)
{
	for (size_t i = 0; check->has_former_names && i < check->options.disabled_count; i++)
		if (wl_was_named(&check->last->finding, check->options.disabled[i]))
			return true;
	return false;
}

const struct wl_full_finding *wl_take_outline(struct wl_check *check)
{
	while (!check->has_ended && (check->last = wl_next_outline(check->checker))) {
		/* A former name is told by the words, and any comment in assembly may hold one. */
		if ((check->has_former_names || check->waivers.object->assembly) &&
		    !wl_add_words(check))
			return NULL;
		if (is_disabled_by_former_name(check))
			continue;
		if (check->configuration && wl_is_waived(&check->waivers, &check->last->finding)) {
			check->waived++;
			continue;
		}
		wl_assign_pattern(&check->pattern, check->last, check->waivers.object);
		return check->last;
	}
	return NULL;
}

const struct wl_finding *wl_take_finding(struct wl_check *check)
{
	return wl_take_outline(check) && wl_add_words(check) ? &check->last->finding : NULL;
}

const struct wl_guard *wl_needed_guard(const struct wl_check *check)
{
	return wl_last_guard(check->checker);
}
