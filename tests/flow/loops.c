/* Loops and their nesting. */
#include "analyzer/flow/loops.h"

#include <stdio.h>

#include "tests/support/assemble.h"
#include "tests/support/test.h"

struct subject {
	struct wl_arena arena;
	const struct wl_object *object;
	char depths[32]; /* a digit for each block, after an H if it heads a loop */
};

static bool describe_loops(void *context, struct wl_error *error)
{
	(void)error;
	struct subject *subject = context;
	const struct wl_code *code =
		wl_follow(&subject->arena, subject->object, &subject->object->functions[0]);
	struct wl_loops loops = wl_find_loops(&subject->arena, code);
	char *end = subject->depths;
	for (uint32_t b = 0; b < code->block_count; b++) {
		const struct wl_loop *loop =
			loops.innermost[b] == WL_NONE ? NULL : &loops.loops[loops.innermost[b]];
		end += sprintf(end, "%s%u", loop && loop->header == b ? "H" : "",
			       loop ? loop->depth : 0);
	}
	return true;
}

static void expect_depths(const char *depths, const char *body)
{
	struct wl_error error;
	struct wl_bytes image = assemble_kernel("gfx942", body);
	struct wl_object *object = wl_object_open(image, "test", "", NULL, &error);
	struct subject subject = { .object = object };
	assert_true(wl_arena_run(&subject.arena, describe_loops, &subject, &error));
	assert_string_equal(subject.depths, depths);
	wl_arena_free(&subject.arena);
	wl_object_close(object);
	free_assembled(image);
}

static void a_forward_branch_is_no_loop(void **state)
{
	(void)state;
	expect_depths("000", "s_cbranch_scc1 1f\nv_nop\n1:");
}

static void loops_nest(void **state)
{
	(void)state;
	expect_depths(
		"0H1H21H10",
		"v_nop\n1: v_nop\n2: s_cbranch_scc1 2b\ns_cbranch_scc0 1b\n3: s_cbranch_vccz 3b");
}

static void a_rotated_loop_is_headed_by_its_entry(void **state)
{
	(void)state;
	expect_depths("01H10", "s_branch 2f\n1: v_nop\n2: s_cbranch_scc1 1b");
}

static void a_side_entry_does_not_join_the_loop(void **state)
{
	(void)state;
	expect_depths("001H10",
		      "s_cbranch_scc1 2f\ns_cbranch_vccz 2f\n1: v_nop\n2: s_cbranch_scc0 1b");
	expect_depths("01H10", "s_cbranch_scc1 2f\n1: v_nop\n2: s_cbranch_scc0 1b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_forward_branch_is_no_loop),
		cmocka_unit_test(loops_nest),
		cmocka_unit_test(a_rotated_loop_is_headed_by_its_entry),
		cmocka_unit_test(a_side_entry_does_not_join_the_loop),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
