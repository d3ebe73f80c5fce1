/* The time between a cause and its use, and the risk and severity that follow from it. */
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define TIMES(count, line) ".rept " #count "\n" line "\n.endr\n"
#define MFMA "v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[2:3], 0\n"
#define OTHER_MFMA "v_mfma_f32_16x16x16f16 v[8:11], v[0:1], v[2:3], 0\n"
#define READ "ds_read_b32 v1, v0\n"
#define USE "v_mov_b32 v2, v1\n"
#define LONG_PAUSE TIMES(40, "s_nop 7")

static const struct found *expect_risk(const char *target, enum wl_risk risk, const char *body)
{
	static const enum wl_severity severities[] = {
		[WL_RISK_COVERED] = WL_NOTE,	 [WL_RISK_UNLIKELY] = WL_WARNING,
		[WL_RISK_UNPROVED] = WL_WARNING, [WL_RISK_RACY] = WL_ERROR,
		[WL_RISK_EXPOSED] = WL_ERROR,
	};
	const struct checked *checked = check_kernel(target, body);
	assert_int_equal(checked->count, 1);
	assert_int_equal(checked->findings->risk, risk);
	assert_int_equal(checked->findings->severity, severities[risk]);
	return checked->findings;
}

static void a_missing_wait_is_ranked_by_the_time_that_passes(void **state)
{
	(void)state;
	assert_string_equal(
		expect_risk("gfx942", WL_RISK_EXPOSED, READ TIMES(11, "s_nop 0") USE)->between,
		"as few as 11 instructions: used after 48 cycles at the least; an LDS read takes "
		"52 or more");
	expect_risk("gfx942", WL_RISK_RACY, READ TIMES(12, "s_nop 0") USE);
	expect_risk("gfx942", WL_RISK_RACY, READ TIMES(39, "s_nop 7") USE);
	expect_risk("gfx942", WL_RISK_UNLIKELY, READ LONG_PAUSE USE);
	expect_risk("gfx942", WL_RISK_RACY, "global_load_dword v1, v0, s[0:1]\n" LONG_PAUSE USE);
}

static void the_quickest_path_counts(void **state)
{
	(void)state;
	expect_risk("gfx942", WL_RISK_EXPOSED,
		    READ "s_cbranch_scc0 .Lskip\n" LONG_PAUSE ".Lskip:\n" USE);
}

static void only_a_measured_processor_is_given_the_benefit(void **state)
{
	(void)state;
	assert_non_null(strstr(expect_risk("gfx90a", WL_RISK_RACY, READ LONG_PAUSE USE)->between,
			       "is assumed to take"));
#define DPP_AFTER_TRANS "v_mov_b32 v1, 0\nv_exp_f32 v3, v4\nv_mov_b32 v2, v1 quad_perm:[1,0,3,2]\n"
	expect_risk("gfx942", WL_RISK_COVERED, DPP_AFTER_TRANS);
	expect_risk("gfx90a", WL_RISK_EXPOSED, DPP_AFTER_TRANS);
	/* The guides give the passes of a matrix instruction. */
	expect_risk("gfx90a", WL_RISK_COVERED, MFMA OTHER_MFMA "s_nop 2\nv_mov_b32 v16, v4\n");
	expect_risk("gfx90a", WL_RISK_EXPOSED, MFMA OTHER_MFMA "s_nop 1\nv_mov_b32 v16, v4\n");
}

static void a_softened_finding_hides_nothing_graver(void **state)
{
	(void)state;
	/* The first use's wait is for the young read too. */
	const struct checked *checked = check_kernel(
		"gfx942", READ LONG_PAUSE "ds_read_b32 v3, v0\n" USE "v_mov_b32 v4, v3\n");
	assert_int_equal(checked->findings[checked->count - 1].severity, WL_ERROR);
	/* A wait for 0 would complete the scalar load as well. */
	checked = check_kernel("gfx942", READ LONG_PAUSE "s_load_dword s4, s[0:1], 0\n" USE
							 "s_mov_b32 s5, s4\n");
	assert_int_equal(checked->findings[checked->count - 1].severity, WL_ERROR);
	/* The first reader is covered, and its guard would have stood before the second. */
	checked = check_kernel("gfx90a", MFMA OTHER_MFMA "s_nop 2\nv_mov_b32 v16, v4\n"
							 "s_nop 4\nv_mov_b32 v17, v8\n");
	assert_int_equal(checked->count, 2);
	assert_int_equal(checked->findings[0].severity, WL_NOTE);
	assert_int_equal(checked->findings[1].severity, WL_ERROR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_missing_wait_is_ranked_by_the_time_that_passes),
		cmocka_unit_test(the_quickest_path_counts),
		cmocka_unit_test(only_a_measured_processor_is_given_the_benefit),
		cmocka_unit_test(a_softened_finding_hides_nothing_graver),
	};
	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
