/* Calls, computed jumps and code that nothing reaches, seen through the hazards that they carry. */
#include <stdio.h>

#include "tests/support/assemble.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define LOAD "ds_read_b32 v1, v0\n"
#define OTHER_LOAD "ds_read_b32 v5, v0\n"
#define USE "v_mov_b32 v2, v1\n"
#define WAIT "s_waitcnt lgkmcnt(0)\n"
#define CALL(label) "s_call_b64 s[4:5], " label "\n"
#define RETURN "s_setpc_b64 s[4:5]\n"
#define END "s_endpgm\n"
#define MFMA "v_mfma_f32_32x32x8_f16 v[32:47], v[8:9], v[10:11], 0\n"

static void a_subroutine_returns_to_its_own_caller(void **state)
{
	(void)state;
	expect_clean("gfx942", CALL("1f") USE LOAD CALL("1f") WAIT USE END "1: " RETURN);
	expect_finding("gfx942", "wait-raw", NULL,
		       CALL("1f") USE LOAD CALL("1f") USE END "1: " RETURN);
	expect_clean("gfx942", CALL("1f") "v_mov_b32 v2, v32\n" MFMA CALL("1f") END "1: " RETURN);
	expect_finding("gfx942", "mfma-valu-read", "s_nop 8",
		       CALL("1f") MFMA CALL("1f") "v_mov_b32 v2, v32\n" END "1: " RETURN);
}

static void a_summary_counts_what_the_callee_issues_and_awaits(void **state)
{
	(void)state;
#define BUSY "1: " OTHER_LOAD "s_waitcnt lgkmcnt(2)\n" RETURN
	expect_clean("gfx942",
		     CALL("1f") USE LOAD CALL("1f") "s_waitcnt lgkmcnt(1)\n" USE END BUSY);
	expect_finding("gfx942", "wait-raw", "s_waitcnt lgkmcnt(1)", LOAD CALL("1f") USE END BUSY);
	expect_clean("gfx942", LOAD OTHER_LOAD CALL("1f") USE END BUSY);
	expect_finding("gfx942", "wait-raw", "s_waitcnt lgkmcnt(0)",
		       CALL("1f") "v_mov_b32 v2, v5\n" END BUSY);
}

static void calls_nest_and_recur(void **state)
{
	(void)state;
#define OUTER "1: s_mov_b64 s[6:7], s[4:5]\n" CALL("2f") "s_setpc_b64 s[6:7]\n"
	expect_clean("gfx942", CALL("1f") USE LOAD CALL("1f") END OUTER "2: " RETURN);
	expect_clean("gfx942", LOAD CALL("1f") USE END OUTER "2: " WAIT RETURN);
	expect_finding("gfx942", "wait-raw", NULL, LOAD CALL("1f") END OUTER "2: " USE RETURN);
	expect_finding("gfx942", "wait-raw", NULL,
		       CALL("1f") USE END
		       "1: s_cbranch_scc0 2f\n" CALL("1b") "v_readlane_b32 s4, v9, 0\n" RETURN
							   "2: " LOAD RETURN);
}

#define FROM_PC "s_getpc_b64 s[4:5]\n0:\n"
#define ADD_AND_JUMP(offset) "s_add_u32 s4, s4, " offset "\ns_addc_u32 s5, s5, 0\n" RETURN

static void a_jump_goes_to_each_value_of_its_register(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", NULL,
		       LOAD FROM_PC "s_mov_b32 s6, 1f - 0b\ns_cmov_b32 s6, 2f - 0b\n" ADD_AND_JUMP(
			       "s6") "1: " END "2: " USE);
	expect_finding("gfx942", "wait-raw", NULL,
		       LOAD FROM_PC "s_and_b32 s6, s7, 3\ns_lshl_b32 s6, s6, 2\ns_add_u32 s6, s6, "
				    "1f - 0b\n" ADD_AND_JUMP("s6") "1: " END END END USE);
	/* Each base stays with its offset: mixed, they would land in the data. */
	expect_clean("gfx942",
		     "s_cbranch_scc1 1f\n" FROM_PC "s_mov_b32 s6, 3f - 0b\ns_branch 2f\n1: " FROM_PC
		     "s_mov_b32 s6, 3f - 0b\n2: " ADD_AND_JUMP("s6") ".fill 8, 4, -1\n3: " END
								     ".fill 8, 4, -1");
}

static void coroutines_are_plain_jumps(void **state)
{
	(void)state;
#define YIELD "s_swappc_b64 s[4:5], s[4:5]\n"
	expect_finding("gfx942", "wait-raw", NULL, CALL("1f") YIELD USE END "1: " YIELD LOAD YIELD);
	expect_clean("gfx942", CALL("1f") USE YIELD END "1: " YIELD LOAD YIELD);
}

static void a_jump_that_may_land_in_unreached_code_is_not_checked(void **state)
{
	(void)state;
	expect_problem("gfx942", "cannot be worked out",
		       "// no descriptor\n" FROM_PC ADD_AND_JUMP("s6") USE);
	expect_problem("gfx942", "nothing else reaches", "s_swappc_b64 s[4:5], s[6:7]\n" END USE);
	expect_clean("gfx942", "s_swappc_b64 s[4:5], s[6:7]\n");
}

static void code_under_a_label_is_a_function_of_its_own(void **state)
{
	(void)state;
	const struct found *found =
		expect_finding("gfx942", "wait-raw", NULL, END "second: " LOAD USE);
	assert_string_equal(found->function, "second");
	const struct checked *checked = check_kernel("gfx942", END "table: .long -1, -1, -1\n");
	assert_string_equal(checked->problem, "");
	assert_int_equal(checked->unreached_bytes, 16);
	/* This joins the function again, so it is dead code of that. */
	checked = check_kernel("gfx942", "s_branch 1f\ndead: " LOAD "1: " USE);
	assert_int_equal(checked->count, 0);
	assert_int_equal(checked->unreached_bytes, 8);
	expect_problem("gfx942", "into the middle",
		       END "second: s_cbranch_scc1 1\ns_mov_b32 s0, 0xbf800001\n");
	/* The literal is s_setpc_b64 s[4:5]. */
	expect_problem("gfx942", "into the middle",
		       "s_getpc_b64 s[4:5]\ns_cbranch_scc1 1\ns_mov_b32 s0, 0xbe801d04\n" END);
}

static const struct checked *check_with_callee(const char *caller, const char *callee)
{
	char source[1024];
	snprintf(source, sizeof(source),
		 ".type k,@function\nk: %s" END ".size k, .-k\n"
		 ".type f,@function\nf: %s s_setpc_b64 s[30:31]\n.size f, .-f\n",
		 caller, callee);
	struct wl_bytes image = assemble("gfx942", source);
	static const char *const convention[] = { "wait-entry", "wait-return" };
	const struct checked *checked =
		check_object(image, &(struct wl_check_options){ .severity = WL_WARNING,
								.disabled = convention,
								.disabled_count = 2 });
	free_assembled(image);
	assert_string_equal(checked->problem, "");
	return checked;
}

static void hazards_cross_calls_to_other_functions(void **state)
{
	(void)state;
#define CALL_F "s_call_b64 s[30:31], f\n"
#define DRAIN "s_waitcnt 0\n"
#define LONG ".rept 500\nv_nop\n.endr\n"
	const char *const broken[][3] = {
		{ MFMA CALL_F, DRAIN "v_mov_b32 v0, v32\n" LONG, "mfma-valu-read" },
		{ CALL_F "v_mov_b32 v0, v32\n", DRAIN LONG MFMA, "mfma-valu-read" },
		{ LOAD CALL_F, LONG USE, "wait-raw" },
		{ LOAD CALL_F USE, LONG, "wait-raw" },
		{ CALL_F USE, LOAD LONG, "wait-raw" },
	};
	for (size_t n = 0; n < WL_COUNT_OF(broken); n++) {
		const struct checked *checked = check_with_callee(broken[n][0], broken[n][1]);
		assert_int_equal(checked->count, 1);
		assert_string_equal(checked->findings[0].rule, broken[n][2]);
		assert_string_equal(checked->findings[0].function, "k");
		assert_false(checked->findings[0].in_llvm22);
	}
	assert_int_equal(check_with_callee(LOAD CALL_F USE, DRAIN USE LONG)->count, 0);
	assert_int_equal(check_with_callee(LOAD CALL_F USE, LONG WAIT)->count, 0);
	/* What is wrong in the callee alone is reported once. */
	assert_int_equal(check_with_callee(CALL_F CALL_F, LOAD USE)->count, 1);
}

/* Code at 1 that goes back to 4 bytes past the s_getpc, as MIOpen's Winograd kernels do. */
#define VISIT "s_getpc_b64 s[10:11]\ns_branch 1f\n"
#define GO_BACK "s_add_u32 s4, s10, 4\ns_addc_u32 s5, s11, 0\n" RETURN

static void a_return_through_s_getpc_goes_to_its_own_caller(void **state)
{
	(void)state;
	expect_clean("gfx942", VISIT USE LOAD VISIT WAIT USE END "1: " GO_BACK);
	assert_int_equal(expect_finding("gfx942", "wait-raw", NULL,
					VISIT USE LOAD VISIT USE END "1: " GO_BACK)
				 ->severity,
			 WL_ERROR);
}

static void an_offset_that_grows_between_visits_stays_with_its_caller(void **state)
{
	(void)state;
	expect_clean("gfx942", "s_mov_b32 s12, 0\n" VISIT "s_add_u32 s12, s12, 4\n" VISIT
			       "s_nop 0\n" END "1: s_add_u32 s10, s10, s12\n" GO_BACK);
}

static void a_jump_that_only_may_go_there_proves_nothing(void **state)
{
	(void)state;
	const struct found *found = expect_finding(
		"gfx942", "wait-raw", NULL,
		"s_getpc_b64 s[4:5]\n0: " LOAD "s_mov_b32 s6, 1f - 0b\ns_cmov_b32 s6, 2f - 0b\n"
		"s_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\n" RETURN "1: " WAIT "2: " USE END);
	assert_int_equal(found->severity, WL_WARNING);
}

static void an_offset_that_no_launch_sets_is_no_target(void **state)
{
	(void)state;
#define JUMP_BY_S50 "s_add_u32 s4, s4, s50\ns_addc_u32 s5, s5, 0\n" RETURN "2: " END
	expect_clean("gfx942", "s_getpc_b64 s[4:5]\n0: s_cmov_b32 s50, 2f - 0b\n" JUMP_BY_S50);
	expect_problem("gfx942", "cannot be worked out", "s_getpc_b64 s[4:5]\n" JUMP_BY_S50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_subroutine_returns_to_its_own_caller),
		cmocka_unit_test(a_summary_counts_what_the_callee_issues_and_awaits),
		cmocka_unit_test(calls_nest_and_recur),
		cmocka_unit_test(a_jump_goes_to_each_value_of_its_register),
		cmocka_unit_test(coroutines_are_plain_jumps),
		cmocka_unit_test(a_return_through_s_getpc_goes_to_its_own_caller),
		cmocka_unit_test(an_offset_that_grows_between_visits_stays_with_its_caller),
		cmocka_unit_test(a_jump_that_only_may_go_there_proves_nothing),
		cmocka_unit_test(an_offset_that_no_launch_sets_is_no_target),
		cmocka_unit_test(a_jump_that_may_land_in_unreached_code_is_not_checked),
		cmocka_unit_test(code_under_a_label_is_a_function_of_its_own),
		cmocka_unit_test(hazards_cross_calls_to_other_functions),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
