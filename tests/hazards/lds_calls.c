/* LDS accesses, waits and barriers inside subroutines count as they would in the caller. */
#include "tests/support/checked.h"
#include "tests/support/test.h"

/* v1 is a work-item's own dword, and v2 that of one in the other wave. */
#define START "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\n"
#define WRITE "ds_write_b32 v1, v0\n"
#define WAIT "s_waitcnt lgkmcnt(0)\n"
#define BARRIER "s_barrier\n"
#define READ "ds_read_b32 v3, v2\n"
#define CALL "s_call_b64 s[4:5], 1f\n"
#define CALLEE(body) "s_endpgm\n1: " body "s_setpc_b64 s[4:5]\n"

static void a_wait_in_a_callee_serves_the_caller(void **state)
{
	(void)state;
	expect_clean("gfx942", START WRITE CALL BARRIER READ CALLEE(WAIT));
	expect_clean("gfx942", START WRITE CALL READ CALLEE(WAIT BARRIER));
}

static void a_race_crosses_into_and_out_of_a_callee(void **state)
{
	(void)state;
	expect_finding("gfx942", "lds-write-barrier", NULL, START WRITE CALL READ CALLEE(BARRIER));
	expect_finding("gfx942", "lds-write-barrier", NULL, START CALL BARRIER READ CALLEE(WRITE));
	expect_finding("gfx942", "lds-write-barrier", NULL, START CALL CALLEE(WRITE BARRIER READ));
}

static void each_call_has_its_own_addresses(void **state)
{
	(void)state;
#define MOVE_ON "v_add_u32 v1, 0x2000, v1\n"
	expect_clean("gfx942", START CALL WAIT MOVE_ON CALL BARRIER READ CALLEE(WRITE));
	expect_finding("gfx942", "lds-write-barrier", NULL,
		       START CALL MOVE_ON CALL BARRIER READ CALLEE(WRITE));
}

static void endless_recursion_is_counted_as_undecided(void **state)
{
	(void)state;
	const struct checked *checked =
		check_kernel("gfx942", START CALL CALLEE(WRITE WAIT "s_call_b64 s[4:5], 1b\n"));
	assert_int_equal(checked->undecided, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_in_a_callee_serves_the_caller),
		cmocka_unit_test(a_race_crosses_into_and_out_of_a_callee),
		cmocka_unit_test(each_call_has_its_own_addresses),
		cmocka_unit_test(endless_recursion_is_counted_as_undecided),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
