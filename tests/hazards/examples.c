/* Every rule's example fails by that rule as written, and is clean once guarded. */
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "hazards/rule_list.h"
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
	char *guarded = form_of(rule->example.code, '+', '-');
	const struct found *found = expect_finding(rule->example.target, rule->name, NULL, failing);
	assert_true(found->severity <= rule->severity);
	assert_null(strchr(found->message, '$'));
	expect_clean(rule->example.target, guarded);
	free(failing);
	free(guarded);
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

/* A thread by its number, a part of a guide, a function, or a file or folder. */
static void every_source_can_be_looked_up(void **state)
{
	(void)state;
	regex_t place;
	assert_int_equal(regcomp(&place,
				 "(#|pull request |issue |/pull/|/issues/)[0-9]+|section "
				 "[0-9]|guide, table|::|"
				 "[A-Za-z0-9]\\.(cpp|td|ll|md|rst)|, [a-z]+/[a-z]+",
				 REG_EXTENDED | REG_NOSUB),
			 0);
	for (size_t n = 0; n < wl_rule_count(); n++) {
		const struct wl_rule *rule = wl_rule_at(n);
		for (size_t s = 0; s < WL_COUNT_OF(rule->sources) && rule->sources[s]; s++)
			if (regexec(&place, rule->sources[s], 0, NULL, 0))
				fail_msg("%s: \"%s\" names no place", rule->name, rule->sources[s]);
	}
	regfree(&place);
}

int main(void)
{
	size_t count = wl_rule_count();
	struct CMUnitTest *tests = calloc(count + 2, sizeof(*tests));
	for (size_t n = 0; n < count; n++)
		tests[n] = (struct CMUnitTest){ .name = wl_rule_at(n)->name,
						.test_func = example_holds,
						.initial_state = (void *)wl_rule_at(n) };
	tests[count] = (struct CMUnitTest)cmocka_unit_test(rules_are_named_once_and_documented);
	tests[count + 1] = (struct CMUnitTest)cmocka_unit_test(every_source_can_be_looked_up);
	int failed = _cmocka_run_group_tests("examples", tests, count + 2, NULL, NULL);
	free(tests);
	return failed != 0;
}
