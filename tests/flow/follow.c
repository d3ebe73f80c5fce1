/* Control flow and modes, seen through the hazards that they carry or rule out. */
#include "tests/support/assemble.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define LOAD "ds_read_b32 v1, v0\n"
#define USE "v_mov_b32 v2, v1\n"
#define EXPERT "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n"

static void data_that_nothing_reaches_is_not_decoded(void **state)
{
	(void)state;
	const struct checked *checked =
		check_kernel("gfx942", "s_branch 1f\n.long 0xffffffff, 0\n1:");
	assert_string_equal(checked->problem, "");
	assert_int_equal(checked->instructions, 2);
}

static void code_reached_only_backward_is_followed(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", NULL,
		       "s_branch 2f\n1: " USE "s_endpgm\n2: " LOAD "s_branch 1b");
}

static void llvms_long_branch_is_followed(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", NULL,
		       LOAD "s_getpc_b64 s[4:5]\n1: s_add_u32 s4, s4, (2f - 1b) & 0xffffffff\n"
			    "s_addc_u32 s5, s5, (2f - 1b) >> 32\ns_setpc_b64 s[4:5]\n.long "
			    "0xffffffff\n2: " USE);
	expect_finding("gfx1250", "wait-raw", NULL, LOAD "s_add_pc_i64 4\n.long 0xffffffff\n" USE);
}

static void tensiles_long_branch_is_followed_one_way(void **state)
{
	(void)state;
	expect_finding(
		"gfx942", "wait-raw", NULL,
		"s_branch 3f\n1: " USE "s_endpgm\n3: " LOAD
		"s_getpc_b64 s[4:5]\n4: s_add_i32 s6, 1b - 4b, 0\ns_cmp_ge_i32 s6, "
		"0\ns_cbranch_scc1 2f\n"
		"s_abs_i32 s6, s6\ns_sub_u32 s4, s4, s6\ns_subb_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\n"
		"2: s_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]");
}

static void a_subroutine_is_followed_there_and_back(void **state)
{
	(void)state;
	expect_finding("gfx942", "wait-raw", NULL,
		       "s_call_b64 s[4:5], 1f\n" USE "s_endpgm\n1: " LOAD "s_setpc_b64 s[4:5]");
	expect_finding("gfx942", "wait-raw", NULL,
		       "s_getpc_b64 s[4:5]\n1: s_add_u32 s4, s4, 3f - 1b\ns_addc_u32 s5, s5, "
		       "0\ns_cbranch_vccz 2f\n"
		       "2: " LOAD "s_swappc_b64 s[6:7], s[4:5]\ns_endpgm\n3: " USE
		       "s_setpc_b64 s[6:7]");
}

static void what_cannot_be_followed_is_a_problem(void **state)
{
	(void)state;
	expect_problem("gfx942", "target cannot be worked out", "s_setpc_b64 s[4:5]");
	expect_problem("gfx942", "outside the code", "s_branch 1000");
	expect_problem("gfx942", "no known instruction", ".long 0xffffffff, 0");
	expect_problem("gfx942", "into the middle", "s_cbranch_scc1 1\ns_mov_b32 s0, 0xbf800001");
	expect_problem("gfx942", "runs past the end", "s_branch 1f\ns_endpgm\n1: .long 0xbe8000ff");
}

static void a_known_index_moves_the_operand(void **state)
{
	(void)state;
	expect_finding("gfx900", "wait-raw", NULL,
		       "ds_read_b32 v9, v0\ns_set_gpr_idx_on 5, gpr_idx(SRC0)\nv_mov_b32 v2, "
		       "v4\ns_set_gpr_idx_off");
	expect_clean("gfx1030", "ds_read_b32 v4, v0\ns_mov_b32 m0, 5\nv_movrels_b32 v2, v4");
}

static void banks_tell_registers_apart(void **state)
{
	(void)state;
	expect_clean("gfx1250", LOAD "s_set_vgpr_msb 1\n" USE);
	expect_finding("gfx1250", "wait-raw", NULL,
		       "s_set_vgpr_msb 0x80\n" LOAD "s_set_vgpr_msb 2\n" USE);
}

static void an_immediate_mode_write_sets_the_banks(void **state)
{
	(void)state;
	expect_finding(
		"gfx1250", "wait-raw", NULL,
		LOAD "s_set_vgpr_msb 1\ns_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0\n" USE);
}

static void paths_that_disagree_on_a_bank_are_a_problem(void **state)
{
	(void)state;
	expect_problem("gfx1250", "VGPR bank", "s_cbranch_scc1 1f\ns_set_vgpr_msb 1\n1: " USE);
	expect_clean("gfx1250", "s_cbranch_scc1 1f\ns_set_vgpr_msb 1\n1: v_mov_b32 v2, 0");
}

static void expert_mode_on_one_path_is_enough(void **state)
{
	(void)state;
	expect_finding("gfx1201", "expert-vm-vsrc", NULL,
		       "s_cbranch_scc1 1f\n" EXPERT "1: ds_store_b32 v0, v1\nv_mov_b32 v1, 0");
}

#define KERNEL(name, wave32, callee)                                                               \
	".text\n.globl " name "\n.type " name ",@function\n.p2align 8\n" name ":\n"                \
	"s_call_b64 s[30:31], " callee "\ns_endpgm\n.size " name ", .-" name "\n"                  \
	".rodata\n.p2align 6\n.amdhsa_kernel " name "\n.amdhsa_next_free_vgpr 8\n"                 \
	".amdhsa_next_free_sgpr 32\n.amdhsa_wavefront_size32 " wave32 "\n.end_amdhsa_kernel\n"
/* Has a hazard in wave64 only. */
#define CALLEE(name)                                                                               \
	".text\n.type " name ",@function\n" name ":\ns_waitcnt 0\n"                                \
	"v_cndmask_b32_e64 v1, 0, v0, s6\ns_mov_b32 s7, 0\ns_mov_b32 s8, s7\n"                     \
	"s_setpc_b64 s[30:31]\n.size " name ", .-" name "\n"

static const struct checked *check_source(const char *source)
{
	struct wl_bytes image = assemble("gfx1100", source);
	struct wl_check_options options = options_for(WL_WARNING, false);
	const struct checked *checked = check_object(image, &options);
	free_assembled(image);
	return checked;
}

static void a_misaligned_function_that_meets_the_sections_end_is_a_problem(void **state)
{
	(void)state;
	const struct checked *checked = check_source(".text\n.byte 0\n.type f,@function\nf:\n.long "
						     "0xbf800000\n.byte 0, 0, 0\n.size f, 8\n");
	assert_non_null(strstr(checked->problem, "past the end"));
}

static void a_return_does_not_lead_back_to_a_call_through_a_pointer(void **state)
{
	(void)state;
	const struct checked *checked = check_source(
		".type f,@function\nf:\ns_waitcnt 0\ns_swappc_b64 s[30:31], s[4:5]\n"
		"s_mov_b64 s[30:31], s[34:35]\n" LOAD "s_setpc_b64 s[30:31]\n.size f, .-f\n");
	assert_int_equal(checked->count, 1);
	assert_string_equal(checked->findings[0].rule, "wait-return");
}

/* The first jump adds a block. AddressSanitizer shows if the return's block is then misread. */
static void a_return_after_a_computed_jump_is_checked(void **state)
{
	(void)state;
	const struct checked *checked = check_source(
		".type f,@function\nf:\ns_waitcnt 0\ns_cbranch_execnz 1f\ns_getpc_b64 s[4:5]\n"
		".long 0x2d04ff04\nv_illegal\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\n"
		"1: " LOAD "s_setpc_b64 s[30:31]\n.size f, .-f\n");
	assert_non_null(strstr(checked->problem, "no known instruction"));
	assert_int_equal(checked->count, 1);
	assert_string_equal(checked->findings[0].rule, "wait-return");
}

static void a_callee_inherits_the_wave_size(void **state)
{
	(void)state;
	const struct checked *checked =
		check_source(CALLEE("f") CALLEE("g") KERNEL("a", "1", "f") KERNEL("b", "0", "g"));
	assert_string_equal(checked->problem, "");
	assert_true(checked->count > 0);
	for (size_t n = 0; n < checked->count; n++) {
		assert_string_equal(checked->findings[n].rule, "mask-write");
		assert_true(checked->findings[n].address >= 24);
	}
}

static void a_callee_of_both_wave_sizes_is_a_problem(void **state)
{
	(void)state;
	const struct checked *checked =
		check_source(CALLEE("f") KERNEL("a", "1", "f") KERNEL("b", "0", "f"));
	assert_non_null(strstr(checked->problem, "both wave32 and wave64"));
}

static void a_function_that_ends_the_wave_is_a_kernel_unless_called(void **state)
{
	(void)state;
	expect_clean("gfx942", "// no descriptor\n" USE);
	const struct checked *checked =
		check_source(".text\n.type f,@function\nf:\n" USE
			     "s_endpgm\n.size f, .-f\n" KERNEL("a", "1", "f"));
	assert_int_equal(checked->count, 1);
	assert_string_equal(checked->findings[0].rule, "wait-entry");
}

/* Its first half is an instruction too. At some of these places, a batch of decoding ends. */
static void a_scaled_matrix_instruction_is_one_wherever_it_lies(void **state)
{
	(void)state;
	const struct checked *checked = check_kernel(
		"gfx950",
		".rept 200\ns_nop 0\ns_nop 0\n"
		"v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], 0, v20, v21\n"
		".endr\n");
	const size_t count = checked->instructions;
	assert_int_equal(count,
			 check_kernel("gfx950", ".rept 600\ns_nop 0\n.endr\n")->instructions);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(data_that_nothing_reaches_is_not_decoded),
		cmocka_unit_test(a_scaled_matrix_instruction_is_one_wherever_it_lies),
		cmocka_unit_test(code_reached_only_backward_is_followed),
		cmocka_unit_test(llvms_long_branch_is_followed),
		cmocka_unit_test(tensiles_long_branch_is_followed_one_way),
		cmocka_unit_test(a_subroutine_is_followed_there_and_back),
		cmocka_unit_test(what_cannot_be_followed_is_a_problem),
		cmocka_unit_test(a_known_index_moves_the_operand),
		cmocka_unit_test(banks_tell_registers_apart),
		cmocka_unit_test(an_immediate_mode_write_sets_the_banks),
		cmocka_unit_test(paths_that_disagree_on_a_bank_are_a_problem),
		cmocka_unit_test(expert_mode_on_one_path_is_enough),
		cmocka_unit_test(a_return_does_not_lead_back_to_a_call_through_a_pointer),
		cmocka_unit_test(a_misaligned_function_that_meets_the_sections_end_is_a_problem),
		cmocka_unit_test(a_return_after_a_computed_jump_is_checked),
		cmocka_unit_test(a_callee_inherits_the_wave_size),
		cmocka_unit_test(a_callee_of_both_wave_sizes_is_a_problem),
		cmocka_unit_test(a_function_that_ends_the_wave_is_a_kernel_unless_called),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
