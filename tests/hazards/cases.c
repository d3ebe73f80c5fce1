/*
 * Reductions of public bug reports and of shipping kernels, in cases/. A .good.s is clean. A .bad.s
 * is reported at its label `hazard` and nowhere else; or anywhere, if its `kind` of fault has no
 * one place. Only those with a kind are whole kernels.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/assemble.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

static char *read_source(const char *path)
{
	char *text = NULL;
	size_t capacity = 0;
	FILE *file = fopen(path, "r");
	assert_non_null(file);
	assert_true(getdelim(&text, &capacity, '\0', file) > 0);
	fclose(file);
	return text;
}

/* The assembler itself says where the label is: the last word of the code is made to hold it. */
static uint64_t label_offset(const char *target, const char *source)
{
	char *marked = NULL;
	assert_true(asprintf(&marked, "%s\n.text\n.long hazard - k\n", source) > 0);
	struct wl_bytes image = assemble(target, marked);
	struct wl_error error;
	struct wl_object *object = wl_object_open(image, "case", "", NULL, &error);
	struct wl_bytes code = object->functions[0].section->code;
	uint64_t offset = wl_le32(code.data + code.size - 4);
	wl_object_close(object);
	free_assembled(image);
	free(marked);
	return offset;
}

static void case_is_judged_rightly(void **state)
{
	const char *path = *state;
	char *source = read_source(path);
	char target[64];
	assert_int_equal(sscanf(source, "// target: %63s", target), 1);
	bool bad = strstr(path, ".bad.s");
	const char *kind = strstr(source, "// kind: ");
	bool has_place =
		!kind || strstr(source, "// kind: wait") || strstr(source, "// kind: spacing");
	uint64_t expected = bad && has_place ? label_offset(target, source) : 0;

	struct wl_bytes image = assemble(target, source);
	struct wl_check_options options = options_for(WL_WARNING, kind);
	const struct checked *checked = check_object(image, &options);
	assert_string_equal(checked->problem, "");
	assert_int_equal(checked->count > 0, bad);
	for (size_t n = 0; has_place && n < checked->count; n++)
		assert_int_equal(checked->findings[n].address, expected);
	free_assembled(image);
	free(source);
}

int main(void)
{
	glob_t paths;
	if (glob("cases/*.s", 0, NULL, &paths) != 0)
		return 1;
	struct CMUnitTest *tests = calloc(paths.gl_pathc, sizeof(*tests));
	for (size_t n = 0; n < paths.gl_pathc; n++)
		tests[n] = (struct CMUnitTest){ .name = paths.gl_pathv[n],
						.test_func = case_is_judged_rightly,
						.initial_state = paths.gl_pathv[n] };
	int failed = _cmocka_run_group_tests("cases", tests, paths.gl_pathc, NULL, NULL);
	free(tests);
	globfree(&paths);
	return failed != 0;
}
