/* Assembly text: its target, its lines, its comments and its errors. */
#include <inttypes.h>
#include <stdio.h>

#include "analyzer/load/source.h"
#include "tests/load/loading.h"
#include "tests/support/test.h"

/* The text never exists on disk, but its includes are found beside this name. */
#define NAME WL_SOURCE_DIRECTORY "/k.s"

static struct loaded load_text(const char *target, const char *text)
{
	return try_load((struct wl_bytes){ (const uint8_t *)text, strlen(text) }, NAME, target);
}

static void print_lines(FILE *output, const struct wl_object *object)
{
	const struct wl_function *function = &object->functions[0];
	for (uint64_t offset = 0; offset < function->size; offset += 4) {
		struct wl_source_line line;
		assert_int_equal(wl_source_lines(object, function->section,
						 function->address + offset, &line, 1),
				 1);
		fprintf(output, "%s%u%s ", strcmp(line.file, NAME) ? basename(line.file) : "",
			line.line, line.in_macro ? "*" : "");
	}
}

static void print_comments(FILE *output, const struct wl_object *object)
{
	size_t count = 0;
	const struct wl_comment *comments = wl_comments_of(object, &object->functions[0], &count);
	static const char *const kinds[] = { "barrier", "group", "iglp", "wave" };
	for (size_t i = 0; i < count; i++) {
		const struct wl_comment *comment = &comments[i];
		fprintf(output, "%u@%" PRIu64 " ", comment->line, comment->address);
		if (comment->kind == WL_ALLOW)
			fprintf(output, "%s: %s; ", comment->rule, comment->reason);
		else
			fprintf(output, "%s %x %u %u; ", kinds[comment->kind], comment->mask,
				comment->size, comment->sync_id);
	}
}

static void expect(void (*print)(FILE *, const struct wl_object *), struct loaded loaded,
		   const char *expected)
{
	char text[512] = "";
	assert_string_equal(loaded.object ? "" : loaded.error.message, "");
	FILE *output = fmemopen(text, sizeof(text), "w");
	if (loaded.object)
		print(output, loaded.object);
	fclose(output);
	assert_string_equal(text, expected);
	unload(&loaded);
}

/* `expected` has the line of each word of code, with a star where it is in a macro. */
static void expect_lines(const char *text, const char *expected)
{
	expect(print_lines, load_text("gfx942", text), expected);
}

static void expect_comments(const char *text, const char *expected)
{
	expect(print_comments, load_text("gfx942", text), expected);
}

static void expect_error(const char *target, const char *text, const char *expected)
{
	struct loaded loaded = load_text(target, text);
	assert_null(loaded.object);
	if (!strstr(loaded.error.message, expected))
		fail_msg("\"%s\" lacks \"%s\"", loaded.error.message, expected);
	unload(&loaded);
}

static void lines_survive_comments_labels_and_conditionals(void **state)
{
	(void)state;
	expect_lines("/* a\n b */ v_nop\nx: y: v_mov_b32 v0, /* c\n */ ';'\nv_mov_b32 v0, 999\n"
		     ".if 0\nv_nop\n.else\ns_endpgm // /*\n.endif\n",
		     "2 3 5 5 9 ");
}

static void debug_directives_do_not_move_lines(void **state)
{
	(void)state;
	expect_lines(".file 1 \"k.py\"\n.loc 1 70 0\nv_nop\n# 90 \"other.s\"\ns_endpgm\n", "3 5 ");
}

static void expansions_are_marked(void **state)
{
	(void)state;
	expect_lines(".macro v_two\nv_nop\nv_nop\n.endm\n.macro none\n.endm\nv_two\nnone\nv_nop\n"
		     ".rept 2\nv_nop\ns_nop 0\n.endr\n.irp r, 1, 2\nv_mov_b32 v\\r, 0\n.endr\n"
		     "s_endpgm\n",
		     "7* 7* 9 11* 12* 11* 12* 15* 15* 17 ");
}

static void recursion_that_ends_is_no_bomb(void **state)
{
	(void)state;
	expect_lines(".macro m n\n.if \\n == 0\n.exitm\n.endif\nv_nop\nm (\\n-1)\n.endm\nm 2\n",
		     "8* 8* ");
	expect_lines(".macro m n\n.if \\n\nv_nop\nm (\\n-1)\n.endif\n.endm\nm 2\n", "7* 7* ");
	expect_lines(".macro m n\n.IF \\n\nv_nop\nm (\\n-1)\n.ENDIF\n.endm\nm 2\n", "7* 7* ");
}

static void includes_are_found_beside_the_name(void **state)
{
	(void)state;
	expect_lines("v_nop\n.include \"guarded.inc\"\npause\n.if 0\n.include \"absent\"\n.endif\n",
		     "1 guarded.inc8 3* ");
}

static void the_preprocessor_runs_when_the_text_needs_it(void **state)
{
	(void)state;
	expect_lines("#define FAST 1\n#if !FAST\ns_nop 0\n#endif\nv_nop\n", "5 ");
	expect_comments("#define R v0\nv_mov_b32 R, 0 // wavelint: allow(a) it's fine\n",
			"2@0 a: it's fine; ");
	expect_lines("# if this is a remark\nv_nop\n", "2 ");
}

static void any_way_of_saving_gives_the_same_lines(void **state)
{
	static const char little[] = "\xff\xfe;\0\xe4\0\r\0\n\0v\0_\0n\0o\0p\0";
	static const char big_without_mark[] = "\0;\0\n\0v\0_\0n\0o\0p\0\n";
	(void)state;
	expect_lines("\xef\xbb\xbf; größe 核\r\nv_nop\r\n\r\ns_endpgm", "2 4 ");
	expect_lines("; gr\xf6\xdf\rv_nop\r\rs_endpgm\r", "2 4 ");
	expect(print_lines,
	       try_load((struct wl_bytes){ (const uint8_t *)little, sizeof(little) - 1 }, NAME,
			"gfx942"),
	       "2 ");
	expect(print_lines,
	       try_load((struct wl_bytes){ (const uint8_t *)big_without_mark,
					   sizeof(big_without_mark) - 1 },
			NAME, "gfx942"),
	       "2 ");
}

static void a_bundled_part_keeps_the_lines_of_the_file(void **state)
{
	(void)state;
	expect(print_lines,
	       load_text(NULL, "\n# __CLANG_OFFLOAD_BUNDLE____START__ host-x86_64\nret\n"
			       "# __CLANG_OFFLOAD_BUNDLE____END__ host-x86_64\n"
			       "# __CLANG_OFFLOAD_BUNDLE____START__ hip-gfx90a\n"
			       ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"\ns_endpgm\n"
			       "# __CLANG_OFFLOAD_BUNDLE____END__ hip-gfx90a\n"),
	       "7 ");
}

static void scheduling_comments_have_exact_addresses(void **state)
{
	(void)state;
	expect_comments(
		"v_mov_b32 v0, 999\n; sched_barrier mask(0x0000040E)\nv_nop\n"
		"; sched_group_barrier mask(0x00000008) size(2) SyncID(1)\n"
		"; iglp_opt mask(0x00000001)\nv_nop\n; wave barrier\n"
		"; sched_barrier goes here\n; wave barrier is needed\ns_endpgm\n",
		"2@8 barrier 40e 0 0; 4@12 group 8 2 1; 5@12 iglp 1 0 0; 7@16 wave 0 0 0; ");
	expect_comments("v_nop ; wave barrier\ns_endpgm\n", "1@4 wave 0 0 0; ");
}

static void a_waiver_goes_with_its_line_or_the_next(void **state)
{
	(void)state;
	expect_comments("v_nop ; wavelint: allow(a) größe\r\n// wavelint: allow(b, c)\nv_nop\n"
			"v_nop ; remark ; wavelint: allow(d) why\n"
			"v_nop ; write wavelint: allow(e) to waive\n",
			"1@0 a: größe; 2@4 b: ; 2@4 c: ; 4@8 d: why; ");
	expect_comments(".macro m\nv_nop\nv_nop /* wavelint: allow(a) x */\n.endm\nm\nm\n",
			"3@4 a: x; 3@12 a: x; ");
}

static void the_target_comes_from_the_text(void **state)
{
	static const char *const ids[][3] = {
		{ "gfx90a:sramecc-:xnack+", NULL, "gfx90a:sramecc-:xnack+" },
		{ "gfx906+xnack", NULL, "gfx906:xnack+" },
		{ "gfx11-generic", NULL, "gfx11-generic" },
		{ "gfx942", "gfx950", "gfx950" },
	};
	(void)state;
	for (size_t i = 0; i < WL_COUNT_OF(ids); i++) {
		char text[128];
		char name[WL_TARGET_NAME_SIZE];
		snprintf(text, sizeof(text), ".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\ns_endpgm",
			 ids[i][0]);
		struct loaded loaded = load_text(ids[i][1], text);
		assert_string_equal(wl_target_name(&loaded.object->target, name), ids[i][2]);
		unload(&loaded);
	}
	expect_error(NULL, "s_endpgm\n", "choose one with --target");
}

static void wave64_and_named_halves_need_no_option(void **state)
{
	(void)state;
	struct loaded loaded = load_text("gfx1201", "v_cmp_eq_u32 vcc, v0, v1\n"
						    "v_add_f16 v0.l, v1.h, v2.l\n");
	assert_int_equal(loaded.object->functions[0].wave_size, 64);
	unload(&loaded);
	expect_error("gfx1100", "v_cmp_eq_u32 vcc, v0, v1\nv_typo\n",
		     "refuses it: " NAME ":2: invalid instruction");
}

static void errors_name_the_line_of_the_user(void **state)
{
	(void)state;
	expect_error("gfx942", "v_nop\n\n/* a\n */\nv_nop\nv_mov_b32 v0, v999 ; why\n",
		     "k.s:6: register index is out of range in `v_mov_b32 v0, v999`");
	expect_error("gfx942", ".macro m\nbad\n.endm\nv_nop\nm\n", "k.s:5: invalid instruction");
	expect_error("gfx942", "v_nop\n.include \"absent\"\n", "k.s:2: cannot .include 'absent'");
	expect_error("gfx942", ".set BROKEN, 1\n.include \"guarded.inc\"\n", "guarded.inc:10: ");
	expect_error("gfx942", "v_nop\n/* never closed\ns_endpgm\n", "k.s:2: ");
	expect_error("gfx942", ".macro m\nv_nop\n.endm\n", "holds no instructions");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_survive_comments_labels_and_conditionals),
		cmocka_unit_test(debug_directives_do_not_move_lines),
		cmocka_unit_test(expansions_are_marked),
		cmocka_unit_test(recursion_that_ends_is_no_bomb),
		cmocka_unit_test(includes_are_found_beside_the_name),
		cmocka_unit_test(the_preprocessor_runs_when_the_text_needs_it),
		cmocka_unit_test(any_way_of_saving_gives_the_same_lines),
		cmocka_unit_test(a_bundled_part_keeps_the_lines_of_the_file),
		cmocka_unit_test(scheduling_comments_have_exact_addresses),
		cmocka_unit_test(a_waiver_goes_with_its_line_or_the_next),
		cmocka_unit_test(the_target_comes_from_the_text),
		cmocka_unit_test(wave64_and_named_halves_need_no_option),
		cmocka_unit_test(errors_name_the_line_of_the_user),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
