/* Processors and instructions that LLVM 22 lacks. The encodings are those of llvm-mc 23.1. */
#include "tests/isa/decoded.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

static void samples_read_as_in_llvm_23(void **state)
{
	static const struct {
		const char *processor;
		uint32_t words[3];
		const char *text;
	} samples[] = {
		{ "gfx1310", { 0xbf810000 }, "s_endpgm" },
		{ "gfx1310", { 0xbf820001 }, "s_branch 1" },
		{ "gfx1310", { 0xbfc00001 }, "s_wait_loadcnt 0x1" },
		{ "gfx1310", { 0xbe81037d }, "s_mov_b32 s1, m0" },
		{ "gfx1310", { 0xb901f801 }, "s_getreg_b32 s1, hwreg(HW_REG_WAVE_MODE)" },
		{ "gfx1310", { 0xf4100041, 0xf8000010 }, "s_load_b32 s1, s[2:3], 0x10 nv" },
		{ "gfx1310",
		  { 0x040004fe, 0x3456789a, 0x00000012 },
		  "v_add_f64_e32 v[0:1], 0x123456789a, v[2:3]" },
		{ "gfx1310",
		  { 0xcf213102, 0x00000103, 0x04090801 },
		  "v_dual_mov_b32 v1, v2 :: v_dual_fma_f32 v4, v3, v8, v9" },
		{ "gfx1310",
		  { 0xc4030003, 0x40800801, 0x00001002 },
		  "buffer_load_b32 v1, v2, s[4:7], s3 offen offset:16" },
		{ "gfx1310",
		  { 0xee07007c, 0x00800000, 0x00000002 },
		  "global_store_b32 v[2:3], v1, off" },
		{ "gfx1310", { 0xd8d80003, 0x01000002 }, "ds_load_b32 v1, v2 offset:3" },
		{ "gfx1310",
		  { 0xe4480081, 0x02001001, 0x00000302 },
		  "image_sample v1, [v2, v3], s[8:15], s[4:7] dmask:0x1 dim:SQ_RSRC_IMG_2D nv" },
		{ "gfx1310", { 0xf800081f, 0x04030201 }, "export mrt1, v1, v2, v3, v4 done" },
		{ "gfx1170",
		  { 0xcc404008, 0x1c220900 },
		  "v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]" },
		{ "gfx1170",
		  { 0xcc574008, 0x1c520900 },
		  "v_swmmac_f32_16x16x32_fp8_fp8 v[8:15], v[0:1], v[4:7], v20" },
		{ "gfx1170", { 0x20000501 }, "v_max_num_f32_e32 v0, v1, v2" },
		{ "gfx1170",
		  { 0xca900501, 0x00020104 },
		  "v_dual_max_num_f32 v0, v1, v2 :: v_dual_mov_b32 v3, v4" },
		{ "gfx1170", { 0x7e00d901 }, "v_cvt_f32_fp8_e32 v0, v1" },
		{ "gfx1251",
		  { 0xcc3b4000, 0x1c321104 },
		  "v_pk_fma_f64 v[0:3], v[4:7], v[8:11], v[12:15]" },
		{ "gfx1251",
		  { 0xcc5b0000, 0x1c022910 },
		  "v_wmma_f64_16x16x4_f64 v[0:15], v[16:19], v[20:23], v[0:15]" },
	};

	(void)state;
	for (size_t i = 0; i < WL_COUNT_OF(samples); i++) {
		struct decoded decoded = { 0 };

		memcpy(decoded.bytes, samples[i].words, sizeof(samples[i].words));
		decode_again(&decoded, samples[i].processor, true);
		assert_string_equal(decoded.text, samples[i].text);
	}
}

static void gfx11_7_has_the_narrower_wmma(void **state)
{
	struct decoded decoded;

	(void)state;
	decode_line(&decoded, "gfx1100", "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0");
	assert_int_equal(wl_operand(&decoded.inst, WL_SRC0)->count, 8);
	decode_again(&decoded, "gfx1170", true);
	assert_int_equal(wl_operand(&decoded.inst, WL_SRC0)->count, 4);
}

static void a_trait_follows_the_opcode(void **state)
{
	struct decoded decoded;

	(void)state;
	decode_line(&decoded, "gfx1250", "v_cvt_f32_bf8 v0, v1");
	assert_true(wl_has_trait(&decoded.inst, WL_FP8_INPUTS));
	decode_line(&decoded, "gfx1250", "v_cvt_pk_fp8_f32 v0, v1, v2");
	assert_false(wl_has_trait(&decoded.inst, WL_FP8_INPUTS));
}

static void only_gfx1250_strict_is_restricted(void **state)
{
	static const char *const cases[][2] = {
		{ "strict-wmma-shape",
		  "v_wmma_f32_32x16x128_f4 v[0:15], v[16:31], v[32:39], v[0:15]" },
		{ "strict-wmma-shape",
		  "v_wmma_f16_16x16x128_bf8_fp8 v[0:3], v[8:23], v[24:39], v[0:3]" },
		{ "strict-block16-scale",
		  "v_cvt_scale_pk8_f16_fp8 v[0:3], v[4:5], v6 scale_sel:8" },
		{ "strict-block16-scale",
		  "v_cvt_scale_pk16_f16_bf6 v[0:7], v[8:10], v11 scale_sel:4" },
		{ "strict-e5m3", "v_cvt_sr_fp8_f32 v1, v2, v3 clamp" },
	};

	(void)state;
	for (size_t i = 0; i < WL_COUNT_OF(cases); i++) {
		expect_finding("gfx1250-strict", cases[i][0], NULL, cases[i][1]);
		expect_clean("gfx1250", cases[i][1]);
	}
	expect_clean("gfx1250-strict", "v_cvt_scale_pk8_f16_fp8 v[0:3], v[4:5], v6 scale_sel:7");
	expect_clean("gfx1250-strict",
		     "v_wmma_f32_16x16x64_fp8_fp8 v[0:7], v[8:15], v[16:23], v[0:7]");
}

static void gfx13_is_qualified_once_in_a_function(void **state)
{
	(void)state;
	expect_finding("gfx1310", "hazards-unpublished", NULL, "v_mov_b32 v0, 0\nv_mov_b32 v1, 0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_read_as_in_llvm_23),
		cmocka_unit_test(gfx11_7_has_the_narrower_wmma),
		cmocka_unit_test(a_trait_follows_the_opcode),
		cmocka_unit_test(only_gfx1250_strict_is_restricted),
		cmocka_unit_test(gfx13_is_qualified_once_in_a_function),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
