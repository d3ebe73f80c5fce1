/* The distances that depend on the processor and the first instruction: one short, and enough. */
#include <stdio.h>

#include "tests/support/checked.h"
#include "tests/support/test.h"

struct distance {
	const char *target, *first, *second, *rule;
	unsigned needed;
};

#define XDL_2_90A "v_mfma_f32_4x4x1f32 v[32:35], v0, v1, v[64:67]"
#define XDL_8_90A "v_mfma_f32_16x16x4f32 v[32:35], v0, v1, v[64:67]"
#define XDL_16_90A "v_mfma_f32_32x32x2f32 v[32:47], v0, v1, v[64:79]"
#define XDL_2 "v_mfma_f32_4x4x4_16b_f16 v[32:35], v[0:1], v[2:3], v[64:67]"
#define XDL_4 "v_mfma_f32_16x16x16_f16 v[32:35], v[0:1], v[2:3], v[64:67]"
#define XDL_8 "v_mfma_f32_32x32x8_f16 v[32:47], v[0:1], v[2:3], v[64:79]"
#define XDL_16 "v_mfma_f32_32x32x4_2b_f16 v[32:63], v[0:1], v[2:3], v[64:95]"
#define SGEMM_8 "v_mfma_f32_16x16x4_f32 v[32:35], v0, v1, v[64:67]"
#define DGEMM_SMALL "v_mfma_f64_4x4x4f64 v[32:33], v[0:1], v[2:3], v[64:65]"
#define DGEMM_LARGE "v_mfma_f64_16x16x4f64 v[32:39], v[0:1], v[2:3], v[64:71]"
#define FP4 "v_mfma_f32_16x16x128_f8f6f4 v[32:35], v[0:3], v[8:11], 0 cbsz:4 blgp:4"
#define FP8 "v_mfma_f32_16x16x128_f8f6f4 v[32:35], v[0:7], v[8:11], 0 blgp:4"
#define ACC_2 "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[16:19]"
#define ACC_16 "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[16:31]"

#define READ "v_mov_b32 v100, v32"
#define WRITE "v_mov_b32 v32, 0"
#define STORE "ds_write_b32 v100, v32"
#define WRITE_C "v_mov_b32 v64, 0"
#define XDL_OVER "v_mfma_f32_16x16x16f16 v[100:103], v[0:1], v[2:3], v[30:33]"
#define DGEMM_OVER "v_mfma_f64_16x16x4f64 v[100:107], v[0:1], v[2:3], v[26:33]"

static const struct distance wait_states[] = {
	{ "gfx90a", XDL_2_90A, READ, "mfma-valu-read", 5 },
	{ "gfx90a", XDL_8_90A, READ, "mfma-valu-read", 11 },
	{ "gfx90a", XDL_8_90A, "v_add_f32 v32, v32, v0", "mfma-valu-read", 11 },
	{ "gfx90a", XDL_16_90A, STORE, "mfma-memory-read", 19 },
	{ "gfx90a", XDL_8_90A, XDL_OVER, "mfma-overlap-c", 8 },
	{ "gfx90a", XDL_8_90A, DGEMM_OVER, "mfma-overlap-c", 9 },
	{ "gfx90a", XDL_16_90A, WRITE_C, "mfma-c-overwrite", 15 },
	{ "gfx90a", DGEMM_SMALL, READ, "mfma-valu-read", 6 },
	{ "gfx90a", DGEMM_SMALL, STORE, "mfma-memory-read", 9 },
	{ "gfx90a", DGEMM_SMALL, DGEMM_OVER, "mfma-overlap-c", 4 },
	{ "gfx90a", DGEMM_SMALL, "v_mfma_f64_4x4x4f64 v[32:33], v[0:1], v[2:3], v[32:33]",
	  "mfma-same-c", 4 },
	{ "gfx90a", DGEMM_LARGE, READ, "mfma-valu-read", 11 },
	{ "gfx90a", DGEMM_LARGE, STORE, "mfma-memory-read", 18 },
	{ "gfx942", XDL_2, READ, "mfma-valu-read", 5 },
	{ "gfx942", XDL_8, WRITE, "mfma-valu-write", 11 },
	{ "gfx942", XDL_16, READ, "mfma-valu-read", 19 },
	{ "gfx942", XDL_8, XDL_OVER, "mfma-overlap-c", 9 },
	{ "gfx942", SGEMM_8, READ, "mfma-valu-read", 10 },
	{ "gfx942", SGEMM_8, DGEMM_OVER, "mfma-overlap-c", 8 },
	{ "gfx942", DGEMM_LARGE, DGEMM_OVER, "mfma-overlap-c", 9 },
	{ "gfx950", XDL_2, READ, "mfma-valu-read", 5 },
	{ "gfx950", XDL_2, XDL_OVER, "mfma-overlap-c", 4 },
	{ "gfx950", XDL_2, DGEMM_OVER, "mfma-overlap-c", 3 },
	{ "gfx950", XDL_4, READ, "mfma-valu-read", 8 },
	{ "gfx950", XDL_4, DGEMM_OVER, "mfma-overlap-c", 6 },
	{ "gfx950", XDL_16, STORE, "mfma-memory-read", 20 },
	{ "gfx950", FP4, READ, "mfma-valu-read", 8 },
	{ "gfx950", FP8, READ, "mfma-valu-read", 12 },
	{ "gfx950", DGEMM_LARGE, READ, "mfma-valu-read", 19 },
	{ "gfx950", DGEMM_LARGE, WRITE, "mfma-valu-write", 11 },
	{ "gfx950", DGEMM_LARGE, DGEMM_OVER, "mfma-overlap-c", 17 },
	{ "gfx908", ACC_2, "v_accvgpr_read_b32 v2, a0", "acc-read", 4 },
	{ "gfx908", ACC_16, "v_accvgpr_read_b32 v2, a0", "acc-read", 18 },
	{ "gfx908", ACC_16, "v_accvgpr_write_b32 a0, v2", "acc-write", 15 },
	{ "gfx908", ACC_16, "v_accvgpr_write_b32 a16, v2", "acc-c-overwrite", 13 },
	{ "gfx908", "v_accvgpr_write_b32 a16, v2", ACC_2, "acc-write-use", 1 },
	{ "gfx803", "flat_store_dwordx3 v[0:1], v[32:34]", WRITE, "store-data-overwrite", 1 },
};

#define WMMA(shape) "v_wmma_" shape " v[32:39], v[0:7], v[8:15], v[32:39]"
#define SWMMAC "v_swmmac_f32_16x16x64_f16 v[32:39], v[0:7], v[8:23], v24"

static const struct distance valu_slots[] = {
	{ "gfx1250", WMMA("f32_16x16x64_fp8_fp8"), READ, "wmma-coexec-valu", 1 },
	{ "gfx1250", WMMA("f32_16x16x32_bf16"), WRITE, "wmma-coexec-valu", 4 },
	{ "gfx1250", WMMA("i32_16x16x64_iu8"), READ, "wmma-coexec-valu", 8 },
	{ "gfx1250", SWMMAC, "v_mov_b32 v24, 0", "wmma-coexec-valu", 2 },
	{ "gfx1251", WMMA("i32_16x16x64_iu8"), READ, "wmma-coexec-valu", 16 },
};

static void expect_distance(const struct distance *distance, const char *filler)
{
	const char *format = "%s\n.rept %u\n%s\n.endr\n%s";
	char body[512];
	/* The name of a finding does not depend on how much is missing. */
	snprintf(body, sizeof(body), format, distance->first, 0U, filler, distance->second);
	expect_finding(distance->target, distance->rule, NULL, body);
	snprintf(body, sizeof(body), format, distance->first, distance->needed - 1, filler,
		 distance->second);
	expect_finding(distance->target, distance->rule, filler, body);
	snprintf(body, sizeof(body), format, distance->first, distance->needed, filler,
		 distance->second);
	expect_clean(distance->target, body);
}

static void wait_states_match_the_tables(void **state)
{
	(void)state;
	for (size_t n = 0; n < WL_COUNT_OF(wait_states); n++)
		expect_distance(&wait_states[n], "s_nop 0");
}

static void valu_slots_match_the_tables(void **state)
{
	(void)state;
	for (size_t n = 0; n < WL_COUNT_OF(valu_slots); n++)
		expect_distance(&valu_slots[n], "v_nop");
}

static void the_shortest_path_counts(void **state)
{
	(void)state;
	const struct found *found =
		expect_finding("gfx942", "mfma-valu-read", "s_nop 4",
			       XDL_4 "\ns_cbranch_scc1 1f\ns_nop 7\n1: s_nop 0\n" READ);
	assert_string_equal(found->between, "2 wait states, by the branch at 0x8: used after 12 "
					    "cycles at the least; it needs 32");
}

static void a_back_edge_counts(void **state)
{
	(void)state;
	expect_finding("gfx942", "mfma-valu-read", "s_nop 5",
		       "1: " READ "\n" XDL_4 "\ns_cbranch_scc1 1b");
}

static void a_nearer_mfma_does_not_hide_a_longer_one(void **state)
{
	(void)state;
	const struct found *found = expect_finding(
		"gfx942", "mfma-valu-read", "s_nop 10",
		XDL_16 "\nv_mfma_f32_4x4x1_16b_f32 v[32:35], v0, v1, 0\ns_nop 6\n" READ);
	assert_int_equal(found->cause_address, 0);
}

static void one_missing_guard_is_one_finding(void **state)
{
	(void)state;
	expect_finding("gfx942", "mfma-valu-read", "s_nop 6",
		       XDL_4 "\n" READ "\nv_mov_b32 v101, v33");
}

static void the_guard_of_a_note_hides_no_error(void **state)
{
	(void)state;
	const struct checked *checked =
		check_kernel("gfx942", "v_cmpx_eq_u32 vcc, v0, v1\nglobal_store_dword v0, v1, "
				       "s[0:1]\nv_readfirstlane_b32 s4, v2");
	assert_int_equal(checked->count, 2);
	assert_string_equal(checked->findings[1].rule, "valu-exec-lane");
	assert_string_equal(checked->findings[1].fix, "s_nop 2");
}

static void s_nop_counts_only_its_low_bits(void **state)
{
	(void)state;
	expect_finding("gfx942", "mfma-valu-read", "s_nop 5", XDL_4 "\ns_nop 16\n" READ);
}

static void a_long_guard_takes_two_nops(void **state)
{
	(void)state;
	expect_finding("gfx950", "mfma-valu-read", "s_nop 15\ns_nop 3", XDL_16 "\n" READ);
}

static void what_only_llvm_asks_for_is_silent(void **state)
{
	(void)state;
	expect_clean("gfx942", "v_pk_add_f32 v[0:1], v[2:3], v[4:5]\nv_mov_b32 v6, v0");
	expect_clean("gfx942", "v_add_co_u32 v0, vcc, v1, v2\nv_addc_co_u32 v3, vcc, v4, v5, vcc");
	expect_clean("gfx942", "v_mov_b32 v1, 0\nv_add_f32_dpp v2, v0, v1 quad_perm:[1,0,3,2]");
	expect_clean("gfx90a:xnack-",
		     "s_load_dword s4, s[0:1], 0\ns_load_dwordx2 s[0:1], s[0:1], 8");
}

static void an_sgpr_counts_from_its_newest_writer(void **state)
{
	(void)state;
	expect_clean("gfx942", "v_readlane_b32 s4, v0, 3\n"
			       "s_and_b32 s4, s4, 15\n"
			       "v_add_u32 v1, s4, v1\n");
	expect_finding("gfx942", "valu-sgpr-valu", "s_nop 0",
		       "v_readlane_b32 s4, v0, 3\n"
		       "s_and_b32 s5, s4, 15\n"
		       "v_add_u32 v1, s4, v1\n");
}

static void the_vector_result_of_a_carry_needs_no_distance(void **state)
{
	(void)state;
	expect_clean("gfx900", "v_add_co_u32 v2, vcc, v0, v1\nglobal_store_dword v0, v2, s[4:5]");
}

static void a_second_transcendental_ends_trans_use(void **state)
{
	(void)state;
	expect_clean("gfx1100",
		     "v_sqrt_f32 v0, v1\nv_rcp_f32 v2, v1\nv_rcp_f32 v3, v1\nv_mov_b32 v4, v0");
	expect_clean("gfx1100", "v_sqrt_f32 v0, v1\n.rept 6\nv_nop\n.endr\nv_mov_b32 v4, v0");
	expect_clean("gfx1150", "v_sqrt_f32 v0, v1\nv_mov_b32 v4, v0");
	expect_finding("gfx11-generic", "trans-use", NULL, "v_sqrt_f32 v0, v1\nv_mov_b32 v4, v0");
}

static void partial_forwarding_has_two_windows(void **state)
{
	(void)state;
	const char *format =
		"// wave64\nv_mov_b32 v0, 0\n.rept %u\nv_nop\n.endr\ns_mov_b64 exec, s[0:1]\n"
		"v_mov_b32 v1, 0\n.rept %u\nv_nop\n.endr\nv_add_f32 v2, v0, v1";
	char body[256];
	snprintf(body, sizeof(body), format, 2U, 4U);
	expect_finding("gfx1100", "partial-forwarding", NULL, body);
	snprintf(body, sizeof(body), format, 3U, 4U);
	expect_clean("gfx1100", body);
	snprintf(body, sizeof(body), format, 2U, 5U);
	expect_clean("gfx1100", body);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wait_states_match_the_tables),
		cmocka_unit_test(valu_slots_match_the_tables),
		cmocka_unit_test(the_shortest_path_counts),
		cmocka_unit_test(a_back_edge_counts),
		cmocka_unit_test(a_nearer_mfma_does_not_hide_a_longer_one),
		cmocka_unit_test(one_missing_guard_is_one_finding),
		cmocka_unit_test(the_guard_of_a_note_hides_no_error),
		cmocka_unit_test(s_nop_counts_only_its_low_bits),
		cmocka_unit_test(a_long_guard_takes_two_nops),
		cmocka_unit_test(what_only_llvm_asks_for_is_silent),
		cmocka_unit_test(an_sgpr_counts_from_its_newest_writer),
		cmocka_unit_test(the_vector_result_of_a_carry_needs_no_distance),
		cmocka_unit_test(a_second_transcendental_ends_trans_use),
		cmocka_unit_test(partial_forwarding_has_two_windows),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
