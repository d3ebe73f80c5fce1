/* Each name of release 0.1 still stands for its own findings, and for no others. */
#include "hazards/former_names.h"

#include "hazards/check.h"
#include "hazards/rule_list.h"
#include "sched/risk/risk.h"
#include "tests/support/assemble.h"
#include "tests/support/findings.h"
#include "tests/support/test.h"

struct renamed {
	const char *former, *rule;
	bool in_llvm22;
	const char *target, *body;
};

#define MFMA "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[4:7]\n"
#define LONG_MFMA "v_mfma_f32_32x32x4_2b_f16 v[32:63], v[0:1], v[2:3], 0\ns_nop 15\n"
#define OVERLAPPING "v_mfma_f32_16x16x16_f16 v[12:15], v[0:1], v[2:3], v[6:9]"
#define DOT "v_dot2_f32_f16 v0, v1, v2, v0\n"
#define WMMA "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[24:31]\n"
#define SHIFT "// The kernel owns 128 VGPRs.\nv_lshlrev_b64 v[0:1], v127, v[2:3]"
#define STORE "global_store_dword v0, v1, s[4:5]\n"
#define REWRITE "v_add_nc_u32 v1, s6, v0\ns_mov_b32 s6, 9\n"

static const struct renamed findings[] = {
	{ "mfma-last-state", "mfma-valu-read", false, "gfx950",
	  LONG_MFMA "s_nop 2\nv_mov_b32 v4, v32" },
	{ "mfma-valu-read", "mfma-valu-read", true, "gfx950",
	  LONG_MFMA "s_nop 1\nv_mov_b32 v4, v32" },
	{ "matrix-pipe-credit", "mfma-valu-read", true, "gfx942",
	  MFMA "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], 0\ns_nop 3\nv_mov_b32 v16, v4" },
	{ "mfma-opcode-change", "mfma-overlap-c", false, "gfx942",
	  MFMA "v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, v[4:7]" },
	{ "mfma-sgemm-overlap-c", "mfma-overlap-c", false, "gfx942",
	  "v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, 0\n" OVERLAPPING },
	{ "mfma-overlap-c", "mfma-overlap-c", true, "gfx942", MFMA OVERLAPPING },
	{ "dot-mfma", "dot-result", false, "gfx942", DOT MFMA },
	{ "dot-result", "dot-result", true, "gfx90a", DOT "v_mov_b32 v3, v0" },
	{ "wmma-coexec-trans", "wmma-coexec-valu", false, "gfx1250", WMMA "v_exp_f32 v32, v16" },
	{ "wmma-coexec-vopd", "wmma-coexec-valu", false, "gfx1250",
	  WMMA "v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0" },
	{ "wmma-c-overwrite", "wmma-coexec-valu", false, "gfx1250", WMMA "v_mov_b32 v31, 0" },
	{ "wmma-coexec-gfx1251", "wmma-coexec-valu", false, "gfx1251",
	  WMMA ".rept 4\nv_nop\n.endr\nv_mov_b32 v32, v16" },
	{ "wmma-coexec-valu", "wmma-coexec-valu", true, "gfx1251", WMMA "v_mov_b32 v32, v16" },
	{ "wmma-coexec-valu", "wmma-coexec-valu", true, "gfx1250",
	  WMMA "v_dual_mov_b32 v32, v16 :: v_dual_mov_b32 v33, 0" },
	{ "trans-coexec-vopd", "trans-coexec", false, "gfx1250",
	  "v_exp_f32 v0, v1\nv_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 0" },
	{ "trans-coexec", "trans-coexec", true, "gfx1250", "v_exp_f32 v0, v1\nv_mov_b32 v1, 0" },
	{ "store-data-overwrite-soffset", "store-data-overwrite", false, "gfx950",
	  "buffer_store_dwordx4 v[4:7], v0, s[4:7], s8 offen\nv_mov_b32 v4, 0" },
	{ "mix-forward", "dst-sel-forward", false, "gfx942",
	  "v_fma_mixhi_f16 v0, v1, v2, v3\nv_or_b32 v2, v0, v2" },
	{ "shift64-last-vgpr-gfx942", "shift64-last-vgpr", false, "gfx942", SHIFT },
	{ "shift64-last-vgpr", "shift64-last-vgpr", true, "gfx90a", SHIFT },
	{ "vmem-saveexec", "vmem-scalar-write", false, "gfx1010",
	  STORE "s_and_saveexec_b32 s0, s1" },
	{ "vmem-scalar-write", "vmem-scalar-write", true, "gfx1010", STORE "s_mov_b32 s4, 0" },
	{ "sgpr-read-late", "sgpr-read", true, "gfx1200",
	  REWRITE ".rept 11\ns_mov_b32 s0, 0\n.endr\nv_add_nc_u32 v1, s6, v1" },
	{ "sgpr-read", "sgpr-read", true, "gfx1200", REWRITE "v_add_nc_u32 v1, s6, v1" },
	{ "wait-dma-miscounted", "wait-raw", false, "gfx942",
	  "ds_bpermute_b32 v1, v0, v0\nglobal_load_lds_dword v0, s[0:1]\ns_waitcnt lgkmcnt(1)\n"
	  "v_mov_b32 v2, v1" },
	{ "wait-raw", "wait-raw", true, "gfx942", "ds_bpermute_b32 v1, v0, v0\nv_mov_b32 v2, v1" },
};

static void expect_names(const struct renamed *expected, const struct wl_finding *finding)
{
	assert_non_null(finding);
	assert_true(wl_was_named(finding, expected->former));
	assert_string_equal(finding->rule, expected->rule);
	assert_int_equal(finding->in_llvm22, expected->in_llvm22);
	for (size_t n = 0; n < WL_COUNT_OF(findings); n++) {
		const char *other = findings[n].former;
		bool may_fit = !strcmp(other, expected->former) ||
			       (!strcmp(expected->former, "matrix-pipe-credit") &&
				!strcmp(other, expected->rule));
		assert_int_equal(wl_was_named(finding, other), may_fit);
	}
}

static void a_finding_knows_its_former_name(void **state)
{
	(void)state;
	struct wl_checker *checker =
		wl_checker_new(&(struct wl_check_options){ .risk = &wl_risk_in_cycles });
	for (size_t n = 0; n < WL_COUNT_OF(findings); n++) {
		struct wl_error error;
		struct wl_bytes image = assemble_kernel(findings[n].target, findings[n].body);
		struct wl_object *object = wl_object_open(image, "test", "", NULL, &error);
		if (wl_check_function(checker, object, &object->functions[0]).finding_count != 1)
			fail_msg("not one finding in:\n%s", findings[n].body);
		expect_names(&findings[n], next_finding(checker));
		wl_object_close(object);
		free_assembled(image);
	}
	wl_checker_free(checker);
}

static bool is_rule(const char *name)
{
	for (size_t n = 0; n < wl_rule_count(); n++)
		if (!strcmp(wl_rule_at(n)->name, name))
			return true;
	return false;
}

static void a_former_name_leads_to_rules(void **state)
{
	(void)state;
	for (size_t n = 0; n < WL_COUNT_OF(findings); n++) {
		const char *former = findings[n].former;
		bool leads_there = false;
		for (size_t index = 0; wl_successor_of(former, index); index++) {
			assert_true(is_rule(wl_successor_of(former, index)));
			leads_there |= !strcmp(wl_successor_of(former, index), findings[n].rule);
		}
		assert_int_equal(leads_there, strcmp(former, findings[n].rule) != 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_knows_its_former_name),
		cmocka_unit_test(a_former_name_leads_to_rules),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
