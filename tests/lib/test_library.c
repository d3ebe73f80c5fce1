/* libwavelint as its users see it: through wavelint.h and the shared library. */
#include <wavelint.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/support/assemble.h"
#include "tests/support/test.h"

#define MFMA "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"
#define READ "v_add_f32 v8, v4, v9\n"

static const char sound[] = MFMA "s_nop 6\n" READ;
static const char one_short[] = MFMA "s_nop 5\n" READ;

/* The object is gone by the time that the report is read. */
static struct wl_lint_report *check(const char *body, const struct wl_lint_options *options)
{
	struct wl_bytes object = assemble_kernel("gfx942", body);
	char *name = strdup("jit");
	struct wl_lint_report *report = wl_lint_buffer(object.data, object.size, name, options);
	free(name);
	free_assembled(object);
	assert_non_null(report);
	return report;
}

static enum wl_lint_verdict verdict_of(const char *body, const struct wl_lint_options *options,
				       enum wl_severity fail_on)
{
	struct wl_lint_report *report = check(body, options);
	enum wl_lint_verdict verdict = wl_lint_get_verdict(report, fail_on);
	wl_lint_report_free(report);
	return verdict;
}

static void sound_code_passes(void **state)
{
	(void)state;
	struct wl_lint_report *report = check(sound, NULL);
	const struct wl_lint_summary expected = { .objects = 1, .functions = 1, .instructions = 4 };
	assert_memory_equal(wl_lint_get_summary(report), &expected, sizeof(expected));
	assert_int_equal(wl_lint_get_verdict(report, WL_NOTE), WL_LINT_PASSED);
	assert_null(wl_lint_get_finding(report, 0));
	assert_null(wl_lint_get_problem(report, 0));
	wl_lint_report_free(report);
}

static void findings_outlive_the_buffer(void **state)
{
	(void)state;
	struct wl_lint_report *report = check(MFMA "s_nop 5\n" READ MFMA "s_nop 2\n" READ, NULL);
	assert_int_equal(wl_lint_get_verdict(report, WL_ERROR), WL_LINT_FAILED);
	assert_int_equal(wl_lint_get_summary(report)->errors, 2);

	const struct wl_finding *first = wl_lint_get_finding(report, 0);
	assert_string_equal(first->rule, "mfma-valu-read");
	assert_string_equal(first->path, "jit");
	assert_string_equal(first->member, "");
	assert_string_equal(first->target, "gfx942");
	assert_string_equal(first->function, "k");
	assert_int_equal(first->address, 12);
	assert_int_equal(first->cause_address, 0);
	assert_string_equal(first->instruction, "v_add_f32_e32 v8, v4, v9");
	assert_string_equal(first->fix, "s_nop 0");
	assert_int_equal(strlen(first->fingerprint), 16);
	assert_string_equal(wl_lint_get_finding(report, 1)->fix, "s_nop 3");
	assert_null(wl_lint_get_finding(report, 2));
	assert_null(wl_lint_get_finding(report, SIZE_MAX));
	wl_lint_report_free(report);
}

static void severity_and_fail_on_are_apart(void **state)
{
	(void)state;
	static const char noted[] = "s_mov_b32 m0, 0\n"
				    "buffer_load_dword v0, s[0:3], 0 offen lds\n";
	struct wl_lint_options *options = wl_lint_options_new();
	assert_int_equal(verdict_of(noted, options, WL_NOTE), WL_LINT_PASSED);
	assert_true(wl_lint_set_severity(options, WL_NOTE));
	assert_int_equal(verdict_of(noted, options, WL_NOTE), WL_LINT_FAILED);
	assert_int_equal(verdict_of(noted, options, WL_WARNING), WL_LINT_PASSED);
	wl_lint_options_free(options);
}

static void another_target_needs_more(void **state)
{
	(void)state;
	struct wl_lint_options *options = wl_lint_options_new();
	assert_true(wl_lint_set_target(options, "gfx950"));
	assert_false(wl_lint_set_target(options, "gfx9999"));
	assert_non_null(strstr(wl_lint_options_error(options), "gfx9999"));
	assert_int_equal(verdict_of(sound, options, WL_ERROR), WL_LINT_FAILED);
	wl_lint_options_free(options);
}

static void rules_and_groups_can_be_disabled(void **state)
{
	(void)state;
	struct wl_lint_report *report = check(one_short, NULL);
	const struct wl_finding *finding = wl_lint_get_finding(report, 0);
	const char *names[] = { finding->rule, finding->group };
	for (size_t i = 0; i < WL_COUNT_OF(names); i++) {
		struct wl_lint_options *options = wl_lint_options_new();
		for (int again = 0; again < 1000; again++)
			assert_true(wl_lint_disable(options, names[i]));
		assert_int_equal(verdict_of(one_short, options, WL_ERROR), WL_LINT_PASSED);
		wl_lint_options_free(options);
	}
	wl_lint_report_free(report);
}

static void wrong_options_are_refused(void **state)
{
	(void)state;
	struct wl_lint_options *options = wl_lint_options_new();
	assert_false(wl_lint_disable(options, "no-such-rule"));
	assert_non_null(strstr(wl_lint_options_error(options), "no-such-rule"));
	assert_false(wl_lint_set_severity(options, (enum wl_severity)3));
	assert_int_equal(verdict_of(one_short, options, WL_ERROR), WL_LINT_FAILED);
	wl_lint_options_free(options);
}

static void expect_incomplete(struct wl_lint_report *report)
{
	assert_int_equal(wl_lint_get_verdict(report, WL_ERROR), WL_LINT_INCOMPLETE);
	assert_int_equal(wl_lint_get_summary(report)->problems, 1);
	assert_true(strlen(wl_lint_get_problem(report, 0)->message) > 0);
	assert_null(wl_lint_get_problem(report, 1));
	wl_lint_report_free(report);
}

static void what_was_not_checked_does_not_pass(void **state)
{
	(void)state;
	static const char text[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\ns_endpgm\n";
	struct wl_bytes object = assemble_kernel("gfx942", sound);
	expect_incomplete(wl_lint_buffer(object.data, object.size / 2, NULL, NULL));
	expect_incomplete(wl_lint_buffer(text, strlen(text), "k.s", NULL));
	expect_incomplete(wl_lint_buffer("", 0, NULL, NULL));
	expect_incomplete(wl_lint_buffer(NULL, 100, NULL, NULL));
	expect_incomplete(NULL);
	free_assembled(object);

	struct wl_lint_report *report = check(".long 0xffffffff\n", NULL);
	assert_string_equal(wl_lint_get_problem(report, 0)->function, "k");
	expect_incomplete(report);
}

static void the_buffer_may_be_read_only_and_unaligned(void **state)
{
	(void)state;
	struct wl_bytes object = assemble_kernel("gfx942", one_short);
	size_t size = object.size + 1;
	uint8_t *pages =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(pages + 1, object.data, object.size);
	assert_int_equal(mprotect(pages, size, PROT_READ), 0);

	struct wl_lint_report *report = wl_lint_buffer(pages + 1, object.size, NULL, NULL);
	assert_int_equal(wl_lint_get_verdict(report, WL_ERROR), WL_LINT_FAILED);
	assert_memory_equal(pages + 1, object.data, object.size);
	wl_lint_report_free(report);
	munmap(pages, size);
	free_assembled(object);
}

enum {
	THREADS = 8,
	CHECKS_PER_THREAD = 200
};

struct worker {
	pthread_t thread;
	struct wl_bytes object;
	const struct wl_lint_options *options;
	int right;
};

static void *work(void *context)
{
	struct worker *worker = context;
	for (int i = 0; i < CHECKS_PER_THREAD; i++) {
		struct wl_lint_report *report = wl_lint_buffer(
			worker->object.data, worker->object.size, NULL, worker->options);
		const struct wl_finding *finding = wl_lint_get_finding(report, 0);
		worker->right += finding && !strcmp(finding->fix, "s_nop 0");
		wl_lint_report_free(report);
	}
	return NULL;
}

static void threads_share_a_buffer_and_options(void **state)
{
	(void)state;
	struct wl_bytes object = assemble_kernel("gfx942", one_short);
	struct wl_lint_options *options = wl_lint_options_new();
	struct worker workers[THREADS];
	for (size_t i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .object = object, .options = options };
		assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	}
	for (size_t i = 0; i < THREADS; i++)
		assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
	for (size_t i = 0; i < THREADS; i++)
		assert_int_equal(workers[i].right, CHECKS_PER_THREAD);
	wl_lint_options_free(options);
	free_assembled(object);
}

static void version_is_the_projects(void **state)
{
	(void)state;
	assert_string_equal(wl_lint_version(), WL_VERSION);
}

int main(void)
{
	/* The threads come first, so that they also race to whatever the first call sets up. */
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_share_a_buffer_and_options),
		cmocka_unit_test(sound_code_passes),
		cmocka_unit_test(findings_outlive_the_buffer),
		cmocka_unit_test(severity_and_fail_on_are_apart),
		cmocka_unit_test(another_target_needs_more),
		cmocka_unit_test(rules_and_groups_can_be_disabled),
		cmocka_unit_test(wrong_options_are_refused),
		cmocka_unit_test(what_was_not_checked_does_not_pass),
		cmocka_unit_test(the_buffer_may_be_read_only_and_unaligned),
		cmocka_unit_test(version_is_the_projects),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
