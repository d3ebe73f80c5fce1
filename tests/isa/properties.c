/* Classes, passes, fields, constants, and which processors have an instruction. */
#include "tests/isa/decoded.h"
#include "tests/support/test.h"

static const uint64_t common = WL_READS_EXEC | WL_READS_MODE | WL_WRITES_SGPR | WL_READS_SGPR;

static void expect_classes(const char *processor, const char *line, uint64_t classes)
{
	struct decoded decoded;

	decode_line(&decoded, processor, line);
	if ((decoded.inst.classes & ~common) != classes)
		fail_msg("%s has the classes %#llx", line,
			 (unsigned long long)decoded.inst.classes);
}

static void classes(void **state)
{
	(void)state;
	expect_classes("gfx942", "v_exp_f32_e32 v0, v1", WL_VALU | WL_TRANS);
	expect_classes("gfx942", "v_dot2_f32_f16 v0, v1, v2, v3", WL_VALU | WL_DOT | WL_VOP3);
	expect_classes("gfx942", "v_cmpx_lt_f64_e32 vcc, 0, v[0:1]",
		       WL_VALU | WL_COMPARE | WL_CMPX | WL_F64);
	expect_classes("gfx90a", "v_mfma_f32_4x4x1f32 v[0:3], v1, v2, 0",
		       WL_VALU | WL_VOP3 | WL_MFMA | WL_XDL);
	expect_classes("gfx942", "v_mfma_f32_4x4x1_16b_f32 v[0:3], v1, v2, 0",
		       WL_VALU | WL_VOP3 | WL_MFMA);
	expect_classes("gfx942", "v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], 0",
		       WL_VALU | WL_VOP3 | WL_MFMA | WL_DGEMM | WL_F64);
	expect_classes("gfx1250", "v_wmma_f32_16x16x4_f32 v[0:7], v[8:9], v[10:11], 0",
		       WL_VALU | WL_VOP3 | WL_WMMA);
	expect_classes("gfx1250", "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[8:15], 0",
		       WL_VALU | WL_VOP3 | WL_WMMA | WL_XDL);
	expect_classes("gfx900", "ds_max_f32 v0, v1 gds",
		       WL_DS | WL_ATOMIC | WL_FLOAT_ATOMIC | WL_GDS);
	expect_classes("gfx900", "buffer_load_dword off, s[0:3], 0 lds",
		       WL_BUFFER | WL_LOAD | WL_LDS_DMA);
	expect_classes("gfx1250", "global_load_async_to_lds_b32 v0, v[2:3], off",
		       WL_GLOBAL | WL_LOAD | WL_LDS_DMA | WL_ASYNC);
	expect_classes("gfx1200", "global_inv", WL_GLOBAL | WL_CACHE_CONTROL);
	expect_classes("gfx1030", "image_sample v0, [v1, v3], s[0:7], s[0:3] dmask:1 dim:2D",
		       WL_IMAGE | WL_LOAD | WL_SAMPLER | WL_NSA);
	expect_classes("gfx900", "s_cbranch_scc0 1",
		       WL_SALU | WL_SOPP | WL_BRANCH | WL_CONDITIONAL);
	expect_classes("gfx900", "s_swappc_b64 s[0:1], s[2:3]", WL_SALU | WL_JUMP | WL_CALL);
	expect_classes("gfx1200", "s_wait_storecnt 0", WL_SALU | WL_SOPP | WL_WAIT);
}

static void common_reads_and_writes(void **state)
{
	struct decoded decoded;

	(void)state;
	decode_line(&decoded, "gfx900", "v_add_f32_e32 v0, s0, v1");
	assert_int_equal(decoded.inst.classes & common, common & ~WL_WRITES_SGPR);
	decode_line(&decoded, "gfx900", "v_readlane_b32 s0, v1, 3");
	assert_int_equal(decoded.inst.classes & common, WL_WRITES_SGPR);
	decode_line(&decoded, "gfx1030", "v_cmp_eq_u32_e64 null, 1, v1");
	assert_int_equal(decoded.inst.classes & common, WL_READS_EXEC);
}

static unsigned passes(const char *processor, const char *line)
{
	struct decoded decoded;

	decode_line(&decoded, processor, line);
	return decoded.inst.passes;
}

static void passes_follow_the_target_and_the_formats(void **state)
{
	const char *f16 = "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], 0";
	const char *f64 = "v_mfma_f64_16x16x4f64 v[0:7], v[0:1], v[2:3], 0";

	(void)state;
	assert_int_equal(passes("gfx90a", f16), 8);
	assert_int_equal(passes("gfx942", f16), 4);
	assert_int_equal(passes("gfx942", f64), 8);
	assert_int_equal(passes("gfx950", f64), 16);
	assert_int_equal(passes("gfx9-4-generic", f64), 16);
	assert_int_equal(
		passes("gfx950", "v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[0:3], v[0:7], 0 cbsz:4"),
		16);
	assert_int_equal(
		passes("gfx950",
		       "v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[0:3], v[0:5], 0 cbsz:4 blgp:2"),
		8);
	assert_int_equal(passes("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[8:15], 0"),
			 8);
	assert_int_equal(passes("gfx1100", "v_add_f32 v0, v1, v2"), 0);
}

static void fields(void **state)
{
	struct decoded decoded;
	const struct wl_inst *inst = &decoded.inst;

	(void)state;
	decode_line(&decoded, "gfx1030", "global_load_ushort v0, v[2:3], off offset:-2048");
	assert_int_equal(wl_field(inst, WL_FIELD_OFFSET, 0), -2048);
	assert_int_equal(wl_field(inst, WL_FIELD_SIMM16, -7), -7);
	assert_int_equal(wl_access_bytes(inst), 2);
	decode_line(&decoded, "gfx900", "ds_read2_b64 v[0:3], v4 offset0:1 offset1:255");
	assert_int_equal(wl_field(inst, WL_FIELD_OFFSET1, 0), 255);
	assert_int_equal(wl_access_bytes(inst), 8);
	decode_line(&decoded, "gfx90a",
		    "v_pk_fma_f16 v0, v1, v2, v3 op_sel_hi:[0,1,1] neg_hi:[1,0,0]");
	assert_int_equal(wl_field(inst, WL_FIELD_OP_SEL_HI, 0), 6);
	assert_int_equal(wl_field(inst, WL_FIELD_ABS, 0), 1);
	decode_line(&decoded, "gfx1100",
		    "v_dual_mov_b32 v0, 0x1234 :: v_dual_add_nc_u32 v1, v2, v3");
	assert_int_equal(inst->op, WL_OP_V_MOV_B32);
	assert_int_equal(wl_field(inst, WL_FIELD_SECOND_OP, 0), WL_OP_V_ADD_U32);
	assert_int_equal(wl_field(inst, WL_FIELD_LITERAL, 0), 0x1234);
}

static uint64_t constant(const char *processor, const char *line, enum wl_role role)
{
	struct decoded decoded;
	uint64_t value = 0;

	decode_line(&decoded, processor, line);
	assert_true(wl_constant(&decoded.inst, role, &value));
	assert_false(wl_constant(&decoded.inst, WL_DST, &(uint64_t){ 0 }));
	return value;
}

static void constants_take_the_type_of_their_source(void **state)
{
	(void)state;
	assert_int_equal(constant("gfx900", "s_mov_b32 s0, -16", WL_SRC0), (uint64_t)-16);
	assert_int_equal(constant("gfx900", "v_add_f16 v0, 1.0, v1", WL_SRC0), 0x3c00);
	assert_int_equal(constant("gfx900", "v_rcp_f64 v[0:1], 3.0", WL_SRC0), 0x4008000000000000);
	assert_int_equal(constant("gfx900", "v_madmk_f32 v0, v1, 0x1234, v2", WL_SRC1), 0x1234);
	assert_int_equal(constant("gfx1250", "s_mov_b64 s[0:1], 0x123456789", WL_SRC0),
			 0x123456789);
	assert_int_equal(constant("gfx1100", "buffer_load_b32 v0, off, s[0:3], null", WL_OFFSET),
			 0);
}

static void the_same_bits_follow_the_processor(void **state)
{
	static const char *const mad[] = { "gfx900", "gfx902", "gfx909", "gfx90c" };
	static const char *const fma[] = { "gfx904", "gfx906", "gfx908", "gfx950" };
	struct decoded decoded;

	(void)state;
	decode_line(&decoded, "gfx900", "v_mad_mix_f32 v0, v1, v2, v3");
	assert_false(wl_processor_has_inst(processor_named("gfx906"), &decoded.inst));
	for (size_t i = 0; i < WL_COUNT_OF(mad); i++) {
		decode_again(&decoded, mad[i], false);
		assert_string_equal(decoded.text, "v_mad_mix_f32 v0, v1, v2, v3");
		decode_again(&decoded, fma[i], false);
		assert_int_equal(decoded.inst.op, WL_OP_V_FMA_MIX_F32);
		assert_false(decoded.inst.classes & WL_UNAVAILABLE);
	}
	decode_again(&decoded, "gfx9-generic", false);
	assert_true(decoded.inst.classes & WL_UNAVAILABLE);
}

static void expect_lack(const char *has, const char *line, const char *lacks, const char *feature)
{
	struct decoded decoded;

	decode_line(&decoded, has, line);
	assert_false(decoded.inst.classes & WL_UNAVAILABLE);
	decode_again(&decoded, lacks, decoded.wave32);
	assert_true(decoded.inst.classes & WL_UNAVAILABLE);
	assert_string_equal(wl_feature_name(wl_missing_feature(decoded.processor, &decoded.inst)),
			    feature);
	assert_true(wl_processor_has_inst(processor_named(has), &decoded.inst));
	assert_false(wl_processor_has_inst(decoded.processor, &decoded.inst));
}

static void a_missing_instruction_names_its_feature(void **state)
{
	struct decoded decoded;

	(void)state;
	expect_lack("gfx906", "v_dot4_i32_i8 v0, v1, v2, v3", "gfx900", "dot1-insts");
	expect_lack("gfx1011", "v_dot2_f32_f16 v0, v1, v2, v3", "gfx1010", "dot10-insts");
	expect_lack("gfx908", "v_dot8c_i32_i4 v0, v1, v2", "gfx906", "dot3-insts");
	expect_lack("gfx906", "v_fmac_f32 v0, v1, v2", "gfx900", "dl-insts");
	expect_lack("gfx908", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]", "gfx906", "mai-insts");
	expect_lack("gfx942", "v_mfma_f32_16x16x8_xf32 v[0:3], v[0:1], v[2:3], 0", "gfx950",
		    "xf32-insts");
	expect_lack("gfx950", "buffer_load_dwordx4 off, s[0:3], 0 lds", "gfx942", "gfx950-insts");
	expect_lack("gfx90a", "global_atomic_add_f32 v0, v[2:3], v4, off glc", "gfx908",
		    "atomic-fadd-rtn-insts");
	decode_line(&decoded, "gfx1100", "s_pack_hl_b32_b16 s0, s1, s2");
	assert_int_equal(decoded.inst.op, WL_OP_S_PACK_HL_B32_B16);
	decode_again(&decoded, "gfx900", false);
	assert_true(decoded.inst.classes & WL_UNKNOWN);
}

static void expect_text(const char *processor, const char *words, size_t size, const char *text)
{
	struct decoded decoded;

	decode_line(&decoded, processor, words);
	assert_int_equal(decoded.inst.size, size);
	assert_string_equal(decoded.text, text);
}

/* Another assembler leaves these bits clear, where LLVM 22 sets them and so refuses the words. */
static void ignored_bits_are_ignored(void **state)
{
	(void)state;
	expect_text("gfx1250", ".long 0xd0310000, 0, 0x7c7c0400", 12,
		    "tensor_load_to_lds s[0:3], s[4:11]");
	expect_text("gfx1250", ".long 0xcc880000, 0x1a024110", 8,
		    "v_wmma_f32_32x16x128_f4 v[0:15], v[16:31], v[32:39], 0");
	expect_text("gfx1250", ".long 0xcc350000, 0x00020501, 0xcc330000, 0x02024110", 16,
		    "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[16:31], v[32:47], 0, v1, v2");
}

static void instructions_of_llvm_23(void **state)
{
	(void)state;
	expect_text("gfx1251", ".long 0xcc4b4000, 0x1a020100", 8,
		    "v_pk_add_f64 v[0:3], v[0:3], v[0:3]");
	expect_text("gfx1251", ".long 0xcc5b0000, 0x1c020100", 8,
		    "v_wmma_f64_16x16x4_f64 v[0:15], v[0:3], v[0:3], v[0:15]");
}

static void an_unknown_instruction_has_the_length_of_its_encoding(void **state)
{
	(void)state;
	expect_text("gfx900", ".long 0x7e01fe00", 4, ".long 0x7e01fe00");
	expect_text("gfx900", ".long 0x7e01feff, 1", 8, ".long 0x7e01feff, 0x00000001");
	expect_text("gfx900", ".long 0x7e01fefa, 1", 8, ".long 0x7e01fefa, 0x00000001");
	expect_text("gfx1100", ".long 0xd7ff0000, 0xff, 2", 12,
		    ".long 0xd7ff0000, 0x000000ff, 0x00000002");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(classes),
		cmocka_unit_test(common_reads_and_writes),
		cmocka_unit_test(passes_follow_the_target_and_the_formats),
		cmocka_unit_test(fields),
		cmocka_unit_test(constants_take_the_type_of_their_source),
		cmocka_unit_test(the_same_bits_follow_the_processor),
		cmocka_unit_test(a_missing_instruction_names_its_feature),
		cmocka_unit_test(ignored_bits_are_ignored),
		cmocka_unit_test(instructions_of_llvm_23),
		cmocka_unit_test(an_unknown_instruction_has_the_length_of_its_encoding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
