/* Races on LDS. Each kernel comes with the cure that it needs, or is clean. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/assemble.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

/* v1 is each work-item's own dword, and v2 that of its partner in the neighbouring wave. */
#define SLOTS "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\n"
#define DMA "s_nop 0\nbuffer_load_dword v1, s[4:7], 0 offen lds\n"
#define LOOP_END "s_cmp_lg_u32 s20, s21\ns_cbranch_scc1 1b\n"
#define SPLIT_BARRIER "s_barrier_signal -1\ns_barrier_wait -1\n"
#define WAVE_ID "v_lshrrev_b32 v9, 6, v0\ns_nop 1\nv_readfirstlane_b32 s9, v9\n"
#define WORKGROUP(size)                                                                            \
	".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n"                              \
	"- {.name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4,\n"       \
	"   .group_segment_fixed_size: 65536, .private_segment_fixed_size: 0, .sgpr_count: 80,\n"  \
	"   .vgpr_count: 256, .wavefront_size: 64, .max_flat_workgroup_size: " #size "}\n"         \
	".end_amdgpu_metadata\n"

/* `expected` is "SEVERITY RULE: CURE" for each finding of these rules, with "; " between them. */
static void expect(const char *target, const char *expected, const char *body)
{
	static const char *const severities[] = { "note", "warning", "error" };
	const struct checked *checked = check_kernel(target, body);
	char got[1024] = "";
	size_t size = 0;
	for (const struct found *found = checked->findings;
	     found < checked->findings + checked->count && size < sizeof(got); found++)
		if (strstr(found->rule, "-barrier") || strstr(found->rule, "-then-dma") ||
		    strstr(found->rule, "-dma-then-"))
			if (!strncmp(found->rule, "lds-", 4))
				size += snprintf(got + size, sizeof(got) - size, "%s%s %s: %s",
						 size ? "; " : "", severities[found->severity],
						 found->rule + 4, found->fix);
	assert_string_equal(checked->problem, "");
	if (strcmp(got, expected) != 0)
		fail_msg("on %s, expected \"%s\" but got \"%s\" for\n%s", target, expected, got,
			 body);
}

static void write_must_finish_before_the_barrier(void **state)
{
	(void)state;
	const char *targets[] = { "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100" };
	for (size_t i = 0; i < sizeof(targets) / sizeof(*targets); i++) {
		expect(targets[i], "error write-barrier: s_waitcnt lgkmcnt(0)",
		       WORKGROUP(256) SLOTS "ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v3, v2");
		/* Only the wave itself reads them. */
		expect(targets[i], "", SLOTS "ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v3, v1");
	}
	/* A wait after the barrier holds up the writer alone. */
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)",
	       SLOTS "ds_write_b32 v1, v0\ns_barrier\ns_waitcnt lgkmcnt(0)\nds_read_b32 v3, v2");
	expect("gfx942", "",
	       SLOTS "ds_write_b32 v1, v0\ns_barrier\ns_waitcnt lgkmcnt(0)\ns_barrier\n"
		     "ds_read_b32 v3, v2");
}

static void the_last_prefetch_of_a_loop_is_in_doubt(void **state)
{
	(void)state;
#define USE_IT "s_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v3, s[4:5]\n"
#define FETCH "ds_read_b32 v3, v2\n"
#define REFILL "ds_write_b32 v1, v0\n"
#define AGAIN "s_add_u32 s20, s20, 1\n" LOOP_END
#define SYNC "s_barrier\n"
	const char *warning = "warning read-barrier: s_waitcnt lgkmcnt(0)";
	expect("gfx942", warning, SLOTS "1: " USE_IT FETCH SYNC AGAIN REFILL);
	expect("gfx942", warning, SLOTS "1: " USE_IT FETCH AGAIN SYNC REFILL);
	/* In these, a read that is used races with the write. */
	const char *error = "error read-barrier: s_waitcnt lgkmcnt(0)";
	expect("gfx942", error, SLOTS "1: " USE_IT FETCH SYNC AGAIN REFILL USE_IT);
	expect("gfx942", error, SLOTS "1: " SYNC USE_IT FETCH AGAIN REFILL);
	expect("gfx942", error, SLOTS "1: " USE_IT FETCH SYNC REFILL "s_waitcnt 0\n" SYNC AGAIN);
	expect("gfx942", error,
	       SLOTS "1: " USE_IT "v_cmp_eq_u32 vcc, 0, v3\ns_cbranch_vccz 2f\n" FETCH SYNC
		     "s_branch 1b\n2: " REFILL);
}

static void cure_is_the_largest_safe_count(void **state)
{
	(void)state;
	const char *body = SLOTS "ds_write_b32 v1, v0\n"
				 "ds_write_b32 v1, v0 offset:4096\n"
				 "ds_write_b32 v1, v0 offset:8192\n"
				 "ds_bpermute_b32 v5, v1, v0\n"
				 "s_barrier\n"
				 "ds_read_b32 v3, v2\n"
				 "ds_read_b32 v4, v2 offset:4096";
	const struct found *found =
		expect_finding("gfx942", "lds-write-barrier", "s_waitcnt lgkmcnt(2)", body);
	assert_int_equal(found->distance, 4);
	assert_non_null(strstr(found->message, "LDS offset 0x1100"));
}

static void effects_that_commute_do_not_race(void **state)
{
	(void)state;
	expect("gfx942", "", SLOTS "ds_read_b32 v3, v1\ns_barrier\nds_read_b32 v4, v2");
	expect("gfx942", "", SLOTS "ds_add_u32 v1, v0\ns_barrier\nds_add_u32 v2, v0");
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)",
	       SLOTS "ds_add_u32 v1, v0\ns_barrier\nds_read_b32 v3, v2");
	expect("gfx942", "error read-barrier: s_waitcnt lgkmcnt(0)",
	       SLOTS "ds_read_b32 v3, v1\ns_barrier\nds_write_b32 v2, v0");
}

static void workgroup_size_bounds_the_waves(void **state)
{
	(void)state;
	expect("gfx942", "", WORKGROUP(64) "ds_write_b32 v5, v0\ns_barrier\nds_read_b32 v3, v6");
#define TWO_HALVES SLOTS "ds_write_b32 v1, v0 offset:1024\ns_barrier\nds_read_b32 v3, v1"
	expect("gfx942", "", WORKGROUP(256) TWO_HALVES);
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)", WORKGROUP(512) TWO_HALVES);
	expect("gfx942", "warning write-barrier: s_waitcnt lgkmcnt(0)", TWO_HALVES);
	/* With more than four waves, the second write would pass the end of LDS. */
	expect("gfx942", "", TWO_HALVES "\nds_write_b32 v1, v0 offset:64512");
}

static void addresses_are_exact(void **state)
{
	(void)state;
#define EVEN_WORDS                                                                                 \
	"v_lshlrev_b32 v1, 3, v0\nv_xor_b32 v2, 0x200, v1\nds_write_b32 v1, v0\ns_barrier\n"
	expect("gfx942", "", EVEN_WORDS "ds_read_b32 v3, v2 offset:4");
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)",
	       EVEN_WORDS "ds_read_b64 v[4:5], v2 offset:4");
	expect("gfx942", "", EVEN_WORDS "ds_read2_b32 v[4:5], v2 offset0:1 offset1:3");
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)",
	       EVEN_WORDS "ds_read2_b32 v[4:5], v2 offset0:1 offset1:2");
	/* Even at an index that is not known, the odd words stay apart from the even ones. */
	expect("gfx942", "", EVEN_WORDS "v_and_b32 v2, 0xff8, v7\nds_read_b32 v3, v2 offset:4");
	expect("gfx950", "error write-barrier: s_waitcnt lgkmcnt(0)",
	       "v_lshlrev_b32 v1, 2, v0\ns_movk_i32 s8, 0x100\nv_bitop3_b32 v2, v1, s8, v7 "
	       "bitop3:0x3c\n"
	       "ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v3, v2");
	/* Lane 4 takes the address of lane 6, which the transfer fills. */
#define QUADS(order)                                                                               \
	WORKGROUP(64)                                                                              \
	SLOTS "s_movk_i32 m0, 0x18\ns_mov_b64 exec, 1\n" DMA "s_mov_b64 exec, -1\n"                \
	      "v_mov_b32 v2, v1 quad_perm:" order "\ns_mov_b64 exec, 16\nds_read_b32 v3, v2"
	expect("gfx950", "", QUADS("[1,0,3,2]"));
	expect("gfx950", "error dma-then-access: s_waitcnt vmcnt(0)", QUADS("[2,3,0,1]"));
	expect("gfx1100", "",
	       "v_dual_mov_b32 v4, 0 :: v_dual_lshlrev_b32 v1, 2, v0\n"
	       "ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v3, v1");
}

static void unknown_addresses_are_no_errors(void **state)
{
	(void)state;
	expect("gfx942", "warning write-barrier: s_waitcnt lgkmcnt(0)",
	       "ds_write_b32 v5, v0\ns_barrier\nds_read_b32 v3, v6");
	expect("gfx942", "note write-barrier: s_waitcnt lgkmcnt(0)",
	       "ds_write_b32 v5, v0\nds_write_b32 v7, v0\ns_waitcnt lgkmcnt(1)\ns_barrier\n"
	       "ds_read_b32 v3, v6");
	/* Offsets from one unknown base can still be compared. */
#define ON_BASE "v_lshl_add_u32 v1, v0, 2, s8\ns_add_u32 m0, s8, "
	expect("gfx950", "", ON_BASE "0x1000\n" DMA "ds_read_b32 v3, v1");
	expect("gfx950", "error dma-then-access: s_waitcnt vmcnt(0)",
	       ON_BASE "0\n" DMA "ds_read_b32 v3, v1");
}

static void inactive_lanes_touch_nothing(void **state)
{
	(void)state;
#define FIRST_ITEM_WRITES                                                                          \
	"v_mov_b32 v1, 0\nv_cmp_eq_u32 vcc, 0, v0\ns_and_saveexec_b64 s[8:9], vcc\n"               \
	"s_cbranch_execz 1f\nds_write_b32 v1, v0\n1: s_or_b64 exec, exec, s[8:9]\ns_barrier\n"
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)",
	       FIRST_ITEM_WRITES "ds_read_b32 v3, v1");
	expect("gfx942", "", FIRST_ITEM_WRITES "v_cmpx_gt_u32 vcc, 64, v0\nds_read_b32 v3, v1");
	expect("gfx942", "warning write-barrier: s_waitcnt lgkmcnt(0)",
	       SLOTS
	       "v_cmp_eq_u32 vcc, 0, v7\ns_and_saveexec_b64 s[8:9], vcc\nds_write_b32 v1, v0\n"
	       "s_or_b64 exec, exec, s[8:9]\ns_barrier\nds_read_b32 v3, v2");
	/* The lanes that missed the move still point at the other wave's slots. */
	expect("gfx942", "warning write-barrier: s_waitcnt lgkmcnt(0)",
	       SLOTS
	       "v_cmp_eq_u32 vcc, 0, v7\ns_and_saveexec_b64 s[8:9], vcc\nv_mov_b32 v2, v1\n"
	       "s_or_b64 exec, exec, s[8:9]\nds_write_b32 v1, v0\ns_barrier\nds_read_b32 v3, v2");
}

/* Each trip fills one buffer by DMA and reads the other; `flip` swaps s10 and s11. */
static void expect_double_buffer(const char *expected, const char *flip, const char *wait)
{
	char body[2048];
	snprintf(body, sizeof(body),
		 WORKGROUP(256) SLOTS WAVE_ID
		 "s_lshl_b32 s9, s9, 8\ns_mov_b32 s10, 0\ns_movk_i32 s11, 0x400\ns_mov_b32 s12, 0\n"
		 "1: s_waitcnt %s\ns_barrier\ns_add_u32 m0, s9, s11\n" DMA
		 "v_add_u32 v3, s10, v2\nds_read_b32 v4, v3\n%s\n" LOOP_END,
		 wait, flip);
	expect("gfx950", expected, body);
}

static void buffers_alternate(void **state)
{
	(void)state;
	const char *flips[] = {
		"s_xor_b32 s10, s10, 0x400\ns_xor_b32 s11, s11, 0x400",
		"s_mov_b32 s10, s11\ns_sub_u32 s11, 0x400, s11",
		"s_mov_b32 s10, s11\ns_addk_i32 s11, 0x400\ns_and_b32 s11, s11, 0x7ff",
		"s_mov_b32 s10, s11\ns_addk_i32 s11, 0x400\ns_cmpk_eq_u32 s11, 0x800\n"
		"s_cselect_b32 s11, 0, s11",
		"s_mov_b32 s10, s11\ns_addk_i32 s11, 0x400\ns_cmpk_lt_u32 s11, 0x800\n"
		"s_cbranch_scc1 2f\ns_mov_b32 s11, 0\n2:",
		"s_mov_b32 s10, s11\ns_and_b32 s11, s12, 1\ns_lshl_b32 s11, s11, 10\n"
		"s_add_u32 s12, s12, 1",
	};
	for (size_t i = 0; i < sizeof(flips) / sizeof(*flips); i++) {
		expect_double_buffer("", flips[i], "vmcnt(0) lgkmcnt(0)");
		expect_double_buffer("error write-barrier: s_waitcnt vmcnt(0)", flips[i],
				     "vmcnt(1) lgkmcnt(0)");
		expect_double_buffer("error read-barrier: s_waitcnt lgkmcnt(0)", flips[i],
				     "vmcnt(0)");
	}
	/* With three, a read may stay in flight for a trip. */
	expect_double_buffer("",
			     "s_mov_b32 s10, s11\ns_addk_i32 s11, 0x400\ns_cmpk_eq_u32 s11, 0xc00\n"
			     "s_cselect_b32 s11, 0, s11",
			     "vmcnt(0) lgkmcnt(1)");
}

static void transfers_race_with_their_own_wave(void **state)
{
	(void)state;
	expect("gfx950", "error dma-then-access: s_waitcnt vmcnt(1)",
	       SLOTS "s_mov_b32 m0, 0\n" DMA "global_load_dword v5, v1, s[4:5]\n"
		     "ds_read_b32 v3, v1\nds_read_b32 v4, v1 offset:4");
	expect("gfx1030", "error access-then-dma: s_waitcnt lgkmcnt(0)",
	       SLOTS "s_mov_b32 m0, 0\nds_read_b32 v3, v1\n"
		     "buffer_load_dword v1, s[4:7], 0 offen lds");
	/* A wide transfer gives each lane 16 bytes. */
#define WIDE WORKGROUP(64) SLOTS "s_mov_b32 m0, 0\ns_nop 0\nglobal_load_lds_dwordx4 v1, s[4:5]\n"
	expect("gfx950", "error dma-then-access: s_waitcnt vmcnt(0)",
	       WIDE "ds_read_b32 v3, v1 offset:1020");
	expect("gfx950", "", WIDE "ds_read_b32 v3, v1 offset:1024");
	/* Two reads of two transfers have one cause. */
	expect("gfx950", "error dma-then-access: s_waitcnt vmcnt(0)",
	       WORKGROUP(64) SLOTS "s_mov_b32 m0, 0\n" DMA "s_movk_i32 m0, 0x100\n" DMA
				   "ds_read_b32 v3, v1\nds_read_b32 v4, v1 offset:256");
}

static void one_missing_wait_is_one_finding(void **state)
{
	(void)state;
	/* The read needs the first transfer, and the other wave's read needs the second. */
#define READ_THEN_BARRIER(before, between)                                                         \
	WORKGROUP(128)                                                                             \
	SLOTS WAVE_ID "s_lshl_b32 m0, s9, 8\n" DMA "s_add_u32 m0, m0, 0x1000\n" DMA before         \
		      "ds_read_b32 v3, v1\n" between "s_barrier\nds_read_b32 v4, v2 offset:0x1000"
#define BRANCH "s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 1f\n"
	const char *one = "error dma-then-access: s_waitcnt vmcnt(0)";
	expect("gfx950", one, READ_THEN_BARRIER("", ""));
	expect("gfx950", one, READ_THEN_BARRIER("", BRANCH "v_nop\n1: "));
	expect("gfx950", one, READ_THEN_BARRIER("", "1: s_add_u32 s20, s20, 1\n" LOOP_END));

	/* A path leads round the read, or issues a load after it. */
	const char *two = "error dma-then-access: s_waitcnt vmcnt(1); "
			  "error write-barrier: s_waitcnt vmcnt(0)";
	expect("gfx950", two, READ_THEN_BARRIER(BRANCH, "1: "));
	expect("gfx950", two,
	       READ_THEN_BARRIER("", BRANCH "global_load_dword v5, v1, s[4:5]\n1: "));
}

static void a_full_counter_leaves_a_note(void **state)
{
	(void)state;
#define READ_THEN(count)                                                                           \
	SLOTS "ds_read_b32 v3, v1\n.rept " #count "\nds_read_b32 v4, v1 offset:8192\n.endr\n"      \
	      "s_barrier\nds_write_b32 v2, v0"
	expect("gfx942", "error read-barrier: s_waitcnt lgkmcnt(14)", READ_THEN(14));
	expect("gfx942", "note read-barrier: s_waitcnt lgkmcnt(14)", READ_THEN(15));
}

static void split_barriers_count_at_the_signal(void **state)
{
	(void)state;
#define WRITE WORKGROUP(256) SLOTS "ds_store_b32 v1, v0\n"
	expect("gfx1200", "error write-barrier: s_wait_dscnt 0x0",
	       WRITE "s_barrier_signal -1\ns_wait_dscnt 0\ns_barrier_wait -1\nds_load_b32 v3, v2");
	expect("gfx1200", "", WRITE "s_wait_dscnt 0\n" SPLIT_BARRIER "ds_load_b32 v3, v2");
	/* The wave's number is in ttmp8. */
	expect("gfx1200", "",
	       "s_bfe_u32 s8, ttmp8, 0x50019\nv_mbcnt_lo_u32_b32 v1, -1, 0\n"
	       "v_lshl_add_u32 v1, s8, 5, v1\nv_lshlrev_b32 v1, 2, v1\nv_lshlrev_b32 v2, 2, v0\n"
	       "ds_store_b32 v1, v0\n" SPLIT_BARRIER "ds_load_b32 v3, v2");
}

static void async_and_tensor_transfers(void **state)
{
	(void)state;
	expect("gfx1250", "error dma-then-access: s_wait_asynccnt 0x0",
	       SLOTS "global_load_async_to_lds_b32 v1, v2, s[4:5]\nds_load_b32 v3, v1");
	expect("gfx1250", "error dma-then-access: s_wait_asynccnt 0x0",
	       SLOTS "global_store_async_from_lds_b32 v2, v1, s[4:5]\nds_store_b32 v1, v0");
	expect("gfx1250", "",
	       SLOTS "global_store_async_from_lds_b32 v2, v1, s[4:5]\nds_load_b32 v3, v1");
	/* 64 by 16 dwords, at 0x1000. */
#define TILE                                                                                       \
	WORKGROUP(32)                                                                              \
	SLOTS "s_movk_i32 s5, 0x1000\ns_mov_b32 s8, 0x20000\ns_mov_b32 s11, 0x400000\n"            \
	      "s_mov_b32 s12, 16\ntensor_load_to_lds s[4:7], s[8:15]\n"
	expect("gfx1250", "error dma-then-access: s_wait_tensorcnt 0x0",
	       TILE "ds_load_b32 v3, v1 offset:0x1ffc");
	expect("gfx1250", "", TILE "ds_load_b32 v3, v1 offset:0x2000");
	/* Four dwords of padding follow each row of a load, but not of a store. */
#define PADDED(op)                                                                                 \
	WORKGROUP(32)                                                                              \
	SLOTS "s_mov_b32 s5, 0\ns_mov_b32 s8, 0x7520000\ns_mov_b32 s11, 0x400000\n"                \
	      "s_mov_b32 s12, 16\n" op " s[4:7], s[8:15]\nds_store_b32 v1, v0 offset:0x1000"
	expect("gfx1250", "error dma-then-access: s_wait_tensorcnt 0x0",
	       PADDED("tensor_load_to_lds"));
	expect("gfx1250", "", PADDED("tensor_store_from_lds"));
#define TWO_TILES "tensor_load_to_lds s[4:7], s[8:15]\ntensor_load_to_lds s[16:19], s[8:15]\n"
	expect("gfx1250", "warning dma-then-access: s_wait_tensorcnt 0x0",
	       TWO_TILES "ds_load_b32 v3, v1");
	expect("gfx1250", "note dma-then-access: s_wait_tensorcnt 0x0",
	       TWO_TILES "s_wait_tensorcnt 1\nds_load_b32 v3, v1");
}

static void a_callee_drains_the_counters(void **state)
{
	(void)state;
	expect("gfx942", "",
	       SLOTS
	       "ds_write_b32 v1, v0\ns_swappc_b64 s[30:31], s[4:5]\ns_barrier\nds_read_b32 v3, v2");
}

static void waves_in_different_code_meet_at_barriers(void **state)
{
	(void)state;
#define ROLES(wait, offset)                                                                        \
	WORKGROUP(128)                                                                             \
	SLOTS WAVE_ID "s_cmp_eq_u32 s9, 0\ns_cbranch_scc0 1f\nds_write_b32 v1, v0\n" wait          \
		      "s_barrier\ns_endpgm\n1: s_barrier\nds_read_b32 v3, v2 offset:" #offset
	expect("gfx942", "warning write-barrier: s_waitcnt lgkmcnt(0)", ROLES("", 0));
	expect("gfx942", "", ROLES("", 256));
	expect("gfx942", "", ROLES("s_waitcnt lgkmcnt(0)\n", 0));
	/* Wave 1 runs one barrier behind, so its read comes after wave 0 has waited. */
	expect("gfx942", "",
	       WORKGROUP(128) SLOTS WAVE_ID
	       "s_cmp_eq_u32 s9, 0\ns_cbranch_scc1 1f\ns_barrier\ns_branch 2f\n"
	       "1: ds_write_b32 v1, v0\n2: s_barrier\nds_read_b32 v3, v2\n"
	       "s_waitcnt lgkmcnt(0)\ns_barrier");
}

static void a_tail_follows_only_the_exit_that_its_trip_count_takes(void **state)
{
	(void)state;
#define TRIP "s_add_u32 s20, s20, 1\ns_cmp_eq_u32 s20, s21\ns_cbranch_scc1 2f\n"
#define LOOP_THEN(selector, parity)                                                                \
	SLOTS "s_mov_b32 s20, 0\n1: ds_write_b32 v1, v0\n" TRIP "s_waitcnt lgkmcnt(0)\n" TRIP      \
	      "s_branch 1b\n2: s_and_b32 s8, " selector ", 1\ns_cmp_eq_u32 s8, " parity            \
	      "\ns_cbranch_scc0 3f\ns_barrier\nds_read_b32 v3, v2\n3:"
	expect("gfx942", "", LOOP_THEN("s21", "0"));
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)", LOOP_THEN("s21", "1"));
	expect("gfx942", "error write-barrier: s_waitcnt lgkmcnt(0)", LOOP_THEN("s22", "0"));
}

static void cu_mode_needs_only_the_sources_read(void **state)
{
	(void)state;
	for (int mode = 0; mode < 2; mode++) {
		char source[1024];
		snprintf(source, sizeof(source),
			 ".globl k\n.type k,@function\nk: " SLOTS
			 "ds_write_b32 v1, v0\ns_waitcnt_depctr 0xffe3\ns_barrier\nds_read_b32 v3, "
			 "v2\n"
			 "s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n"
			 ".amdhsa_next_free_sgpr 8\n.amdhsa_workgroup_processor_mode %d\n"
			 ".end_amdhsa_kernel\n",
			 mode);
		struct wl_bytes image = assemble("gfx1030", source);
		struct wl_check_options options = { .severity = WL_WARNING };
		assert_int_equal(check_object(image, &options)->count, mode);
		free_assembled(image);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(write_must_finish_before_the_barrier),
		cmocka_unit_test(the_last_prefetch_of_a_loop_is_in_doubt),
		cmocka_unit_test(cure_is_the_largest_safe_count),
		cmocka_unit_test(effects_that_commute_do_not_race),
		cmocka_unit_test(workgroup_size_bounds_the_waves),
		cmocka_unit_test(addresses_are_exact),
		cmocka_unit_test(unknown_addresses_are_no_errors),
		cmocka_unit_test(inactive_lanes_touch_nothing),
		cmocka_unit_test(buffers_alternate),
		cmocka_unit_test(transfers_race_with_their_own_wave),
		cmocka_unit_test(one_missing_wait_is_one_finding),
		cmocka_unit_test(a_full_counter_leaves_a_note),
		cmocka_unit_test(split_barriers_count_at_the_signal),
		cmocka_unit_test(async_and_tensor_transfers),
		cmocka_unit_test(a_callee_drains_the_counters),
		cmocka_unit_test(waves_in_different_code_meet_at_barriers),
		cmocka_unit_test(a_tail_follows_only_the_exit_that_its_trip_count_takes),
		cmocka_unit_test(cu_mode_needs_only_the_sources_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
