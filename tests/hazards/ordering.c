/* Flags and arrival counters: LLVM's sequences are clean, and each part of them is missed. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/checked.h"
#include "tests/support/test.h"

/* What clang 22 emits for a release and an acquire at agent scope. */
static const struct sequence {
	const char *target, *scope, *store_scope;
	const char *write_back, *store_wait, *invalidate;
} sequences[] = {
	{ "gfx900", "glc", "", "", "s_waitcnt vmcnt(0)", "buffer_wbinvl1_vol" },
	{ "gfx90a", "glc", "", "", "s_waitcnt vmcnt(0)", "buffer_wbinvl1_vol" },
	{ "gfx942", "sc1", "sc1", "buffer_wbl2 sc1", "s_waitcnt vmcnt(0)", "buffer_inv sc1" },
	{ "gfx1030", "glc dlc", "", "", "s_waitcnt_vscnt null, 0",
	  "buffer_gl1_inv\nbuffer_gl0_inv" },
	{ "gfx1100", "glc", "", "", "s_waitcnt_vscnt null, 0", "buffer_gl1_inv\nbuffer_gl0_inv" },
	{ "gfx1201", "scope:SCOPE_DEV", "scope:SCOPE_DEV", "", "s_wait_storecnt 0",
	  "global_inv scope:SCOPE_DEV" },
	{ "gfx1250", "scope:SCOPE_DEV", "scope:SCOPE_DEV", "global_wb scope:SCOPE_DEV",
	  "s_wait_storecnt 0", "global_inv scope:SCOPE_DEV" },
};

/* The data is at s[4:5] and the flag at s[6:7]. */
#define START                                                                                      \
	"// whole kernel, with its arguments at s[0:1]\n"                                          \
	"s_load_dwordx4 s[4:7], s[0:1], 0\n"                                                       \
	"v_lshlrev_b32 v1, 2, v0\n"                                                                \
	"v_mov_b32 v2, 0\n"                                                                        \
	"v_mov_b32 v3, 1\n"
#define START_GFX9 START "s_waitcnt lgkmcnt(0)\n"

/* Fails unless the group finds exactly `rule`, or nothing if that is null. */
static void expect(const char *target, const char *rule, enum wl_severity severity,
		   const char *body)
{
	const struct checked *checked = check_kernel(target, body);
	size_t count = 0;
	for (size_t n = 0; n < checked->count; n++) {
		const struct found *found = &checked->findings[n];
		if (!strstr(found->rule, "flag") && !strstr(found->rule, "-stores") &&
		    !strstr(found->rule, "poll"))
			continue;
		if (!rule || strcmp(found->rule, rule) != 0 || found->severity != severity)
			fail_msg("%s: unexpected %s (%d) in\n%s", target, found->rule,
				 found->severity, body);
		count++;
	}
	if (count != (rule != NULL))
		fail_msg("%s: %zu of %s in\n%s", target, count, rule, body);
}

static void expect_quiet(const char *target, const char *body)
{
	expect(target, NULL, WL_NOTE, body);
}

/* Workgroup 0 waits for data from another. */
static void hand_over(struct sequence with, const char *rule)
{
	bool is_gfx12 = strstr(with.target, "gfx12");
	const char *load_wait = is_gfx12 ? "s_wait_loadcnt 0" : "s_waitcnt vmcnt(0)";
	char *body = NULL;
	assert_true(asprintf(&body,
			     START "%s\ns_cmp_eq_u32 %s, 0\ns_cbranch_scc1 .Lpoll\n"
				   "global_store_dword v1, v0, s[4:5]\n%s\n%s\n"
				   "global_store_dword v2, v3, s[6:7] %s\ns_endpgm\n"
				   ".Lpoll:\nglobal_load_dword v4, v2, s[6:7] %s\n%s\n"
				   "v_readfirstlane_b32 s8, v4\ns_cmp_eq_u32 s8, 0\n"
				   "s_cbranch_scc1 .Lpoll\n%s\n"
				   "global_load_dword v4, v1, s[4:5]\n",
			     is_gfx12 ? "s_wait_kmcnt 0" : "s_waitcnt lgkmcnt(0)",
			     is_gfx12 ? "ttmp9" : "s2", with.write_back, with.store_wait,
			     with.store_scope, with.scope, load_wait, with.invalidate) > 0);
	expect(with.target, rule, WL_ERROR, body);
	free(body);
}

static void each_part_of_a_hand_over_is_needed(void **state)
{
	(void)state;
	for (size_t n = 0; n < WL_COUNT_OF(sequences); n++) {
		struct sequence with = sequences[n];
		hand_over(with, NULL);
		with.store_wait = "";
		hand_over(with, "flag-before-stores");
		with = sequences[n];
		with.invalidate = "";
		hand_over(with, "stale-read-after-flag");
		with = sequences[n];
		with.scope = "";
		hand_over(with, "cached-poll");
		if (!*with.write_back)
			continue;
		with = sequences[n];
		with.write_back = "";
		hand_over(with, "flag-without-writeback");
		with = sequences[n];
		with.store_scope = "";
		hand_over(with, "cached-flag-store");
	}
}

#define STORE_THEN_COUNT(wait)                                                                     \
	START_GFX9 "global_store_dword v1, v0, s[4:5] sc1\n" wait "s_barrier\n"                    \
		   "global_atomic_add v4, v2, v3, s[6:7] sc0\ns_waitcnt vmcnt(0)\n"
#define IF_LAST "v_cmp_eq_u32 vcc, 7, v4\ns_cbranch_vccz .Lend\ns_barrier\n"

static void the_last_to_arrive_needs_the_others_data(void **state)
{
	(void)state;
	expect_quiet("gfx942", STORE_THEN_COUNT("s_waitcnt vmcnt(0)\n") IF_LAST
		     "global_load_dword v4, v1, s[4:5] sc1\n.Lend:");
	expect("gfx942", "barrier-before-stores", WL_ERROR,
	       STORE_THEN_COUNT("") IF_LAST "global_load_dword v4, v1, s[4:5] sc1\n.Lend:");
	expect("gfx942", "stale-read-after-flag", WL_ERROR,
	       STORE_THEN_COUNT("s_waitcnt vmcnt(0)\n") IF_LAST
	       "global_load_dword v4, v1, s[4:5]\n.Lend:");
}

static void statistics_and_tickets_are_no_flags(void **state)
{
	(void)state;
	expect_quiet("gfx942", START_GFX9 "global_store_dword v1, v0, s[4:5]\ns_barrier\n"
					  "global_atomic_add v2, v3, s[6:7]\n");
	expect_quiet("gfx942", START_GFX9 ".Lnext:\nglobal_store_dword v1, v0, s[4:5]\n"
					  "global_atomic_add v4, v2, v3, s[6:7] sc0\n"
					  "s_waitcnt vmcnt(0)\nv_cmp_eq_u32 vcc, 64, v4\n"
					  "s_cbranch_vccnz .Lend\nv_lshlrev_b32 v1, 2, v4\n"
					  "global_load_dword v0, v1, s[4:5]\ns_waitcnt vmcnt(0)\n"
					  "s_branch .Lnext\n.Lend:");
}

static void searches_are_no_polls(void **state)
{
	(void)state;
	expect_quiet("gfx942", START_GFX9 ".Lnext:\nglobal_load_dword v2, v2, s[6:7]\n"
					  "s_waitcnt vmcnt(0)\nv_cmp_ne_u32 vcc, 0, v2\n"
					  "s_cbranch_vccnz .Lnext\n");
	/* A bound that is loaded again on each trip. */
	expect_quiet("gfx942", START_GFX9 ".Lnext:\nglobal_load_dword v4, v2, s[6:7]\n"
					  "v_add_u32 v3, 1, v3\ns_waitcnt vmcnt(0)\n"
					  "v_cmp_lt_u32 vcc, v3, v4\ns_cbranch_vccnz .Lnext\n");
}

#define WITHIN_WORKGROUP_AFTER(code)                                                               \
	START_GFX9 code "global_store_dword v1, v0, s[4:5]\nglobal_store_dword v2, v3, s[6:7]\n"   \
			".Lpoll:\nglobal_load_dword v4, v2, s[6:7] offset:4\ns_waitcnt vmcnt(0)\n" \
			"v_cmp_eq_u32 vcc, 0, v4\ns_cbranch_vccnz .Lpoll\n"                        \
			"global_load_dword v4, v1, s[4:5]\n"

static void waves_that_share_a_cache_need_no_fence(void **state)
{
	(void)state;
	expect_quiet("gfx90a", WITHIN_WORKGROUP_AFTER(""));
	expect_quiet("gfx942", WITHIN_WORKGROUP_AFTER(""));
}

static void a_search_that_runs_out_of_steps_accuses_no_poll(void **state)
{
	(void)state;
	const char *body = WITHIN_WORKGROUP_AFTER(
		".rept 2000\n1: global_load_dword v4, v2, s[6:7] glc\ns_waitcnt vmcnt(0)\n"
		"v_cmp_eq_u32 vcc, 0, v4\ns_cbranch_vccnz 1b\n.endr\n");
	expect_quiet("gfx90a", body);
	assert_int_equal(check_kernel("gfx90a", body)->undecided, 1);
}

static void one_release_serves_a_workgroup_only_with_its_write_back(void **state)
{
	(void)state;
	expect_quiet("gfx942", START_GFX9 "global_store_dword v1, v0, s[4:5]\ns_barrier\n"
					  "buffer_wbl2 sc1\ns_waitcnt vmcnt(0)\n"
					  "global_store_dword v2, v3, s[6:7] sc1\n");
	expect("gfx942", "barrier-before-stores", WL_ERROR,
	       START_GFX9 "global_store_dword v1, v0, s[4:5] sc1\ns_barrier\n"
			  "s_waitcnt vmcnt(0)\nglobal_store_dword v2, v3, s[6:7] sc1\n");
}

static void a_flag_waits_for_loads_of_what_its_reader_changes(void **state)
{
	(void)state;
#define LOAD_THEN_FLAG(wait)                                                                       \
	START_GFX9 "s_load_dword s8, s[4:5], 0\n" wait "global_atomic_xor v2, v3, s[6:7]\n"        \
		   ".Lpoll:\nglobal_load_dword v4, v2, s[6:7] glc\ns_waitcnt vmcnt(0)\n"           \
		   "v_cmp_eq_u32 vcc, 0, v4\ns_cbranch_vccnz .Lpoll\n"                             \
		   "global_atomic_add v2, v3, s[4:5]\n"
	expect("gfx90a", "flag-before-stores", WL_WARNING, LOAD_THEN_FLAG(""));
	expect_quiet("gfx90a", LOAD_THEN_FLAG("s_waitcnt lgkmcnt(0)\n"));
}

static void an_invalidate_must_follow_the_last_poll(void **state)
{
	(void)state;
	expect("gfx942", "stale-read-after-flag", WL_WARNING,
	       START_GFX9 ".Lpoll:\nbuffer_inv sc1\nglobal_load_dword v4, v2, s[6:7]\n"
			  "s_waitcnt vmcnt(0)\nv_cmp_eq_u32 vcc, 0, v4\ns_cbranch_vccnz .Lpoll\n"
			  "global_load_dword v4, v1, s[4:5]\n");
}

static void scalar_polls_need_glc(void **state)
{
	(void)state;
#define SCALAR_POLL(policy)                                                                        \
	START_GFX9 ".Lpoll:\ns_load_dword s8, s[6:7], 0 " policy "\ns_waitcnt lgkmcnt(0)\n"        \
		   "s_cmp_eq_u32 s8, 1\ns_cbranch_scc0 .Lpoll\n"
	expect("gfx90a", "cached-poll", WL_ERROR, SCALAR_POLL(""));
	expect_quiet("gfx90a", SCALAR_POLL("glc"));
	/* Nothing shows that this memory is cached, or that anyone writes it. */
	expect("gfx90a", "stale-read-after-flag", WL_WARNING,
	       SCALAR_POLL("glc") "global_load_dword v4, v1, s[4:5]\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_part_of_a_hand_over_is_needed),
		cmocka_unit_test(the_last_to_arrive_needs_the_others_data),
		cmocka_unit_test(statistics_and_tickets_are_no_flags),
		cmocka_unit_test(searches_are_no_polls),
		cmocka_unit_test(waves_that_share_a_cache_need_no_fence),
		cmocka_unit_test(a_search_that_runs_out_of_steps_accuses_no_poll),
		cmocka_unit_test(one_release_serves_a_workgroup_only_with_its_write_back),
		cmocka_unit_test(a_flag_waits_for_loads_of_what_its_reader_changes),
		cmocka_unit_test(an_invalidate_must_follow_the_last_poll),
		cmocka_unit_test(scalar_polls_need_glc),
	};
	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
