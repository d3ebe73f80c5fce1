/* The registers that instructions write and read, and in which role. */
#include <stdio.h>

#include "tests/isa/decoded.h"
#include "tests/support/test.h"

/* Results, "<-", then sources. `*` marks an implicit operand and `~` a partial result. */
static void assert_operands(const struct decoded *decoded, const char *expected)
{
	static const char *const roles[] = {
		"dst",	  "carry_out", "src0",	    "src1", "src2",    "index",
		"scale",  "carry_in",  "lane_mask", "old",  "address", "base",
		"offset", "resource",  "sampler",   "data", "data1",   "state",
	};
	const struct wl_inst *inst = &decoded->inst;
	char text[WL_INST_TEXT_SIZE] = "";
	char name[WL_REGISTER_TEXT_SIZE];
	size_t length = 0;

	for (unsigned i = 0; i < inst->defs + inst->uses; i++) {
		struct wl_operand operand = inst->operands[i];
		unsigned flags = operand.flags;

		length += snprintf(
			text + length, sizeof(text) - length, "%s%s%s%s=%s%s%s%s", i ? " " : "",
			i == inst->defs ? "<- " : "", flags & WL_SECOND_HALF ? "y." : "",
			roles[operand.role],
			wl_register_name(decoded->processor, operand.reg, operand.count, name),
			flags & WL_LOW_HALF    ? ".l"
			: flags & WL_HIGH_HALF ? ".h"
					       : "",
			flags & WL_IMPLICIT ? "*" : "", flags & WL_PARTIAL ? "~" : "");
	}
	if (strcmp(text, expected) != 0)
		fail_msg("%s\nhas      %s\nexpected %s", decoded->text, text, expected);
}

static void expect(const char *processor, const char *line, const char *expected)
{
	struct decoded decoded;

	decode_line(&decoded, processor, line);
	assert_operands(&decoded, expected);
}

static void scalar_instructions(void **state)
{
	(void)state;
	expect("gfx900", "s_addc_u32 s0, s1, 0x1234", "dst=s0 state=scc* <- src0=s1 state=scc*");
	expect("gfx900", "s_and_saveexec_b64 s[2:3], vcc",
	       "dst=s[2:3] state=exec* state=scc* <- src0=vcc state=exec*");
	expect("gfx1100", "s_cbranch_execz 4", "<- state=exec_lo*");
	expect("gfx1100", "s_mov_b32 m0, null", "dst=m0");
	expect("gfx1030", "s_mov_b32 null, m0", "<- src0=m0");
	expect("gfx900", "s_addk_i32 s3, 1", "dst=s3 state=scc* <- src0=s3");
	expect("gfx900", "s_bitset1_b32 s3, s4", "dst=s3~ <- src0=s4 old=s3");
	expect("gfx900", "s_movrels_b32 s0, s1", "dst=s0 <- src0=s1 state=m0*");
	expect("gfx900", "s_getreg_b32 s0, hwreg(HW_REG_MODE)", "dst=s0 <- state=mode*");
	expect("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s2", "state=mode* <- src0=s2");
	expect("gfx900", "s_ttracedata", "<- state=m0*");
	expect("gfx900", "s_load_dwordx4 s[4:7], s[0:1], s9",
	       "dst=s[4:7] <- base=s[0:1] offset=s9");
	expect("gfx1200", "s_buffer_load_b96 s[4:6], s[8:11], 16",
	       "dst=s[4:6] <- resource=s[8:11]");
}

static void carries_and_lane_masks(void **state)
{
	struct decoded decoded;

	(void)state;
	expect("gfx900", "v_addc_co_u32_e32 v0, vcc, v1, v2, vcc",
	       "dst=v0 carry_out=vcc* <- src0=v1 src1=v2 carry_in=vcc*");
	expect("gfx900", "v_addc_co_u32_e64 v0, s[2:3], v1, 0, s[4:5]",
	       "dst=v0 carry_out=s[2:3] <- src0=v1 carry_in=s[4:5]");
	expect("gfx900", "v_div_fmas_f32 v0, v1, v2, v3",
	       "dst=v0 <- src0=v1 src1=v2 src2=v3 lane_mask=vcc*");
	expect("gfx900", "v_cmpx_eq_u32_e32 vcc, s0, v1",
	       "dst=vcc* state=exec* <- src0=s0 src1=v1");
	expect("gfx1030", "v_cmpx_eq_u32_e32 s0, v1", "state=exec_lo* <- src0=s0 src1=v1");
	expect("gfx900", "v_cmp_eq_u32_sdwa s[4:5], s1, v2", "dst=s[4:5] <- src0=s1 src1=v2");
	decode_line(&decoded, "gfx1100", "v_cndmask_b32_e64 v0, 0, v2, s4");
	assert_operands(&decoded, "dst=v0 <- src1=v2 lane_mask=s4");
	decode_again(&decoded, "gfx1100", false);
	assert_operands(&decoded, "dst=v0 <- src1=v2 lane_mask=s[4:5]");
}

static void tied_and_partly_written_results(void **state)
{
	(void)state;
	expect("gfx906", "v_fmac_f32_e32 v0, v1, v2", "dst=v0 <- src0=v1 src1=v2 src2=v0");
	expect("gfx1030", "v_pk_fmac_f16 v0, v1, v2", "dst=v0 <- src0=v1 src1=v2 src2=v0");
	expect("gfx900", "v_madmk_f32 v0, v1, 0x1234, v2", "dst=v0 <- src0=v1 src2=v2");
	expect("gfx900", "v_mov_b32_dpp v0, v1 row_shr:1", "dst=v0~ <- src0=v1 old=v0");
	expect("gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE",
	       "dst=v0~ <- src0=v1 old=v0");
	expect("gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD",
	       "dst=v0 <- src0=v1");
	expect("gfx900", "v_writelane_b32 v0, s1, m0", "dst=v0~ <- src0=s1 src1=m0 old=v0");
	expect("gfx906", "v_fma_mixhi_f16 v0, v1, v2, 0", "dst=v0.h~ <- src0=v1 src1=v2 old=v0");
	expect("gfx942", "v_cvt_sr_fp8_f32 v0, v1, v2", "dst=v0~ <- src0=v1 src1=v2 old=v0");
	expect("gfx1030", "v_permlane16_b32 v0, v1, s2, s3",
	       "dst=v0~ <- src0=v1 src1=s2 src2=s3 old=v0");
	expect("gfx900", "v_swap_b32 v0, v1", "dst=v0 dst=v1 <- src0=v1 src0=v0");
	expect("gfx950", "v_permlane32_swap_b32 v0, v1", "dst=v0 dst=v1 <- src0=v1 src0=v0");
	expect("gfx1100", "v_add_f16_e32 v1.h, v2.l, v3.h", "dst=v1.h~ <- src0=v2.l src1=v3.h");
	expect("gfx1100", "v_add_f16_e64 v200.l, v2.h, s3", "dst=v200.l~ <- src0=v2.h src1=s3");
	expect("gfx900", "global_load_short_d16_hi v0, v[2:3], off",
	       "dst=v0.h~ <- address=v[2:3] old=v0");
}

static void pairs(void **state)
{
	(void)state;
	expect("gfx1100", "v_dual_cndmask_b32 v1, s0, v2 :: v_dual_fmac_f32 v4, v5, v7",
	       "dst=v1 y.dst=v4 <- src0=s0 src1=v2 lane_mask=vcc_lo* y.src0=v5 y.src1=v7 "
	       "y.src2=v4");
	expect("gfx1250",
	       "v_dual_fma_f64 v[0:1], v[4:5], v[8:9], v[12:13] :: v_dual_mov_b32 v3, v2",
	       "dst=v[0:1] y.dst=v3 <- src0=v[4:5] src1=v[8:9] src2=v[12:13] y.src0=v2");
}

static void matrices(void **state)
{
	struct decoded decoded;

	(void)state;
	expect("gfx908", "v_mfma_f32_4x4x1f32 a[0:3], v1, a2, a[4:7]",
	       "dst=a[0:3] <- src0=v1 src1=a2 src2=a[4:7]");
	expect("gfx90a", "v_mfma_f32_4x4x1f32 v[0:3], a1, v2, 0", "dst=v[0:3] <- src0=a1 src1=v2");
	expect("gfx908", "v_accvgpr_read_b32 v0, a255", "dst=v0 <- src0=a255");
	expect("gfx942", "v_smfmac_f32_16x16x32_f16 a[0:3], v[4:5], v[8:11], v12",
	       "dst=a[0:3] <- src0=v[4:5] src1=v[8:11] index=v12 src2=a[0:3]");
	expect("gfx950",
	       "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:13], 0, v20, v21 cbsz:4 "
	       "blgp:2",
	       "dst=v[0:3] <- src0=v[4:7] src1=v[8:13] scale=v20 scale=v21");
	decode_line(&decoded, "gfx1200", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], 0");
	assert_operands(&decoded, "dst=v[0:7] <- src0=v[8:11] src1=v[12:15]");
	decode_again(&decoded, "gfx1200", false);
	assert_operands(&decoded, "dst=v[0:3] <- src0=v[8:9] src1=v[12:13]");
}

static void lds_and_exports(void **state)
{
	(void)state;
	expect("gfx803", "ds_read_b64 v[0:1], v2", "dst=v[0:1] <- address=v2 state=m0*");
	expect("gfx803", "ds_bpermute_b32 v0, v1, v2", "dst=v0 <- address=v1 data=v2");
	expect("gfx900", "ds_write2_b32 v0, v1, v2", "<- address=v0 data=v1 data1=v2");
	expect("gfx900", "ds_add_u32 v0, v1 gds", "<- address=v0 data=v1 state=m0*");
	expect("gfx900", "ds_read_addtid_b32 v0", "dst=v0 <- state=m0*");
	expect("gfx90a", "ds_read_b128 a[4:7], v0", "dst=a[4:7] <- address=v0");
	expect("gfx1100", "lds_param_load v1, attr2.y", "dst=v1 <- state=m0*");
	expect("gfx900", "v_interp_p1_f32_e32 v0, v1, attr0.x", "dst=v0 <- src0=v1 state=m0*");
	expect("gfx900", "exp mrt0 v1, off, v3, off", "<- data=v1 data=v3");
	expect("gfx900", "exp mrt0 v1, v1, v2, v2 compr", "<- data=v1 data=v2");
}

static void buffers(void **state)
{
	(void)state;
	expect("gfx900", "buffer_load_dword v[0:1], v[2:3], s[4:7], s8 idxen offen tfe",
	       "dst=v[0:1] <- address=v[2:3] resource=s[4:7] offset=s8");
	expect("gfx900", "buffer_atomic_add v0, off, s[4:7], 0", "<- data=v0 resource=s[4:7]");
	expect("gfx942", "buffer_atomic_add v0, off, s[4:7], 0 sc0",
	       "dst=v0 <- data=v0 resource=s[4:7]");
	expect("gfx950", "buffer_load_dwordx4 v1, s[4:7], 0 offen lds",
	       "<- address=v1 resource=s[4:7] state=m0*");
	expect("gfx803", "buffer_load_format_d16_xyz v[0:2], off, s[4:7], 0",
	       "dst=v[0:2] <- resource=s[4:7]");
	expect("gfx810", "buffer_load_format_d16_xyz v[0:1], off, s[4:7], 0",
	       "dst=v[0:1] <- resource=s[4:7]");
}

static void flat_global_and_scratch(void **state)
{
	(void)state;
	expect("gfx803", "flat_store_dword v[0:1], v2", "<- address=v[0:1] data=v2");
	expect("gfx90a", "global_load_dwordx2 a[0:1], v2, s[4:5]",
	       "dst=a[0:1] <- address=v2 base=s[4:5]");
	expect("gfx1200", "global_atomic_cmpswap_b32 v0, v[2:3], v[4:5], off th:TH_ATOMIC_RETURN",
	       "dst=v0 <- address=v[2:3] data=v[4:5]");
	expect("gfx1200", "global_atomic_add_u32 v[2:3], v4, off th:TH_ATOMIC_NT",
	       "<- address=v[2:3] data=v4");
	expect("gfx942", "global_load_lds_dword v[2:3], off", "<- address=v[2:3] state=m0*");
	expect("gfx900", "scratch_load_dword v0, off, s2", "dst=v0 <- base=s2");
	expect("gfx1030", "scratch_load_dword v0, off, off", "dst=v0");
	expect("gfx1100", "scratch_store_b32 v1, v0, s2", "<- address=v1 data=v0 base=s2");
	expect("gfx1250", "cluster_load_b32 v0, v[2:3], off", "dst=v0 <- address=v[2:3] state=m0*");
	expect("gfx1250", "global_store_async_from_lds_b32 v[2:3], v1, off",
	       "<- address=v1 address=v[2:3]");
	expect("gfx1250", "tensor_load_to_lds s[0:3], s[4:11]",
	       "<- resource=s[0:3] resource=s[4:11]");
}

static void images(void **state)
{
	(void)state;
	expect("gfx1030", "image_load v[0:2], v[4:5], s[0:7] dmask:7 dim:3D a16 tfe d16",
	       "dst=v[0:2] <- address=v[4:5] resource=s[0:7]");
	expect("gfx1030", "image_gather4_l v[0:3], [v9, v5, v7], s[0:7], s[8:11] dmask:1 dim:2D",
	       "dst=v[0:3] <- address=v9 address=v5 address=v7 resource=s[0:7] sampler=s[8:11]");
	expect("gfx1200", "image_sample_d v0, [v1, v2, v3, v[4:6]], s[0:7], s[8:11] dmask:1 dim:2D",
	       "dst=v0 <- address=v1 address=v2 address=v3 address=v[4:6] resource=s[0:7] "
	       "sampler=s[8:11]");
	expect("gfx900", "image_atomic_add v0, v1, s[0:7] dmask:1 unorm",
	       "<- data=v0 address=v1 resource=s[0:7]");
	expect("gfx1100", "image_bvh_intersect_ray v[0:3], [v4, v5, v[6:8], v[9:11]], s[0:3] a16",
	       "dst=v[0:3] <- address=v4 address=v5 address=v[6:8] address=v[9:11] "
	       "resource=s[0:3]");
}

static void banks_move_each_operand_by_its_own_bits(void **state)
{
	const unsigned src0_1_src1_2_dst_3 = 1 | 2 << 2 | 3 << 6;
	struct decoded decoded;

	(void)state;
	decode_line(&decoded, "gfx1250", "v_fmac_f32_e32 v0, v1, v2");
	wl_apply_vgpr_msb(&decoded.inst, src0_1_src1_2_dst_3);
	assert_operands(&decoded, "dst=v768 <- src0=v257 src1=v514 src2=v768");
	decode_line(&decoded, "gfx1250", "global_store_b32 v1, v2, s[0:1]");
	wl_apply_vgpr_msb(&decoded.inst, src0_1_src1_2_dst_3);
	assert_operands(&decoded, "<- address=v257 data=v514 base=s[0:1]");
	decode_line(&decoded, "gfx1250", "buffer_store_b32 v255, v1, s[0:3], null offen");
	wl_apply_vgpr_msb(&decoded.inst, src0_1_src1_2_dst_3);
	assert_operands(&decoded, "<- data=v1023 address=v257 resource=s[0:3]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scalar_instructions),
		cmocka_unit_test(carries_and_lane_masks),
		cmocka_unit_test(tied_and_partly_written_results),
		cmocka_unit_test(pairs),
		cmocka_unit_test(matrices),
		cmocka_unit_test(lds_and_exports),
		cmocka_unit_test(buffers),
		cmocka_unit_test(flat_global_and_scratch),
		cmocka_unit_test(images),
		cmocka_unit_test(banks_move_each_operand_by_its_own_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
