/* Each reason that makes a finding milder, beside the nearest case to which it does not apply. */
#include "tests/support/checked.h"
#include "tests/support/test.h"

static void expect(enum wl_severity severity, const char *target, const char *rule,
		   const char *body)
{
	if (expect_finding(target, rule, NULL, body)->severity != severity)
		fail_msg("%s has another severity in:\n%s", rule, body);
}

#define XDL(c) "v_mfma_f32_16x16x16f16 a[" c "], v[0:1], v[2:3], a[" c "]\n"
#define XDL_OF_V8 "v_mfma_f32_16x16x16f16 a[8:11], v[8:9], v[2:3], a[8:11]\n"
#define DGEMM "v_mfma_f64_16x16x4f64 v[16:23], v[0:1], v[2:3], v[16:23]\n"
#define DGEMM_OF_V8 "v_mfma_f64_16x16x4f64 v[24:31], v[8:9], v[2:3], v[24:31]\n"
#define CMPX "v_cmpx_eq_u32 vcc, v8, v9\n"

static void an_mfma_waits_for_the_one_before_it_in_its_pipe(void **state)
{
	(void)state;
	expect(WL_NOTE, "gfx90a", "valu-mfma", "v_mov_b32 v8, 0\n" XDL("0:3") XDL_OF_V8);
	expect(WL_NOTE, "gfx908", "valu-acc", "v_mov_b32 v8, 0\n" XDL("0:3") XDL_OF_V8);
	expect(WL_NOTE, "gfx942", "valu-mfma", "v_mov_b32 v8, 0\n" DGEMM DGEMM_OF_V8);
	expect(WL_ERROR, "gfx942", "valu-mfma", "v_mov_b32 v8, 0\n" DGEMM XDL_OF_V8);
	expect(WL_ERROR, "gfx90a", "valu-mfma", XDL("0:3") "v_mov_b32 v8, 0\nv_nop\n" XDL_OF_V8);
	expect(WL_NOTE, "gfx90a", "valu-sgpr-vmem",
	       "v_readfirstlane_b32 s4, v0\n" XDL("0:3")
		       XDL("4:7") "global_store_dword v0, v1, s[4:5]");
}

static void the_figure_for_neighbouring_mfmas_stands(void **state)
{
	(void)state;
	expect(WL_ERROR, "gfx908", "acc-ab",
	       XDL("0:3") "v_mfma_f32_16x16x16f16 a[4:7], a[0:1], v[2:3], a[4:7]");
}

static void an_salu_replaces_exec(void **state)
{
	(void)state;
	expect(WL_NOTE, "gfx942", "exec-mfma", CMPX "s_mov_b64 exec, -1\n" XDL("0:3"));
	expect(WL_ERROR, "gfx942", "exec-mfma", CMPX "s_mov_b32 exec_lo, -1\n" XDL("0:3"));
	expect(WL_ERROR, "gfx942", "exec-mfma", "s_mov_b64 exec, -1\n" CMPX XDL("0:3"));
	expect(WL_ERROR, "gfx942", "exec-mfma",
	       CMPX "s_cbranch_scc0 1f\ns_mov_b64 exec, -1\n1: " XDL("0:3"));
	expect(WL_NOTE, "gfx900", "valu-exec-dpp",
	       CMPX "s_mov_b64 exec, -1\nv_mov_b32_dpp v3, v2 row_shr:1");
	expect(WL_NOTE, "gfx942", "valu-exec-lane",
	       CMPX "s_mov_b64 exec, -1\nv_readfirstlane_b32 s4, v2");
}

static void data_is_read_after_the_address(void **state)
{
	(void)state;
#define COPY "v_accvgpr_read_b32 v7, a0\n"
	expect(WL_NOTE, "gfx908", "acc-read-memory", COPY "ds_write_b128 v0, v[4:7]");
	expect(WL_NOTE, "gfx908", "acc-read-memory", COPY "s_nop 0\nds_write_b32 v0, v7");
	expect(WL_ERROR, "gfx908", "acc-read-memory", COPY "ds_write_b32 v0, v7");
	expect(WL_ERROR, "gfx908", "acc-read-memory", COPY "s_nop 0\nds_write_b32 v7, v0");
}

static void a_message_hides_no_other_reader_of_exec(void **state)
{
	(void)state;
#define SEND_THEN_CMPX "s_sendmsg sendmsg(MSG_INTERRUPT)\nv_cmpx_eq_u32 0, v0"
	expect(WL_NOTE, "gfx1010", "exec-war", SEND_THEN_CMPX);
	expect(WL_ERROR, "gfx1010", "exec-war", "s_mov_b32 s6, exec_lo\n" SEND_THEN_CMPX);
}

static void a_saveexec_hides_no_later_write(void **state)
{
	(void)state;
	const struct checked *checked =
		check_kernel("gfx1010", "global_store_dword v0, v1, s[4:5]\n"
					"s_and_saveexec_b32 s0, s1\n"
					"s_and_saveexec_b32 s2, s1\n"
					"s_mov_b32 exec_lo, s0");
	assert_int_equal(checked->count, 2);
	assert_int_equal(checked->findings[0].severity, WL_NOTE);
	assert_int_equal(checked->findings[1].severity, WL_ERROR);
}

static void searches_past_many_mild_causes_are_bounded(void **state)
{
	(void)state;
#define SAVEEXECS(count)                                                                           \
	"global_store_dword v0, v1, s[4:5]\n.rept " #count "\ns_and_saveexec_b32 s0, s1\n.endr"
	expect(WL_NOTE, "gfx1010", "vmem-scalar-write", SAVEEXECS(2000));
	assert_string_equal(check_kernel("gfx1010", SAVEEXECS(2000))->problem, "");
	assert_string_equal(check_kernel("gfx1010", SAVEEXECS(10000))->problem,
			    "too many hazards lie far from their causes to trace");
}

static void a_finished_instruction_has_read_its_sources(void **state)
{
	(void)state;
#define THEN_DIRECT "s_waitcnt vmcnt(0)\nlds_direct_load v1 wait_vdst:0"
	expect(WL_NOTE, "gfx1100", "lds-direct-vmem",
	       "global_load_b32 v2, v1, s[4:5]\n" THEN_DIRECT);
	expect(WL_ERROR, "gfx1100", "lds-direct-vmem",
	       "global_store_b32 v1, v0, s[4:5]\nglobal_load_b32 v2, v1, s[4:5]\n" THEN_DIRECT);
	expect_clean("gfx1100", "global_store_b32 v0, v2, s[4:5]\n" THEN_DIRECT);
}

static void only_the_last_valu_to_use_a_register_counts(void **state)
{
	(void)state;
#define THEN_PARAM "v_mul_f32 v4, v4, v8\nds_param_load v3, attr0.y wait_va_vdst:1 wait_vm_vsrc:1"
	expect_clean("gfx1200", "v_rcp_f32 v8, v3\nv_mul_f32 v3, v3, v8\n" THEN_PARAM);
	expect(WL_ERROR, "gfx1200", "lds-direct-valu", "v_rcp_f32 v8, v3\n" THEN_PARAM);
}

static void a_former_mask_stays_one(void **state)
{
	(void)state;
#define MASK "// wave64\nv_cndmask_b32 v1, 0, v0, s[8:9]\n"
#define WRITE_AND_READ "s_mov_b32 s8, 1\ns_mov_b32 s11, s8"
#define WAIT "s_waitcnt_depctr depctr_sa_sdst(0)\n"
	expect(WL_ERROR, "gfx1100", "mask-write", MASK "s_mov_b32 s8, 0\n" WRITE_AND_READ);
	expect(WL_WARNING, "gfx1100", "mask-write", MASK "s_mov_b32 s8, 0\n" WAIT WRITE_AND_READ);
	expect_clean("gfx1100", MASK "s_mov_b32 s8, 0\n" WAIT "v_mov_b32 v2, s0\n" WRITE_AND_READ);
	expect_clean("gfx1100", MASK "s_mov_b32 s8, 0\nv_mov_b32 v2, s0\n" WRITE_AND_READ);
	expect_clean("gfx1100",
		     MASK "v_cmp_eq_u32 s[8:9], 0, v0\ns_mov_b64 s[0:1], s[8:9]\nv_mov_b32 v2, s8");
	expect(WL_NOTE, "gfx1100", "mask-write",
	       MASK "v_cmp_eq_u32 s[8:9], s0, v0\nv_cndmask_b32 v2, 0, v0, s[8:9]");
}

static void vcc_is_tracked_like_the_low_sgprs(void **state)
{
	(void)state;
	expect(WL_ERROR, "gfx1200", "sgpr-read",
	       "v_cndmask_b32 v1, 0, v0, vcc_lo\nv_cmp_eq_u32 vcc_lo, 7, v3\nv_cndmask_b32 v2, 0, "
	       "v0, vcc_lo");
}

static void a_finished_result_needs_no_interlock(void **state)
{
	(void)state;
#define RESULT "v_mul_f32 v2, v0, v0\n"
#define PAIR "v_dual_mul_f32 v6, v2, v0 :: v_dual_mul_f32 v7, v4, v1"
	expect(WL_NOTE, "gfx1100", "vopd-parity", RESULT "s_delay_alu instid0(VALU_DEP_1)\n" PAIR);
	expect(WL_WARNING, "gfx1100", "vopd-parity",
	       RESULT "s_delay_alu instid0(VALU_DEP_2)\n" PAIR);
	expect(WL_NOTE, "gfx1100", "vopd-parity",
	       "s_delay_alu instskip(SKIP_1) | instid1(VALU_DEP_2)\n" RESULT
	       "v_mov_b32 v9, 0\n" PAIR);
#define SALUS(count) ".rept " #count "\ns_mov_b32 s0, 0\n.endr\n"
	expect(WL_NOTE, "gfx1100", "vopd-parity", RESULT SALUS(4) PAIR);
	expect(WL_WARNING, "gfx1100", "vopd-parity", RESULT SALUS(3) PAIR);
	expect(WL_WARNING, "gfx1100", "vopd-parity",
	       "v_mov_b32_dpp v2, v0 row_shr:1\n" SALUS(4) PAIR);
	expect(WL_WARNING, "gfx1100", "vopd-parity",
	       RESULT "v_exp_f32 v9, v0\ns_delay_alu instid0(VALU_DEP_2)\n" PAIR);
}

static void a_multiply_add_may_overlap_what_it_does_not_need(void **state)
{
	(void)state;
#define HIGH_AT_RISK "v_mad_u64_u32 v[5:6], null, v0, v2, v[4:5]\n"
	expect_clean("gfx1100", "v_mad_u64_u32 v[4:5], null, v5, v2, v[4:5]\nv_mov_b32 v0, v5");
	expect_clean("gfx1100", HIGH_AT_RISK "v_mov_b32 v6, 0\nv_add_f32 v0, v5, v6");
	expect_clean("gfx1100", HIGH_AT_RISK "v_mad_u64_u32 v[8:9], null, v0, v2, v[5:6]");
	expect(WL_WARNING, "gfx1100", "mad64-overlap",
	       HIGH_AT_RISK "s_cbranch_scc0 1f\nv_mov_b32 v6, 0\n1: v_mov_b32 v0, v6");
	expect(WL_WARNING, "gfx1100", "mad64-overlap",
	       "v_mad_u64_u32 v[3:4], null, v0, v2, v[4:5]");
	expect_clean("gfx1150", HIGH_AT_RISK "v_mov_b32 v0, v6");
}

static void a_spill_that_was_reloaded_softens_an_early_deallocation(void **state)
{
	(void)state;
#define SPILL "scratch_store_b32 off, v0, off\n"
#define RELOAD "scratch_load_b32 v0, off, off\ns_waitcnt vmcnt(0)\n"
#define DEALLOC "s_nop 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"
	assert_int_equal(
		expect_finding("gfx1100", "dealloc-scratch", NULL, SPILL RELOAD DEALLOC)->severity,
		WL_WARNING);
	assert_int_equal(
		expect_finding("gfx1100", "dealloc-scratch", NULL, SPILL RELOAD SPILL DEALLOC)
			->severity,
		WL_ERROR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_spill_that_was_reloaded_softens_an_early_deallocation),
		cmocka_unit_test(an_mfma_waits_for_the_one_before_it_in_its_pipe),
		cmocka_unit_test(the_figure_for_neighbouring_mfmas_stands),
		cmocka_unit_test(an_salu_replaces_exec),
		cmocka_unit_test(data_is_read_after_the_address),
		cmocka_unit_test(a_message_hides_no_other_reader_of_exec),
		cmocka_unit_test(a_saveexec_hides_no_later_write),
		cmocka_unit_test(searches_past_many_mild_causes_are_bounded),
		cmocka_unit_test(a_finished_instruction_has_read_its_sources),
		cmocka_unit_test(only_the_last_valu_to_use_a_register_counts),
		cmocka_unit_test(a_former_mask_stays_one),
		cmocka_unit_test(vcc_is_tracked_like_the_low_sgprs),
		cmocka_unit_test(a_finished_result_needs_no_interlock),
		cmocka_unit_test(a_multiply_add_may_overlap_what_it_does_not_need),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
