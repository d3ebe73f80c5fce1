/* Help in the terms of what the author wrote. */
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define COMPILED ".ident \"clang version 19.1.7\"\n"
/* A line table, and the smallest unit of DWARF 4 that refers to it. */
#define FROM(file)                                                                                 \
	".section .debug_abbrev\n.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 1, 0x12, 6, 0, 0, 0\n"        \
	".section .debug_info\n.long 24\n.short 4\n.long 0\n.byte 8, 1\n.long 0\n.quad k\n"        \
	".long 256\n.text\n.file 1 \"" file "\"\n.loc 1 7 0\n"
#define BARE_BARRIER                                                                               \
	"v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\nds_write_b32 v1, v0\ns_barrier\n"       \
	"ds_read_b32 v3, v2\n"
#define EARLY_READ                                                                                 \
	"v_lshlrev_b32 v1, 2, v0\ns_mov_b32 m0, 0\ns_nop 0\n"                                      \
	"buffer_load_dword v1, s[4:7], 0 offen lds\nds_read_b32 v2, v1\n"

static void expect_help(const char *rule, const char *fix, const char *words, const char *body)
{
	const char *help = expect_finding("gfx950:xnack-", rule, fix, body)->help;
	if (!strstr(help, words))
		fail_msg("no \"%s\" in \"%s\"", words, help);
}

static void compiled_code_is_told_what_to_change_in_its_source(void **state)
{
	(void)state;
	expect_help("lds-write-barrier", NULL, "__syncthreads()", COMPILED BARE_BARRIER);
	expect_help("lds-write-barrier", NULL, "CLK_LOCAL_MEM_FENCE", FROM("k.cl") BARE_BARRIER);
	expect_help("lds-dma-then-access", NULL, "wait_group", FROM("k.py") EARLY_READ);
	expect_help("wait-raw", NULL, "\"memory\" clobber",
		    FROM("k.hip") "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n");
	assert_string_equal(expect_finding("gfx950", "lds-write-barrier", NULL, BARE_BARRIER)->help,
			    "put `s_waitcnt lgkmcnt(0)` before 0x14");
}

static void a_clobbered_address_gets_no_wait(void **state)
{
	(void)state;
	expect_help("wait-raw", "", "early clobber",
		    "global_load_dwordx4 v[0:3], v[0:1], off\n"
		    "global_load_dwordx4 v[4:7], v[0:1], off offset:16\n");
	expect_help("wait-raw", "", "early clobber",
		    "v_add_u32 v1, 64, v0\nds_read_b32 v1, v0\nds_read_b32 v2, v1\n");
}

static void a_chase_of_pointers_gets_its_wait(void **state)
{
	(void)state;
	expect_finding("gfx950", "wait-raw", "s_waitcnt lgkmcnt(0)",
		       "ds_read_b32 v1, v0\nds_read_b32 v2, v1\n");
	expect_finding("gfx950:xnack-", "wait-raw", "s_waitcnt vmcnt(0)",
		       "global_load_dwordx2 v[0:1], v[0:1], off\n"
		       "global_load_dword v2, v[0:1], off\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compiled_code_is_told_what_to_change_in_its_source),
		cmocka_unit_test(a_clobbered_address_gets_no_wait),
		cmocka_unit_test(a_chase_of_pointers_gets_its_wait),
	};
	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
