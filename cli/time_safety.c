#include "cli/time_safety.h"

#include <inttypes.h>

#include "drm/timing.h"
#include "lib/checker.h"
#include "lib/names.h"

struct hazards {
	struct wl_check check;
	const struct wl_function *function; /* that is being checked */
	struct wl_text first_error, first_problem;
	size_t error_count, problem_count;
};

static void note_problem(void *context, const char *message)
{
	struct hazards *hazards = context;
	if (hazards->problem_count++)
		return;
	wl_put_symbol(&hazards->first_problem, hazards->function->name);
	wl_put(&hazards->first_problem, ": ");
	wl_put_safe(&hazards->first_problem, message);
}

/* Returns whether the function may call another. */
static bool check(struct hazards *hazards, const struct wl_object *object,
		  const struct wl_function *function)
{
	hazards->function = function;
	struct wl_result result = wl_start_check(&hazards->check, NULL, object, function);
	bool calls = result.code && (result.code->classes & WL_LEAVES);
	const struct wl_finding *finding =
		hazards->error_count ? NULL : wl_take_finding(&hazards->check);
	if (finding) {
		wl_printf(&hazards->first_error, "[%s] at ", finding->rule);
		wl_put_symbol(&hazards->first_error, function->name);
		wl_printf(&hazards->first_error, "+0x%" PRIx64 ": %s",
			  finding->address - finding->function_address, finding->message);
	}
	hazards->error_count += result.finding_count;
	return calls;
}

static enum wl_exit find_hazards(const struct wl_arguments *arguments,
				 const struct wl_call_plan *plan, struct wl_text *risks)
{
	struct hazards hazards = { .check = { .options = wl_check_options_of(arguments->lint),
					      .problem = note_problem,
					      .context = &hazards } };
	hazards.check.options.severity = WL_ERROR;
	/* A call may be indirect, so any function that is not a kernel may be its target. */
	const struct wl_object *object = plan->object;
	if (check(&hazards, object, plan->function))
		for (size_t i = 0; i < object->function_count; i++)
			if (!object->functions[i].kernel)
				check(&hazards, object, &object->functions[i]);
	wl_check_free(&hazards.check);

	enum wl_exit status = WL_EXIT_CLEAN;
	if (hazards.error_count) {
		wl_put(risks, "`wavelint check` finds ");
		wl_put_count(risks, hazards.error_count, "hazard error");
		wl_printf(risks, " in it, first %s\n", wl_text_string(&hazards.first_error));
		status = WL_EXIT_FINDINGS;
	}
	if (hazards.problem_count) {
		wl_printf(risks, "it could not be checked for hazards: %s\n",
			  wl_text_string(&hazards.first_problem));
		status = WL_EXIT_TROUBLE;
	}
	wl_text_free(&hazards.first_error);
	wl_text_free(&hazards.first_problem);
	return status;
}

enum wl_exit wl_find_risks(const struct wl_arguments *arguments, const struct wl_call_plan *plan,
			   double least_ns, struct wl_text *risks)
{
	enum wl_exit status = find_hazards(arguments, plan, risks);
	const char *service = wl_needed_service(plan);
	if (service) {
		wl_printf(risks, "it may need %s, which only ROCm's runtime provides\n", service);
		status = WL_EXIT_TROUBLE;
	}
	if (least_ns > WL_LONGEST_DISPATCH_NS) {
		wl_printf(risks,
			  "one dispatch of this grid should take %.3g s or more, and the driver "
			  "may reset the GPU after 2 s\n",
			  least_ns / 1e9);
		status = WL_EXIT_TROUBLE;
	}
	return status;
}
