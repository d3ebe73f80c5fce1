/* Missing barriers: what races, what does not, and what is only counted. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/assemble.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define REQUIRED ".reqd_workgroup_size: [256, 1, 1], "
#define BOUNDS_ONLY ""

/* v1 is a work-item's own dword, v2 that of one in another wave, s8 the wave, s4 an argument. */
static const char frame[] =
	".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n"
	"s_load_dwordx4 s[4:7], s[0:1], 0\n"
	"v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x200, v1\n"
	"v_readfirstlane_b32 s8, v0\ns_lshr_b32 s8, s8, 6\ns_mov_b32 s9, 0\n"
	"s_waitcnt lgkmcnt(0)\n"
	"global_load_dword v3, v1, s[6:7]\ns_waitcnt vmcnt(0)\nv_mov_b32 v4, 0\n"
	"%s\n"
	"s_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v4, s[6:7]\ns_endpgm\n"
	".Lend:\n.size k, .Lend-k\n.rodata\n.p2align 6\n.amdhsa_kernel k\n"
	".amdhsa_group_segment_fixed_size 4096\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
	".amdhsa_next_free_vgpr 16\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel\n"
	".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
	"  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, "
	".group_segment_fixed_size: 4096, .private_segment_fixed_size: 0, .wavefront_size: 64, "
	".sgpr_count: 16, .vgpr_count: 16, %s.max_flat_workgroup_size: 256 }\n"
	"...\n.end_amdgpu_metadata\n";

#define WRITE "ds_write_b32 v1, v3\n"
#define READ "ds_read_b32 v5, v2\ns_waitcnt lgkmcnt(0)\nv_add_f32 v4, v4, v5\n"
#define BARRIER "s_waitcnt lgkmcnt(0)\ns_barrier\n"
#define AGAIN(label) "s_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, s4\ns_cbranch_scc1 " label "\n"

struct outcome {
	size_t races, undecided;
	struct found first;
};

static struct outcome check_launched(const char *size, const char *body)
{
	char *source = NULL;
	assert_true(asprintf(&source, frame, body, size) > 0);
	struct wl_bytes image = assemble("gfx906", source);
	struct wl_check_options options = options_for(WL_WARNING, true);
	const struct checked *checked = check_object(image, &options);
	struct outcome outcome = { .undecided = checked->undecided };
	assert_string_equal(checked->problem, "");
	for (size_t n = 0; n < checked->count; n++)
		if (!strcmp(checked->findings[n].rule, "barrier-missing") && !outcome.races++)
			outcome.first = checked->findings[n];
	free_assembled(image);
	free(source);
	return outcome;
}

static size_t races_in(const char *body)
{
	return check_launched(REQUIRED, body).races;
}

static void expect_undecided(const char *size, const char *body)
{
	struct outcome outcome = check_launched(size, body);
	assert_int_equal(outcome.races, 0);
	assert_true(outcome.undecided > 0);
}

static void a_wait_is_no_cure(void **state)
{
	(void)state;
	struct outcome outcome = check_launched(REQUIRED, WRITE "s_waitcnt lgkmcnt(0)\n" READ READ);
	assert_int_equal(outcome.races, 1);
	assert_int_equal(outcome.first.severity, WL_ERROR);
	assert_string_equal(outcome.first.message, "wave 0 reads LDS that wave 2 writes, with no "
						   "barrier between (4 bytes at offset 0x200)");
	assert_string_equal(outcome.first.fix, "");
	assert_non_null(strstr(outcome.first.help, "__syncthreads()"));
	outcome = check_launched(REQUIRED, WRITE BARRIER READ);
	assert_int_equal(outcome.races + outcome.undecided, 0);
}

static void harmless_sharing_is_left_alone(void **state)
{
	(void)state;
	assert_int_equal(races_in("v_xor_b32 v2, 0x80, v1\n" WRITE READ), 0);
	assert_int_equal(races_in("ds_add_u32 v1, v3\nds_add_u32 v2, v3\n"), 0);
	assert_int_equal(races_in("ds_add_u32 v1, v3\n" READ), 1);
	assert_int_equal(races_in("ds_write_b32 v1, v4\nds_write_b32 v2, v4\n"), 0);
	assert_int_equal(races_in("ds_write_b32 v1, v4\nds_write_b32 v2, v3\n"), 1);
	assert_int_equal(races_in("ds_write_b32 v4, v0\n"), 1);
	expect_undecided(REQUIRED, "ds_write_b32 v4, v3\n");
}

static void back_edges_and_buffers_are_followed(void **state)
{
	(void)state;
#define SWAP "v_xor_b32 v1, 0x400, v1\nv_xor_b32 v2, 0x400, v2\n"
	assert_int_equal(races_in(".Ltop:\n" WRITE BARRIER READ AGAIN(".Ltop")), 1);
	assert_int_equal(races_in(".Ltop:\n" WRITE BARRIER READ BARRIER AGAIN(".Ltop")), 0);
	assert_int_equal(races_in(".Ltop:\n" WRITE BARRIER READ SWAP AGAIN(".Ltop")), 0);
}

static void code_after_a_long_loop_is_reached(void **state)
{
	(void)state;
	assert_int_equal(
		races_in("s_movk_i32 s4, 1000\n.Ltop:\n" BARRIER AGAIN(".Ltop") WRITE READ), 1);
}

static void paths_that_cannot_run_are_no_witness(void **state)
{
	(void)state;
#define TWO_TESTS(second)                                                                          \
	"s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 .La\n" WRITE ".La:\n" second                           \
	"\ns_cbranch_scc1 .Lb\n" READ ".Lb:\n"
	assert_int_equal(races_in(TWO_TESTS("s_cmp_lg_u32 s4, 0")), 0);
	assert_int_equal(races_in(TWO_TESTS("s_cmp_lg_u32 s5, 0")), 1);
	/* What one wave alone may do casts no doubt on what all do after it, unless it moves them.
	 */
#define IF_NAMED(side) "s_cmp_eq_u32 s4, s8\ns_cbranch_scc0 .La\n" side "\n.La:\n" WRITE READ
	assert_int_equal(races_in(IF_NAMED("v_mov_b32 v3, 0")), 1);
	expect_undecided(REQUIRED, IF_NAMED("v_mov_b32 v2, v1"));
	/* Only one wave can be the one that an argument names. */
	expect_undecided(REQUIRED, "s_cmp_eq_u32 s4, s8\ns_cbranch_scc0 .La\n" WRITE READ ".La:\n");
	expect_undecided(REQUIRED,
			 "v_cmp_gt_u32 vcc, s4, v0\ns_and_b64 exec, exec, vcc\n" WRITE READ);
}

static void the_last_prefetch_is_not_used(void **state)
{
	(void)state;
#define PREFETCH                                                                                   \
	"v_mov_b32 v5, 0\n.Ltop:\ns_waitcnt lgkmcnt(0)\nv_add_f32 v4, v4, v5\n"                    \
	"ds_read_b32 v5, v2\n" AGAIN(".Ltop") WRITE
	assert_int_equal(races_in(PREFETCH), 0);
	assert_int_equal(races_in(PREFETCH "s_waitcnt lgkmcnt(0)\nv_add_f32 v4, v4, v5\n"), 1);
}

static void staggered_groups_are_decided(void **state)
{
	(void)state;
#define STAGGERED(loop)                                                                            \
	"s_cmp_lt_u32 s8, 2\ns_cbranch_scc1 .Ltop\ns_barrier\n.Ltop:\n" loop AGAIN(".Ltop")
	assert_int_equal(races_in(STAGGERED(WRITE BARRIER BARRIER READ BARRIER BARRIER)), 0);
	assert_true(races_in(STAGGERED(WRITE BARRIER READ BARRIER)) > 0);
}

static void groups_in_loops_of_their_own_are_decided(void **state)
{
	(void)state;
#define APART(producer, consumer)                                                                  \
	"s_cmp_lt_u32 s8, 2\ns_cbranch_scc1 .Lc\n.Lp:\n" producer AGAIN(                           \
		".Lp") "s_endpgm\n.Lc:\n" consumer AGAIN(".Lc")
	assert_int_equal(races_in(APART(WRITE BARRIER BARRIER, BARRIER READ BARRIER)), 0);
	assert_int_equal(races_in(APART(WRITE BARRIER, BARRIER READ)), 1);
}

static void long_stretches_of_two_groups_are_decided(void **state)
{
	(void)state;
#define OFTEN(code) ".rept 2000\n" code ".endr\n"
#define HIGH_READS OFTEN("ds_read_b32 v5, v2 offset:2048\n")
#define GROUPS(first, second)                                                                      \
	"s_cmp_lt_u32 s8, 2\ns_cbranch_scc1 .Lb\n" first "s_endpgm\n.Lb:\n" second
	struct outcome outcome = check_launched(
		REQUIRED, GROUPS(OFTEN(WRITE BARRIER), HIGH_READS HIGH_READS OFTEN(BARRIER) READ));
	assert_int_equal(outcome.races + outcome.undecided, 0);
	assert_int_equal(
		races_in(GROUPS(WRITE HIGH_READS BARRIER HIGH_READS, HIGH_READS READ BARRIER)), 1);
}

static void a_wave_that_has_ended_is_before_the_barrier(void **state)
{
	(void)state;
#define LEAVE                                                                                      \
	"s_cmp_lt_u32 s8, 2\ns_cbranch_scc1 .La\n" WRITE "s_waitcnt lgkmcnt(0)\ns_endpgm\n.La:\n"
	assert_int_equal(races_in(LEAVE BARRIER READ), 0);
	assert_int_equal(races_in(LEAVE READ), 1);
}

static void an_index_from_data_races_if_every_choice_does(void **state)
{
	(void)state;
#define COUNT_IN(mask) "v_and_b32 v6, " mask ", v3\nds_add_u32 v6, v3\n"
	assert_int_equal(races_in(WRITE COUNT_IN("0xfc")), 1);
	expect_undecided(REQUIRED, WRITE COUNT_IN("0x7fc"));
}

static void launch_bounds_are_only_a_limit(void **state)
{
	(void)state;
#define FILL_FOR_ONE_WAVE WRITE "ds_write_b32 v1, v3 offset:256\n" BARRIER READ
	expect_undecided(BOUNDS_ONLY, FILL_FOR_ONE_WAVE);
	assert_int_equal(races_in(FILL_FOR_ONE_WAVE), 1);
	assert_int_equal(check_launched(BOUNDS_ONLY, WRITE READ).races, 1);
}

static void indices_are_followed_through_parts_of_registers(void **state)
{
	(void)state;
#define BYTE_INDEX(step)                                                                           \
	"v_add_u32 v6, " step ", v0\nv_mov_b32 v7, 2\n"                                            \
	"v_lshlrev_b32_sdwa v2, v7, v6 src1_sel:BYTE_0\n" WRITE READ
	assert_int_equal(races_in(BYTE_INDEX("64")), 1);
	struct outcome outcome = check_launched(REQUIRED, BYTE_INDEX("256"));
	assert_int_equal(outcome.races + outcome.undecided, 0);
	assert_int_equal(races_in("v_lshlrev_b32 v7, 1, v2\nv_lshrrev_b64 v[6:7], 33, v[6:7]\n"
				  "v_mov_b32 v2, v6\n" WRITE READ),
			 1);
}

#define IF_DATA(side)                                                                              \
	"v_cmp_lt_f32 vcc, 0, v3\ns_and_saveexec_b64 s[10:11], vcc\ns_cbranch_execz 1f\n" side     \
	"\n1: s_or_b64 exec, exec, s[10:11]\n"

static void a_branch_on_data_hides_nothing_after_it(void **state)
{
	(void)state;
	assert_int_equal(races_in(IF_DATA("v_mov_b32 v4, 1.0") WRITE READ), 1);
	assert_int_equal(races_in(WRITE IF_DATA("v_mov_b32 v4, 1.0") READ), 1);
	/* The read is of use only on the side that bears on no access. */
	assert_int_equal(races_in("ds_read_b32 v5, v2\ns_waitcnt lgkmcnt(0)\n" IF_DATA(
				 "v_mov_b32 v4, v5") WRITE),
			 1);
	assert_int_equal(races_in(WRITE IF_DATA("v_mov_b32 v4, 1.0") BARRIER READ), 0);
}

static void the_side_with_lanes_counts_for_scalars_and_barriers(void **state)
{
	(void)state;
	assert_int_equal(
		races_in(IF_DATA("s_movk_i32 s9, 0x200") "v_xor_b32 v2, s9, v1\n" WRITE READ), 1);
	assert_int_equal(
		races_in(WRITE IF_DATA(
			"s_mov_b32 s9, 1") "s_cmp_eq_u32 s9, 1\ns_cbranch_scc1 .La\n" BARRIER
					   ".La:\n" READ),
		1);
}

/* The first eight work-items and the last 128, among which v1 and v2 meet. */
#define TWO_RANGES                                                                                 \
	"s_mov_b64 s[12:13], exec\nv_cmpx_gt_u32 vcc, 8, v0\ns_mov_b64 s[10:11], exec\n"           \
	"s_mov_b64 exec, s[12:13]\nv_cmpx_le_u32 vcc, 128, v0\ns_or_b64 exec, exec, s[10:11]\n"

static void a_saved_mask_need_not_have_all_of_exec(void **state)
{
	(void)state;
	assert_int_equal(races_in(TWO_RANGES WRITE READ), 1);
	assert_int_equal(races_in(TWO_RANGES "s_andn2_b64 exec, s[12:13], exec\n" WRITE READ), 0);
}

static void what_is_no_suspect_is_still_counted(void **state)
{
	(void)state;
	struct outcome outcome =
		check_launched(REQUIRED, WRITE READ BARRIER IF_DATA("ds_write_b32 v3, v3"));
	assert_int_equal(outcome.races, 1);
	assert_int_equal(outcome.undecided, 1);
}

static void many_unknown_addresses_hide_no_race(void **state)
{
	(void)state;
	struct outcome outcome = check_launched(
		REQUIRED, ".rept 5000\nds_write_b32 v3, v3\n.endr\n" BARRIER WRITE READ);
	assert_int_equal(outcome.races, 1);
	assert_int_equal(outcome.undecided, 5000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_is_no_cure),
		cmocka_unit_test(harmless_sharing_is_left_alone),
		cmocka_unit_test(back_edges_and_buffers_are_followed),
		cmocka_unit_test(code_after_a_long_loop_is_reached),
		cmocka_unit_test(paths_that_cannot_run_are_no_witness),
		cmocka_unit_test(the_last_prefetch_is_not_used),
		cmocka_unit_test(staggered_groups_are_decided),
		cmocka_unit_test(groups_in_loops_of_their_own_are_decided),
		cmocka_unit_test(long_stretches_of_two_groups_are_decided),
		cmocka_unit_test(a_wave_that_has_ended_is_before_the_barrier),
		cmocka_unit_test(an_index_from_data_races_if_every_choice_does),
		cmocka_unit_test(launch_bounds_are_only_a_limit),
		cmocka_unit_test(a_branch_on_data_hides_nothing_after_it),
		cmocka_unit_test(the_side_with_lanes_counts_for_scalars_and_barriers),
		cmocka_unit_test(a_saved_mask_need_not_have_all_of_exec),
		cmocka_unit_test(what_is_no_suspect_is_still_counted),
		cmocka_unit_test(many_unknown_addresses_hide_no_race),
		cmocka_unit_test(indices_are_followed_through_parts_of_registers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
