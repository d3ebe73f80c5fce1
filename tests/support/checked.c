#include "tests/support/checked.h"

#include <stdio.h>

#include "sched/risk/risk.h"
#include "tests/support/assemble.h"
#include "tests/support/findings.h"
#include "tests/support/test.h"

#define COPY(field, text) snprintf(field, sizeof(field), "%s", (text) ? (text) : "")

static void keep(struct checked *checked, const struct wl_finding *finding)
{
	assert_in_range(checked->count, 0, MOST_FOUND - 1);
	struct found *found = &checked->findings[checked->count++];
	*found = (struct found){ .severity = finding->severity,
				 .risk = finding->risk,
				 .address = finding->address,
				 .cause_address = finding->cause_address,
				 .distance = finding->distance };
	COPY(found->rule, finding->rule);
	COPY(found->function, finding->function);
	found->in_llvm22 = finding->in_llvm22;
	COPY(found->fix, finding->fix);
	COPY(found->between, finding->between);
	COPY(found->help, finding->help);
	COPY(found->message, finding->message);
	memcpy(found->fingerprint, finding->fingerprint, sizeof(found->fingerprint));
}

const struct checked *check_object(struct wl_bytes image, const struct wl_check_options *options)
{
	static struct checked checked;
	memset(&checked, 0, sizeof(checked));
	struct wl_error error;
	struct wl_object *object = wl_object_open(image, "test", "", NULL, &error);
	if (!object) {
		fail_msg("%s", error.message);
		return &checked;
	}
	struct wl_checker *checker = wl_checker_new(options);
	for (size_t n = 0; n < object->function_count; n++) {
		struct wl_result result = wl_check_function(checker, object, &object->functions[n]);
		checked.instructions += result.instructions;
		checked.undecided += result.undecided;
		checked.unreached_bytes += result.unreached_bytes;
		if (result.problem_count && !checked.problem[0])
			COPY(checked.problem, result.problems[0]);
		for (const struct wl_finding *finding = NULL; (finding = next_finding(checker));)
			keep(&checked, finding);
	}
	wl_checker_free(checker);
	wl_object_close(object);
	return &checked;
}

struct wl_check_options options_for(enum wl_severity severity, bool is_whole_kernel)
{
	static const char *const groups[] = { "barriers", "ordering", "setup" };
	return (struct wl_check_options){ .severity = severity,
					  .risk = &wl_risk_in_cycles,
					  .disabled = groups,
					  .disabled_count =
						  is_whole_kernel ? 0 : WL_COUNT_OF(groups) };
}

const struct checked *check_kernel(const char *target, const char *body)
{
	struct wl_bytes image = assemble_kernel(target, body);
	struct wl_check_options options = options_for(WL_NOTE, strstr(body, "// whole kernel"));
	const struct checked *checked = check_object(image, &options);
	free_assembled(image);
	return checked;
}

static void fail_with(const struct checked *checked, const char *expected, const char *target,
		      const char *body)
{
	print_error("expected %s on %s:\n%s\n", expected, target, body);
	for (size_t n = 0; n < checked->count; n++)
		print_error("  got %s at %#x, cured by `%s`\n", checked->findings[n].rule,
			    (unsigned)checked->findings[n].address, checked->findings[n].fix);
	fail_msg("%s", checked->problem);
}

const struct found *expect_finding(const char *target, const char *rule, const char *fix,
				   const char *body)
{
	const struct checked *checked = check_kernel(target, body);
	if (checked->count != 1 || checked->problem[0] ||
	    strcmp(checked->findings[0].rule, rule) != 0 ||
	    (fix && strcmp(checked->findings[0].fix, fix) != 0))
		fail_with(checked, rule, target, body);
	return &checked->findings[0];
}

void expect_clean(const char *target, const char *body)
{
	const struct checked *checked = check_kernel(target, body);
	if (checked->count || checked->problem[0])
		fail_with(checked, "nothing", target, body);
}

void expect_problem(const char *target, const char *words, const char *body)
{
	const struct checked *checked = check_kernel(target, body);
	if (!strstr(checked->problem, words))
		fail_with(checked, words, target, body);
}
