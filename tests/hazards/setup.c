/* The group `setup`, beyond the example of each rule: each way in, and its near miss. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/checked.h"
#include "tests/support/test.h"

/* Lines that start with '-' are only in the failing form, and those with '+' in the sound one. */
struct pair {
	const char *name, *target;
	const char *rule; /* null if the code is sound either way */
	enum wl_severity severity;
	const char *code;
	const char *directives; /* besides the kernarg pointer and the registers; may be null */
	const char *registers;	/* null for plenty */
};

#define POINTER "s_load_dwordx2 s[40:41], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
#define STORE(data) "global_store_dword v0, " data ", s[40:41]\n"
#define SCRATCH(bytes)                                                                             \
	".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size " #bytes "\n"
#define CALL                                                                                       \
	"s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, f@rel32@lo+4\ns_addc_u32 s9, s9, f@rel32@hi+12\n"   \
	"s_swappc_b64 s[30:31], s[8:9]\n"
#define CALLEE(code)                                                                               \
	".subsection 1\n.type f,@function\nf:\ns_waitcnt 0\n" code                                 \
	"s_waitcnt 0\ns_setpc_b64 s[30:31]\n.size f, .-f\n.subsection 0\n"

static const struct pair pairs[] = {
	{ "an AGPR past the allocation", "gfx90a", "register-allocation", WL_ERROR,
	  .code = "-v_accvgpr_write_b32 a8, 0\n+v_accvgpr_write_b32 a7, 0\n", NULL,
	  ".amdhsa_next_free_vgpr 16\n.amdhsa_accum_offset 8\n.amdhsa_next_free_sgpr 8\n" },
	{ "an SGPR where VCC is", "gfx803", "register-allocation", WL_ERROR,
	  .code = "s_mov_b64 vcc, 0\n-s_mov_b32 s14, 0\n+s_mov_b32 s13, 0\n", NULL,
	  ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n" },
	{ "the VGPRs of a callee", "gfx900", "register-allocation", WL_ERROR,
	  .code = CALL CALLEE("-v_mov_b32 v64, 0\n+v_mov_b32 v63, 0\n") },
	{ "a VGPR past accum_offset, with no AGPR in use", "gfx942", "accum-offset", WL_NOTE,
	  .code = "-v_mov_b32 v32, 0\n+v_mov_b32 v31, 0\n" },
	{ "a lane of wave64 in wave32", "gfx1030", "wave-size", WL_ERROR,
	  .code = "-v_readlane_b32 s4, v0, 63\n+v_readlane_b32 s4, v0, 31\n" },
	{ "masks of 64 bits in wave32", "gfx1030", NULL, WL_NOTE,
	  .code = "s_mov_b64 s[4:5], 3\ns_and_saveexec_b64 s[6:7], s[4:5]\n" },
	{ "an argument past the end, through a moved pointer", "gfx900", "kernarg-size", WL_ERROR,
	  .code = POINTER "s_add_u32 s4, s0, 8\ns_addc_u32 s5, s1, 0\n"
			  "-s_load_dword s6, s[4:5], 4\n+s_load_dword s6, s[4:5], 0\n"
			  "s_waitcnt lgkmcnt(0)\nv_mov_b32 v1, s6\n" STORE("v1"),
	  ".amdhsa_kernarg_size 12\n" },
	{ "the same in a later block, unless one path has moved the pointer again", "gfx900",
	  "kernarg-size", WL_ERROR,
	  .code = POINTER "s_add_u32 s4, s0, 8\ns_addc_u32 s5, s1, 0\ns_cbranch_execz 1f\n"
			  "s_load_dword s7, s[4:5], 0\n1:\ns_load_dword s8, s[4:5], 0\n"
			  "s_waitcnt lgkmcnt(0)\ns_cbranch_execz 2f\n"
			  "-s_nop 0\n+s_sub_u32 s4, s4, 4\n2:\ns_load_dword s6, s[4:5], 4\n"
			  "s_waitcnt lgkmcnt(0)\nv_mov_b32 v1, s6\n" STORE("v1"),
	  ".amdhsa_kernarg_size 12\n" },
	{ "a load that is widened past the arguments", "gfx900", "kernarg-size", WL_ERROR,
	  .code = "s_load_dwordx4 s[40:43], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
		  "-v_mov_b32 v1, s43\n+v_mov_b32 v1, s42\n" STORE("v1"),
	  ".amdhsa_kernarg_size 12\n" },
	{ "an index that leaves scratch memory", "gfx1100", "scratch-size", WL_WARNING,
	  .code = "-v_and_b32 v1, 63, v0\n+v_and_b32 v1, 3, v0\n"
		  "v_lshlrev_b32 v1, 2, v1\nscratch_store_b32 v1, v0, off\n",
	  SCRATCH(16) },
	{ "the frame of a callee", "gfx942", "scratch-size", WL_ERROR,
	  .code = "-s_mov_b32 s32, 16\n+s_mov_b32 s32, 8\n" CALL CALLEE(
		  "scratch_store_dword off, v0, s32 offset:4\n"),
	  SCRATCH(16) },
	{ "a workgroup id that is not enabled", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER "v_add_u32 v0, s3, v0\n" STORE("v0"),
	  "+.amdhsa_system_sgpr_workgroup_id_y 1\n" },
	{ "a work-item id that is not enabled", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER STORE("v1"), "+.amdhsa_system_vgpr_workitem_id 1\n" },
	{ "M0 of an LDS access", "gfx803", "unset-value", WL_ERROR,
	  .code = "+s_mov_b32 m0, -1\nds_write_b8 v0, v0\n",
	  ".amdhsa_group_segment_fixed_size 1024\n" },
	{ "an accumulator on the first trip", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER "+v_mov_b32 v1, 0\nloop:\nv_add_u32 v1, v0, v1\n"
			  "s_sub_u32 s2, s2, 1\ns_cbranch_scc0 loop\n" STORE("v1") },
	{ "a value from the trip before", "gfx900", NULL, WL_NOTE,
	  .code = POINTER "loop:\ns_bitcmp1_b32 s2, 0\ns_cbranch_scc1 skip\n" STORE(
		  "v1") "skip:\nv_mov_b32 v1, s2\ns_sub_u32 s2, s2, 1\ns_cbranch_scc0 loop\n" },
	{ "a register that only the other arm sets", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER "+v_mov_b32 v1, 1\ns_cmp_eq_u32 s2, 0\ns_cbranch_scc1 other\n"
			  "v_mov_b32 v1, 0\ns_endpgm\nother:\n" STORE("v1") },
	{ "a path that cannot run", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER "-s_mov_b32 s4, 1\n+s_mov_b32 s4, 0\n"
			  "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 done\n" STORE("v1") "done:\n" },
	{ "a product with zero", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER
	  "-s_mov_b32 s4, 3\n+s_mov_b32 s4, 0\nv_mul_lo_u32 v1, v9, s4\n" STORE("v1") },
	{ "bits that are masked off", "gfx900", "unset-value", WL_ERROR,
	  .code = POINTER "v_lshlrev_b32 v1, 8, v9\n"
			  "-v_and_b32 v1, 0x1ff, v1\n+v_and_b32 v1, 0xff, v1\n" STORE("v1") },
	{ "the half of a pair that is not selected", "gfx90a", "unset-value", WL_ERROR,
	  .code = POINTER "v_mov_b32 v2, 0\n-v_pk_add_f32 v[4:5], v[2:3], 1.0 op_sel_hi:[1,0]\n"
			  "+v_pk_add_f32 v[4:5], v[2:3], 1.0 op_sel_hi:[0,0]\n" STORE("v5") },
	{ "padding in a wide store", "gfx900", NULL, WL_NOTE,
	  .code = POINTER "v_mov_b32 v2, 0\nglobal_store_dwordx2 v0, v[2:3], s[40:41]\n" },
	{ "a lane that nothing was spilled to", "gfx1030", "unset-value", WL_ERROR,
	  .code = POINTER "v_writelane_b32 v5, s2, 0\n-v_readlane_b32 s4, v5, 1\n"
			  "+v_readlane_b32 s4, v5, 0\nv_mov_b32 v1, s4\n" STORE("v1") },
	{ "a spill through scratch memory", "gfx942", "unset-value", WL_ERROR,
	  .code = POINTER
	  "+v_mov_b32 v9, 0\nscratch_store_dword off, v9, off offset:4\n"
	  "scratch_load_dword v1, off, off offset:4\ns_waitcnt vmcnt(0)\n" STORE("v1"),
	  SCRATCH(16) },
	{ "a reload from the wrong slot", "gfx942", "unset-value", WL_ERROR,
	  .code = POINTER
	  "scratch_store_dword off, v0, off offset:4\n"
	  "-scratch_load_dword v1, off, off offset:8\n"
	  "+scratch_load_dword v1, off, off offset:4\ns_waitcnt vmcnt(0)\n" STORE("v1"),
	  SCRATCH(16) },
	{ "a store after EXEC is cleared", "gfx900", "empty-exec", WL_ERROR,
	  .code = POINTER "-s_mov_b64 exec, 0\n+s_mov_b64 exec, 1\n" STORE("v0") },
	{ "SCC before a select", "gfx900", "scc-clobbered", WL_ERROR,
	  .code = "s_cmp_eq_u32 s2, 0\n-s_lshl_b32 s4, s2, 1\n+s_mul_i32 s4, s2, 2\n"
		  "s_cselect_b32 s5, s4, 0\n" },
	{ "a nested call", "gfx900", "return-address", WL_ERROR,
	  .code = CALLEE("+s_mov_b64 s[34:35], s[30:31]\ns_swappc_b64 s[30:31], s[4:5]\n"
			 "+s_mov_b64 s[30:31], s[34:35]\n") },
	{ "M0 as the bound of LDS, which the callee lifts as well", "gfx803",
	  .code = "s_mov_b32 m0, -1\n" CALL "ds_write_b8 v0, v0\n" CALLEE("s_mov_b32 m0, -1\n") },
	{ "M0 set before a loop that calls", "gfx803", "call-clobber", WL_ERROR,
	  .code = "s_mov_b32 m0, -1\ns_mov_b32 s34, s2\nloop:\n+s_mov_b32 m0, -1\nds_write_b8 v0, "
		  "v0\n" CALL
		  "s_sub_u32 s34, s34, 1\ns_cbranch_scc0 loop\n" CALLEE("s_mov_b32 m0, 0\n"),
	  ".amdhsa_group_segment_fixed_size 1024\n" },
	{ "a rounding mode that the callee leaves behind", "gfx1030", "call-clobber", WL_WARNING,
	  .code = CALL "v_add_f32 v0, 1.0, v0\n" CALLEE(
		  "s_round_mode 3\nv_add_f32 v0, 1.0, v0\n+s_round_mode 0\n") },
	{ "an SGPR that the callee does not save", "gfx900", "call-clobber", WL_ERROR,
	  .code = POINTER CALL STORE("v0") CALLEE("+s_mov_b32 s4, s40\ns_mov_b32 s40, 0\n"
						  "+s_mov_b32 s40, s4\ns_nop 4\n") },
};

static char *form_of(const struct pair *pair, char kept, char dropped)
{
	bool is_unified = !strcmp(pair->target, "gfx90a") || !strcmp(pair->target, "gfx942");
	char *text = NULL;
	assert_true(
		asprintf(&text,
			 "// whole kernel, no descriptor\n%s.pushsection .rodata\n.p2align 6\n"
			 ".amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n%s%s%s"
			 ".end_amdhsa_kernel\n.popsection\n",
			 pair->code, pair->directives ? pair->directives : "",
			 pair->registers ? pair->registers
					 : ".amdhsa_next_free_vgpr 64\n.amdhsa_next_free_sgpr 48\n",
			 is_unified && !pair->registers ? ".amdhsa_accum_offset 32\n" : "") > 0);
	for (char *line = text; *line; line = strchr(line, '\n') + 1)
		if (*line == kept || *line == dropped)
			*line = *line == kept ? ' ' : ';';
	return text;
}

static void pair_is_told_apart(void **state)
{
	const struct pair *pair = *state;
	char *failing = form_of(pair, '-', '+');
	char *sound = form_of(pair, '+', '-');
	if (pair->rule)
		assert_int_equal(expect_finding(pair->target, pair->rule, "", failing)->severity,
				 pair->severity);
	expect_clean(pair->target, sound);
	free(failing);
	free(sound);
}

static void a_fragment_is_not_accused_of_unset_registers(void **state)
{
	(void)state;
	expect_clean("gfx900", "// whole kernel, no descriptor\n" STORE("v9"));
	expect_clean("gfx900", "// whole kernel\n" STORE("v9"));
}

int main(void)
{
	struct CMUnitTest tests[WL_COUNT_OF(pairs) + 1] = { cmocka_unit_test(
		a_fragment_is_not_accused_of_unset_registers) };
	for (size_t n = 0; n < WL_COUNT_OF(pairs); n++)
		tests[n + 1] = (struct CMUnitTest){ .name = pairs[n].name,
						    .test_func = pair_is_told_apart,
						    .initial_state = (void *)&pairs[n] };
	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
