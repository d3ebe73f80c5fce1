/* Every rule's example fails by that rule as written, and is clean once cured. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/checked.h"
#include "tests/support/test.h"

static char *form_of(const char *example, char kept, char dropped)
{
	char *form = calloc(strlen(example) + 2, 1);
	char *end = form;
	for (const char *line = example; *line; line += *line == '\n') {
		size_t length = strcspn(line, "\n");
		size_t mark = *line == kept;
		if (*line != dropped) {
			end = mempcpy(end, line + mark, length - mark);
			*end++ = '\n';
		}
		line += length;
	}
	return form;
}

static void example_holds(void **state)
{
	const struct wl_rule *rule = *state;
	char *failing = form_of(rule->example.code, '-', '+');
	char *cured = form_of(rule->example.code, '+', '-');
	const struct found *found = expect_finding(rule->example.target, rule->name, NULL, failing);
	assert_true(found->severity <= rule->severity);
	assert_null(strchr(found->message, '$'));
	expect_clean(rule->example.target, cured);
	free(failing);
	free(cured);
}

static void rules_are_named_once_and_documented(void **state)
{
	(void)state;
	for (size_t n = 0; n < wl_rule_count(); n++) {
		const struct wl_rule *rule = wl_rule_at(n);
		assert_true(rule->summary && rule->why && rule->sources[0] && rule->targets);
		for (size_t other = 0; other < n; other++)
			assert_string_not_equal(wl_rule_at(other)->name, rule->name);
	}
}

int main(void)
{
	size_t count = wl_rule_count();
	struct CMUnitTest *tests = calloc(count + 1, sizeof(*tests));
	for (size_t n = 0; n < count; n++)
		tests[n] = (struct CMUnitTest){ .name = wl_rule_at(n)->name,
						.test_func = example_holds,
						.initial_state = (void *)wl_rule_at(n) };
	tests[count] = (struct CMUnitTest)cmocka_unit_test(rules_are_named_once_and_documented);
	int failed = _cmocka_run_group_tests("examples", tests, count + 1, NULL, NULL);
	free(tests);
	return failed != 0;
}
