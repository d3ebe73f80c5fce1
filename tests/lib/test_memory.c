/* Fails each allocation of a call in turn. The call must write the same, or say that it could not.
 */
#include <wavelint.h>

#include <errno.h>
#include <stdlib.h>

#include "tests/support/assemble.h"
#include "tests/support/test.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static long countdown; /* the allocation that brings it to zero fails */

static bool fails(void)
{
	if (countdown <= 0 || --countdown)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
	return fails() ? NULL : __libc_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

static bool add_to_hash(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	uint64_t *hash = context;
	for (size_t i = 0; i < size && stream != WL_LINT_PROGRESS; i++)
		*hash = *hash * 31 + (uint8_t)data[i];
	return true;
}

/* Of two inputs. */
typedef struct wl_lint_report *command(const struct wl_lint_input *inputs, size_t count,
				       const struct wl_lint_options *options, wl_lint_sink *sink,
				       void *context);

static struct wl_lint_report *diff(const struct wl_lint_input *inputs, size_t count,
				   const struct wl_lint_options *options, wl_lint_sink *sink,
				   void *context)
{
	return wl_lint_diff(inputs, &inputs[count - 1], options, sink, context);
}

struct outcome {
	enum wl_lint_verdict status;
	uint64_t hash;
};

static struct outcome run(command *call, const struct wl_lint_input inputs[2],
			  const struct wl_lint_options *options, wl_lint_sink *sink)
{
	struct outcome outcome = { 0 };
	struct wl_lint_report *report = call(inputs, 2, options, sink, &outcome.hash);
	outcome.status = wl_lint_get_status(report);
	for (size_t i = 0; wl_lint_get_finding(report, i); i++)
		outcome.hash++;
	wl_lint_report_free(report);
	return outcome;
}

/* Without a format there is no sink. */
static void fail_each_allocation(command *call, const char *format, const char *flag)
{
	struct wl_bytes sound = assemble_kernel("gfx942", "s_nop 0\n");
	struct wl_bytes faulty = assemble_kernel("gfx942", ".rept 3\nv_readfirstlane_b32 s4, v0\n"
							   "global_load_dword v1, v2, s[4:5]\n"
							   "s_waitcnt vmcnt(0)\n.endr\n");
	const struct wl_lint_input inputs[] = { { "a", sound.data, sound.size },
						{ "b", faulty.data, faulty.size } };
	struct wl_lint_options *options = wl_lint_options_new();
	assert_true(!format || wl_lint_set(options, "format", format));
	assert_true(!flag || wl_lint_set(options, flag, NULL));
	wl_lint_sink *sink = format ? add_to_hash : NULL;
	struct outcome whole = run(call, inputs, options, sink);
	assert_int_not_equal(whole.status, WL_LINT_INCOMPLETE);

	long noticed = 0;
	for (long failing = 1; !countdown; failing++) {
		countdown = failing;
		struct outcome outcome = run(call, inputs, options, sink);
		if (outcome.status == WL_LINT_INCOMPLETE)
			noticed++;
		else if (outcome.status != whole.status || outcome.hash != whole.hash)
			fail_msg("%s changed silently at allocation %ld",
				 format ? format : "a report", failing);
	}
	countdown = 0;
	assert_true(noticed > 0);
	wl_lint_options_free(options);
	free_assembled(sound);
	free_assembled(faulty);
}

static void check_notices(void **state)
{
	(void)state;
	const char *formats[] = { NULL, "text", "json", "sarif", "github", "gcc" };
	for (size_t i = 0; i < WL_COUNT_OF(formats); i++)
		fail_each_allocation(wl_lint_check, formats[i], NULL);
	fail_each_allocation(wl_lint_check, "text", "record-baseline");
}

static void sched_notices(void **state)
{
	(void)state;
	const char *formats[] = { "text", "json", "html" };
	for (size_t i = 0; i < WL_COUNT_OF(formats); i++)
		fail_each_allocation(wl_lint_sched, formats[i], NULL);
}

static void diff_notices(void **state)
{
	(void)state;
	fail_each_allocation(diff, "text", NULL);
	fail_each_allocation(diff, "json", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(check_notices),
		cmocka_unit_test(sched_notices),
		cmocka_unit_test(diff_notices),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
