/* What a wait completes, and what is safe without one. */
#include "hazards/waits/inflight.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define EXPERT "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n"

static void only_younger_operations_of_the_same_kind_count(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", "s_waitcnt lgkmcnt(0)",
		       "ds_read_b32 v1, v0\ns_load_dword s4, s[0:1], 0\ns_waitcnt "
		       "lgkmcnt(1)\nv_mov_b32 v2, v1");
	expect_clean("gfx942",
		     "ds_read_b32 v1, v0\ns_load_dword s4, s[0:1], 0\nds_read_b32 v3, v0\n"
		     "s_waitcnt lgkmcnt(1)\nv_mov_b32 v2, v1");
}

static void stores_count_on_vmcnt_only_before_gfx10(void **state)
{
	(void)state;
	const char *body =
		"global_load_dword v1, v0, s[0:1]\ns_nop 0\nglobal_store_dword v0, v0, s[0:1]\n"
		"s_waitcnt vmcnt(1)\nv_mov_b32 v2, v1";
	expect_clean("gfx906", body);
	expect_finding("gfx1030", "wait-raw", "s_waitcnt vmcnt(0)", body);
}

static void an_atomic_counts_by_whether_it_returns(void **state)
{
	(void)state;
	expect_clean("gfx1030",
		     "global_atomic_add v0, v0, s[0:1]\nglobal_atomic_add v1, v0, v0, s[0:1] glc\n"
		     "s_waitcnt vmcnt(0)\nv_mov_b32 v2, v1");
}

static void flat_needs_both_counters(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", "s_waitcnt vmcnt(0) lgkmcnt(0)",
		       "flat_load_dword v2, v[0:1]\nv_mov_b32 v3, v2");
	expect_clean("gfx1030", "flat_load_dword v2, v[0:1]\nflat_load_dword v3, v[0:1]\n"
				"s_waitcnt vmcnt(1) lgkmcnt(1)\nv_mov_b32 v4, v2");
}

static void a_pending_flat_does_not_force_other_waits_to_zero(void **state)
{
	(void)state;
	expect_clean("gfx942",
		     "global_load_dword v2, v0, s[0:1]\nflat_load_dword v3, v[0:1]\n"
		     "global_load_dword v4, v0, s[0:1]\ns_waitcnt vmcnt(1)\nv_mov_b32 v5, v2");
}

static void loads_that_return_in_order_may_share_a_register(void **state)
{
	(void)state;
	expect_clean("gfx942", "ds_read_b32 v1, v0\nds_read_b32 v1, v0");
	expect_clean("gfx1100", "global_load_b32 v1, v0, s[0:1]\nglobal_load_b32 v1, v0, s[2:3]");
	expect_finding("gfx1030", "wait-waw", "s_waitcnt vmcnt(0)",
		       "image_sample v4, v[0:1], s[0:7], s[8:11] dmask:1 "
		       "dim:SQ_RSRC_IMG_2D\nglobal_load_dword v4, v0, s[0:1]");
}

static void a_pending_write_of_exec_stops_vector_instructions(void **state)
{
	(void)state;
	expect_finding("gfx1100", "wait-raw", "s_waitcnt lgkmcnt(0)",
		       "s_sendmsg_rtn_b32 exec_lo, sendmsg(MSG_RTN_GET_DOORBELL)\nv_mov_b32 v0, 0");
}

static void the_barrier_answer_arrives_with_the_barrier(void **state)
{
	(void)state;
	expect_finding("gfx1200", "wait-raw", "s_wait_kmcnt 0x0",
		       "s_barrier_signal_isfirst -1\ns_cselect_b32 s0, 1, 0");
	expect_clean("gfx1200",
		     "s_barrier_signal_isfirst -1\ns_barrier_wait -1\ns_cselect_b32 s0, 1, 0");
}

static void a_wait_field_counts(void **state)
{
	(void)state;
	expect_clean("gfx1100", "lds_param_load v1, attr0.x wait_vdst:15\nv_interp_p10_f32 v2, v1, "
				"v0, v1 wait_exp:0");
	expect_finding("gfx1100", "wait-raw", "s_waitcnt expcnt(0)",
		       "lds_param_load v1, attr0.x wait_vdst:15\nv_interp_p10_f32 v2, v1, v0, v1 "
		       "wait_exp:1");
}

static void one_missing_wait_is_one_finding(void **state)
{
	(void)state;
	const struct found *found = expect_finding(
		"gfx942", "wait-raw", "s_waitcnt lgkmcnt(1)",
		"ds_read_b32 v1, v0\nds_read_b32 v2, v0\nds_read_b32 v3, v0\nv_mov_b32 v4, v1\n"
		"ds_read_b32 v5, v0\nv_mov_b32 v4, v2");
	assert_int_equal(found->address, 24);
	assert_int_equal(found->distance, 2);
}

static void a_use_that_joins_a_finding_hides_no_other(void **state)
{
	(void)state;
	const struct checked *checked = check_kernel(
		"gfx942",
		"ds_read_b32 v1, v0\nds_write_b32 v0, v0\ns_load_dword s8, s[0:1], 0\n"
		"v_mov_b32 v5, v1\nds_read_b32 v2, v0\ns_mov_b32 s9, s8\nv_mov_b32 v6, v2");
	assert_int_equal(checked->count, 2);
	assert_int_equal(checked->findings[1].address, 36);
	assert_string_equal(checked->findings[1].fix, "s_waitcnt lgkmcnt(0)");
}

static void a_load_that_is_never_used_keeps_findings_apart(void **state)
{
	(void)state;
	const struct checked *checked = check_kernel(
		"gfx942", "ds_read_b32 v1, v0\nds_write_b32 v0, v0\ns_load_dword s8, s[0:1], 0\n"
			  "s_cbranch_scc1 1f\nv_nop\n"
			  "1: v_mov_b32 v5, v1\nds_read_b32 v2, v0\ns_mov_b32 s9, s8");
	assert_int_equal(checked->count, 2);
}

static void a_use_on_a_path_that_cannot_run_hides_no_other(void **state)
{
	(void)state;
	const struct found *found = expect_finding(
		"gfx942", "wait-raw", "s_waitcnt lgkmcnt(0)",
		"ds_read_b32 v1, v0\ns_cmp_eq_u32 s0, 0\ns_cbranch_scc1 1f\nds_read_b32 v2, v0\n"
		"1: s_cbranch_scc0 2f\nv_mov_b32 v4, v2\nv_mov_b32 v5, v1\n2:");
	assert_int_equal(found->cause_address, 0);
	assert_int_equal(found->address, 32);
}

static void a_note_hides_no_warning(void **state)
{
	(void)state;
	const struct checked *checked = check_kernel(
		"gfx1250", "s_load_b32 s4, s[0:1], s2\ns_mov_b32 s2, 0\ns_load_b32 s2, s[0:1], 0");
	size_t warnings = 0;
	for (size_t n = 0; n < checked->count; n++)
		warnings += !strcmp(checked->findings[n].rule, "wait-xcnt") &&
			    checked->findings[n].severity == WL_WARNING;
	assert_int_equal(warnings, 1);
}

static void llvm_22_misses_what_it_miscounts(void **state)
{
	(void)state;
	const struct checked *checked = check_kernel(
		"gfx942:xnack-",
		"global_load_dword v3, v0, s[0:1]\n.rept 63\nglobal_store_dword v0, v0, "
		"s[0:1]\n.endr\n"
		"ds_bpermute_b32 v1, v0, v0\nglobal_load_lds_dword v0, s[0:1]\n"
		"s_waitcnt lgkmcnt(1)\nv_add_f32 v2, v1, v3");
	assert_int_equal(checked->count, 2);
	assert_string_equal(checked->findings[0].rule, "wait-raw");
	assert_false(checked->findings[0].in_llvm22);
	assert_string_equal(checked->findings[1].rule, "wait-counter-full");
	assert_true(expect_finding("gfx942:xnack-", "wait-raw", NULL,
				   "ds_bpermute_b32 v1, v0, v0\nglobal_load_lds_dword v0, "
				   "s[0:1]\ns_waitcnt lgkmcnt(2)\nv_mov_b32 v2, v1")
			    ->in_llvm22);
}

static bool reserve_one_register_often(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_inflight *inflight = context;
	struct wl_issuer load = { .queue = WL_QUEUE_SCALAR,
				  .other_queue = WL_NO_QUEUE,
				  .flags = WL_RESERVED_RESULT };
	for (unsigned n = 0; n < 5000; n++) {
		inflight->issued[load.queue]++;
		wl_add_reservation(inflight, load, (struct wl_operand){ .reg = 4, .count = 1 });
		wl_drop_ended_reservations(inflight, WL_RESULTS);
		assert_in_range(inflight->sets[WL_RESULTS].count, 1, 500);
	}
	return true;
}

/* Each use of the register looks through all of them, so this keeps the time linear. */
static void reservations_that_never_end_do_not_pile_up(void **state)
{
	(void)state;
	struct wl_arena arena = { 0 };
	struct wl_queue_plan plan = { 0 };
	struct wl_inflight inflight;
	struct wl_error error;
	wl_plan_queues(&plan, &wl_processors[0]);
	wl_inflight_init(&inflight, &arena, &(struct wl_code){ 0 }, &plan, false);
	assert_true(wl_arena_run(&arena, reserve_one_register_often, &inflight, &error));
	wl_arena_free(&arena);
}

static void two_wrong_waits_are_two_findings(void **state)
{
	(void)state;
	const struct checked *checked = check_kernel(
		"gfx942",
		"ds_read_b32 v1, v0\nds_read_b32 v2, v0\ns_waitcnt lgkmcnt(2)\nv_mov_b32 v4, v1\n"
		"s_waitcnt lgkmcnt(1)\nv_mov_b32 v4, v2");
	assert_int_equal(checked->count, 2);
	assert_string_equal(checked->findings[0].fix, "s_waitcnt lgkmcnt(1)");
	assert_string_equal(checked->findings[1].fix, "s_waitcnt lgkmcnt(0)");
}

static void distance_is_that_of_the_shortest_path(void **state)
{
	(void)state;
	const struct found *found = expect_finding(
		"gfx942", "wait-raw", NULL,
		"ds_read_b32 v1, v0\ns_cbranch_scc1 1f\nv_nop\nv_nop\n1: v_mov_b32 v2, v1");
	assert_int_equal(found->distance, 1);
}

static void the_cause_is_one_that_is_still_in_flight(void **state)
{
	(void)state;
	const struct found *found = expect_finding(
		"gfx942", "wait-raw", "s_waitcnt lgkmcnt(0)",
		"s_cbranch_scc1 1f\nds_read_b32 v1, v0\ns_nop 0\ns_nop 0\ns_branch 2f\n"
		"1: ds_read_b32 v1, v0\nds_read_b32 v3, v0\n2: s_waitcnt lgkmcnt(1)\nv_mov_b32 v2, "
		"v1");
	assert_int_equal(found->cause_address, 4);
}

static void a_loop_that_never_waits_converges(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", "s_waitcnt vmcnt(0)",
		       "1: global_load_dword v1, v0, s[0:1]\ns_cbranch_scc1 1b\nv_mov_b32 v2, v1");
}

static void a_callee_is_trusted_to_wait(void **state)
{
	(void)state;
	expect_clean("gfx942",
		     "ds_read_b32 v1, v0\ns_swappc_b64 s[30:31], s[4:5]\nv_mov_b32 v2, v1");
}

static void replay_ends_with_completion_or_a_branch(void **state)
{
	(void)state;
	expect_clean("gfx1250",
		     "global_load_b32 v1, v0, s[0:1]\ns_wait_loadcnt 0\nv_mov_b32 v0, 0");
	expect_clean("gfx1250", "global_load_b32 v1, v0, s[0:1]\ns_branch 1f\n1: v_mov_b32 v0, 0");
	expect_clean("gfx1250",
		     "global_load_b32 v1, v0, s[0:1]\ns_set_vgpr_msb 1\nv_mov_b32 v0, v2");
	expect_clean("gfx1250",
		     "global_load_b32 v1, v0, s[0:1]\ns_load_b32 s4, s[2:3], 0\nv_mov_b32 v0, 0");
	expect_finding("gfx1250", "wait-xcnt", "s_wait_xcnt 0x0",
		       "global_store_b32 v0, v1, s[0:1]\ns_wait_loadcnt 0\nv_mov_b32 v0, 0");
}

static void expert_counts_hold_within_a_pipe(void **state)
{
	(void)state;
	expect_finding("gfx1201", "expert-va-vdst", "s_wait_alu depctr_va_vdst(0)",
		       EXPERT "v_exp_f32 v1, v2\nv_mov_b32 v3, 0\ns_wait_alu "
			      "depctr_va_vdst(1)\nds_store_b32 v0, v1");
	expect_clean("gfx1201", "v_exp_f32 v1, v2\nds_store_b32 v0, v1");
}

static void xcnt_shows_that_sources_were_read(void **state)
{
	(void)state;
	expect_clean("gfx1250",
		     EXPERT "global_store_b32 v0, v1, s[0:1]\ns_wait_xcnt 0\nv_mov_b32 v1, 0");
}

static void a_scalar_store_that_writes_through_needs_no_flush(void **state)
{
	(void)state;
	expect_clean("gfx942", "s_store_dword s4, s[0:1], 0 glc");
}

static void a_mark_outlives_waits_but_not_four_ds_nops(void **state)
{
	(void)state;
	expect_finding(
		"gfx1200", "sgpr-read", "s_wait_alu depctr_va_sdst(0)",
		"v_mov_b32 v0, s7\ns_wait_alu 0\nv_readfirstlane_b32 s6, v1\nv_mov_b32 v0, s6");
	expect_clean("gfx1200", "v_mov_b32 v0, s7\n.rept 4\nds_nop\n.endr\nv_readfirstlane_b32 s6, "
				"v1\nv_mov_b32 v0, s6");
}

static void one_missing_depctr_is_one_finding(void **state)
{
	(void)state;
	expect_finding("gfx1010", "vmem-scalar-write", NULL,
		       "global_store_dword v0, v1, s[4:5]\ns_mov_b32 s4, 0\ns_mov_b32 s5, 0");
}

static void fingerprints_survive_moved_code(void **state)
{
	(void)state;
	struct found before =
		*expect_finding("gfx942", "wait-raw", NULL, "ds_read_b32 v1, v0\nv_mov_b32 v2, v1");
	const struct found *after = expect_finding(
		"gfx942", "wait-raw", NULL, "v_nop\nds_read_b32 v1, v0\nv_nop\nv_mov_b32 v2, v1");
	assert_string_equal(before.fingerprint, after->fingerprint);
	/* Baselines store these, so the value itself must never change. */
	assert_string_equal(before.fingerprint, "cb4fe408852cad0b");
}

static void any_wait_that_covers_tensor_transfers_lowers_their_depth(void **state)
{
	(void)state;
#define SIX_TRANSFERS ".rept 6\ntensor_store_from_lds s[4:7], s[8:15]\n.endr\n"
	expect_clean("gfx1250", SIX_TRANSFERS "s_wait_tensorcnt 0\n" SIX_TRANSFERS);
	expect_clean("gfx1250", SIX_TRANSFERS "s_wait_idle\n" SIX_TRANSFERS);
	expect_finding("gfx1250", "tensor-depth", "s_wait_tensorcnt 0xa",
		       SIX_TRANSFERS "s_wait_dscnt 0\n" SIX_TRANSFERS);
}

static void the_end_after_ordered_gds_is_asked_only_for_what_it_lacks(void **state)
{
	(void)state;
	expect_finding("gfx900", "wait-gds-after", "s_waitcnt lgkmcnt(0)\ns_nop 0",
		       "ds_gws_sema_v gds\ns_endpgm");
	expect_finding("gfx900", "wait-gds-after", "s_nop 0",
		       "ds_gws_sema_v gds\ns_waitcnt lgkmcnt(0)\ns_endpgm");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_wait_that_covers_tensor_transfers_lowers_their_depth),
		cmocka_unit_test(the_end_after_ordered_gds_is_asked_only_for_what_it_lacks),
		cmocka_unit_test(only_younger_operations_of_the_same_kind_count),
		cmocka_unit_test(stores_count_on_vmcnt_only_before_gfx10),
		cmocka_unit_test(an_atomic_counts_by_whether_it_returns),
		cmocka_unit_test(flat_needs_both_counters),
		cmocka_unit_test(a_pending_flat_does_not_force_other_waits_to_zero),
		cmocka_unit_test(loads_that_return_in_order_may_share_a_register),
		cmocka_unit_test(a_pending_write_of_exec_stops_vector_instructions),
		cmocka_unit_test(the_barrier_answer_arrives_with_the_barrier),
		cmocka_unit_test(a_wait_field_counts),
		cmocka_unit_test(one_missing_wait_is_one_finding),
		cmocka_unit_test(a_use_that_joins_a_finding_hides_no_other),
		cmocka_unit_test(a_load_that_is_never_used_keeps_findings_apart),
		cmocka_unit_test(a_use_on_a_path_that_cannot_run_hides_no_other),
		cmocka_unit_test(a_note_hides_no_warning),
		cmocka_unit_test(llvm_22_misses_what_it_miscounts),
		cmocka_unit_test(reservations_that_never_end_do_not_pile_up),
		cmocka_unit_test(two_wrong_waits_are_two_findings),
		cmocka_unit_test(distance_is_that_of_the_shortest_path),
		cmocka_unit_test(the_cause_is_one_that_is_still_in_flight),
		cmocka_unit_test(a_loop_that_never_waits_converges),
		cmocka_unit_test(a_callee_is_trusted_to_wait),
		cmocka_unit_test(replay_ends_with_completion_or_a_branch),
		cmocka_unit_test(expert_counts_hold_within_a_pipe),
		cmocka_unit_test(xcnt_shows_that_sources_were_read),
		cmocka_unit_test(a_scalar_store_that_writes_through_needs_no_flush),
		cmocka_unit_test(a_mark_outlives_waits_but_not_four_ds_nops),
		cmocka_unit_test(one_missing_depctr_is_one_finding),
		cmocka_unit_test(fingerprints_survive_moved_code),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
