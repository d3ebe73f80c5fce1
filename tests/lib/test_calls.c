/* The four commands through wavelint.h, with a sink and with options by name. */
#include <wavelint.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/assemble.h"
#include "tests/support/test.h"

#define MFMA "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"
#define READ "v_add_f32 v8, v4, v9\n"
#define HEAD ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.type k,@function\nk:\n"

/* What a sink was given, by stream. */
struct written {
	char text[WL_LINT_PATH + 1][1 << 14];
	size_t size[WL_LINT_PATH + 1];
};

/* It refuses what does not fit. */
static bool collect(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	struct written *written = context;
	if (size >= sizeof(written->text[0]) - written->size[stream])
		return false;
	memcpy(written->text[stream] + written->size[stream], data, size);
	written->size[stream] += size;
	return true;
}

struct fixture {
	struct wl_bytes objects[2];
	struct wl_lint_input sound, faulty;
	struct wl_lint_options *options;
	struct written written;
};

static int set_up(void **state)
{
	struct fixture *fixture = *state = calloc(1, sizeof(*fixture));
	struct wl_bytes *objects = fixture->objects;
	objects[0] = assemble_kernel("gfx942", MFMA "s_nop 6\n" READ);
	objects[1] = assemble_kernel("gfx942", MFMA "s_nop 5\n" READ);
	fixture->sound = (struct wl_lint_input){ "sound", objects[0].data, objects[0].size };
	fixture->faulty = (struct wl_lint_input){ "faulty", objects[1].data, objects[1].size };
	fixture->options = wl_lint_options_new();
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;
	free_assembled(fixture->objects[0]);
	free_assembled(fixture->objects[1]);
	wl_lint_options_free(fixture->options);
	free(fixture);
	return 0;
}

static void set(struct fixture *fixture, const char *name, const char *value)
{
	if (!wl_lint_set(fixture->options, name, value))
		fail_msg("%s", wl_lint_options_error(fixture->options));
}

static struct written *emptied(struct fixture *fixture)
{
	return memset(&fixture->written, 0, sizeof(fixture->written));
}

static struct wl_lint_report *check(struct fixture *fixture, struct wl_lint_input input)
{
	return wl_lint_check(&input, 1, fixture->options, collect, emptied(fixture));
}

static void expect_status(struct wl_lint_report *report, enum wl_lint_verdict status)
{
	assert_int_equal(wl_lint_get_status(report), status);
	wl_lint_report_free(report);
}

static void expect_text(const struct fixture *fixture, enum wl_lint_stream stream, const char *part)
{
	if (!strstr(fixture->written.text[stream], part))
		fail_msg("no '%s' in:\n%s", part, fixture->written.text[stream]);
}

static struct wl_lint_input text_input(const char *text)
{
	return (struct wl_lint_input){ "k.s", text, strlen(text) };
}

static void a_sink_takes_the_findings_in_the_chosen_format(void **state)
{
	struct fixture *fixture = *state;
	const char *formats[][2] = { { "text", "error[mfma-valu-read]" },
				     { "json", "\"rule\": \"mfma-valu-read\"" },
				     { "github", "::error file=faulty," } };
	for (size_t i = 0; i < WL_COUNT_OF(formats); i++) {
		set(fixture, "format", formats[i][0]);
		struct wl_lint_report *report = check(fixture, fixture->faulty);
		assert_int_equal(wl_lint_get_summary(report)->errors, 1);
		assert_null(wl_lint_get_finding(report, 0));
		expect_status(report, WL_LINT_FAILED);
		expect_text(fixture, WL_LINT_OUTPUT, formats[i][1]);
	}
	set(fixture, "fail-on", "never");
	expect_status(check(fixture, fixture->faulty), WL_LINT_PASSED);
}

static void a_missing_file_leaves_the_other_inputs_checked(void **state)
{
	struct fixture *fixture = *state;
	const struct wl_lint_input inputs[] = { { .name = "no/such/file" }, fixture->faulty };
	struct wl_lint_report *report = wl_lint_check(inputs, 2, NULL, NULL, NULL);
	assert_string_equal(wl_lint_get_problem(report, 0)->path, "no/such/file");
	assert_string_equal(wl_lint_get_finding(report, 0)->path, "faulty");
	assert_null(wl_lint_get_error(report));
	expect_status(report, WL_LINT_INCOMPLETE);

	expect_status(check(fixture, inputs[0]), WL_LINT_INCOMPLETE);
	expect_text(fixture, WL_LINT_MESSAGE, "no/such/file: ");
}

static void a_call_that_cannot_be_carried_out_says_why(void **state)
{
	struct fixture *fixture = *state;
	const char *cases[][3] = { { "baseline", "no/such/file", "no/such/file: " },
				   { "format", "html", "not 'html'" } };
	for (size_t i = 0; i < WL_COUNT_OF(cases); i++) {
		set(fixture, cases[i][0], cases[i][1]);
		struct wl_lint_report *report = check(fixture, fixture->sound);
		assert_non_null(strstr(wl_lint_get_error(report), cases[i][2]));
		assert_int_equal(fixture->written.size[WL_LINT_OUTPUT], 0);
		expect_status(report, WL_LINT_INCOMPLETE);
	}
	expect_status(wl_lint_check(NULL, 0, NULL, NULL, NULL), WL_LINT_INCOMPLETE);
}

static void output_that_was_lost_does_not_pass(void **state)
{
	struct fixture *fixture = *state;
	set(fixture, "format", "sarif"); /* its rules alone are more than collect() takes */
	expect_status(check(fixture, fixture->sound), WL_LINT_INCOMPLETE);
}

static void a_refused_option_changes_nothing(void **state)
{
	struct fixture *fixture = *state;
	assert_false(wl_lint_set(fixture->options, "kernal", "k"));
	assert_non_null(strstr(wl_lint_options_error(fixture->options), "did you mean 'kernel'"));
	assert_false(wl_lint_set(fixture->options, "disable", "mfma-valu-read,no-such-rule"));
	assert_false(wl_lint_set(fixture->options, "jobs", NULL));
	assert_false(wl_lint_set(fixture->options, "all", "perhaps"));
	assert_false(wl_lint_set(fixture->options, "config", "no/such/file"));
	expect_status(check(fixture, fixture->faulty), WL_LINT_FAILED);
}

static void a_recorded_baseline_hides_its_findings_in_every_call(void **state)
{
	struct fixture *fixture = *state;
	set(fixture, "record-baseline", NULL);
	expect_status(check(fixture, fixture->faulty), WL_LINT_PASSED);
	FILE *file = tmpfile();
	fputs(fixture->written.text[WL_LINT_BASELINE], file);
	fflush(file);
	char path[64];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));

	set(fixture, "record-baseline", "false");
	set(fixture, "baseline", path);
	for (int call = 0; call < 2; call++) {
		struct wl_lint_report *report = check(fixture, fixture->faulty);
		assert_int_equal(wl_lint_get_summary(report)->baselined, 1);
		expect_status(report, WL_LINT_PASSED);
	}
	fclose(file);
}

static void assembly_must_be_allowed_and_has_its_waivers(void **state)
{
	struct fixture *fixture = *state;
	struct wl_lint_input input = text_input(
		HEAD MFMA "v_add_f32 v8, v4, v9 ; wavelint: allow(mfma-valu-read) why\ns_endpgm\n");
	expect_status(check(fixture, input), WL_LINT_INCOMPLETE);
	set(fixture, "assembly", NULL);
	expect_status(check(fixture, input), WL_LINT_PASSED);
	expect_text(fixture, WL_LINT_OUTPUT, "1 waived");
	set(fixture, "no-waivers", NULL);
	expect_status(check(fixture, input), WL_LINT_FAILED);
}

static void sched_writes_cycles(void **state)
{
	struct fixture *fixture = *state;
	set(fixture, "format", "json");
	expect_status(
		wl_lint_sched(&fixture->sound, 1, fixture->options, collect, emptied(fixture)),
		WL_LINT_PASSED);
	expect_text(fixture, WL_LINT_OUTPUT, "\"cycles\": ");
}

static void diff_fails_for_a_new_finding(void **state)
{
	struct fixture *fixture = *state;
	expect_status(
		wl_lint_diff(&fixture->sound, &fixture->faulty, NULL, collect, emptied(fixture)),
		WL_LINT_FAILED);
	expect_text(fixture, WL_LINT_OUTPUT, "error[mfma-valu-read]");
	expect_status(wl_lint_diff(&fixture->faulty, &fixture->faulty, NULL, NULL, NULL),
		      WL_LINT_PASSED);
}

static void fix_writes_the_guarded_text(void **state)
{
	struct fixture *fixture = *state;
	struct wl_lint_input input = text_input(HEAD MFMA READ "s_endpgm\n");
	set(fixture, "assembly", NULL);
	struct wl_lint_report *report =
		wl_lint_fix(&input, fixture->options, collect, emptied(fixture));
	assert_int_equal(wl_lint_get_summary(report)->guarded, 1);
	expect_status(report, WL_LINT_PASSED);
	assert_string_equal(fixture->written.text[WL_LINT_OUTPUT],
			    HEAD MFMA "s_nop 6\n" READ "s_endpgm\n");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_sink_takes_the_findings_in_the_chosen_format),
		TEST(a_missing_file_leaves_the_other_inputs_checked),
		TEST(a_call_that_cannot_be_carried_out_says_why),
		TEST(output_that_was_lost_does_not_pass),
		TEST(a_refused_option_changes_nothing),
		TEST(a_recorded_baseline_hides_its_findings_in_every_call),
		TEST(assembly_must_be_allowed_and_has_its_waivers),
		TEST(sched_writes_cycles),
		TEST(diff_fails_for_a_new_finding),
		TEST(fix_writes_the_guarded_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
