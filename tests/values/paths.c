/* Each kernel has an `s_nop 1` and an `s_nop 2`. Can a path lead from the one to the other? */
#include "analyzer/values/paths.h"

#include "analyzer/isa/decode.h"
#include "tests/support/assemble.h"
#include "tests/support/test.h"

struct question {
	struct wl_arena arena;
	struct wl_object *object;
	bool connected, pruned;
	double growth;
};

static bool has_nop(const struct wl_code *code, uint32_t block, int count)
{
	for (uint32_t i = code->blocks[block].first; i < code->blocks[block].end; i++)
		if (code->insts[i].op == WL_OP_S_NOP &&
		    wl_field(&code->insts[i], WL_FIELD_SIMM16, 0) == count)
			return true;
	return false;
}

static bool leads_to_second(const struct wl_code *code, uint32_t block, bool *seen)
{
	if (seen[block])
		return false;
	seen[block] = true;
	bool found = has_nop(code, block, 2);
	for (uint32_t edge = 0; edge < code->blocks[block].successor_count; edge++)
		found |= leads_to_second(code, code->blocks[block].successors[edge], seen);
	return found;
}

static bool answer(void *context, struct wl_error *error)
{
	(void)error;
	struct question *question = context;
	const struct wl_code *code =
		wl_follow(&question->arena, question->object, &question->object->functions[0]);
	const struct wl_code *pruned = wl_prune_paths(&question->arena, code);
	question->pruned = pruned != NULL;
	question->growth = pruned ? (double)pruned->block_count / code->block_count : 1;
	code = pruned ? pruned : code;
	bool *seen = WL_ZEROED(&question->arena, bool, code->block_count);
	for (uint32_t block = 0; block < code->block_count; block++)
		question->connected |=
			has_nop(code, block, 1) && leads_to_second(code, block, seen);
	return true;
}

static struct question ask(const char *target, const char *body)
{
	struct wl_error error;
	struct wl_bytes image = assemble_kernel(target, body);
	struct question question = { .object = wl_object_open(image, "test", "", NULL, &error) };
	assert_non_null(question.object);
	assert_true(wl_arena_run(&question.arena, answer, &question, &error));
	wl_arena_free(&question.arena);
	wl_object_close(question.object);
	free_assembled(image);
	return question;
}

/* The first nop runs if `first` does not branch to 1, and the second if `second` does not to 2. */
#define GUARDED(first, second) first " 1f\ns_nop 1\n1:\n" second " 2f\ns_nop 2\n2:\n"
#define assert_apart(body) assert_false(ask("gfx942", body).connected)
#define assert_connected(body) assert_true(ask("gfx942", body).connected)

static void one_condition_goes_one_way(void **state)
{
	(void)state;
	assert_apart(GUARDED("s_cmp_eq_u32 s4, s5\ns_cbranch_scc0", "s_cbranch_scc1"));
	assert_connected(GUARDED("s_cmp_eq_u32 s4, s5\ns_cbranch_scc0", "s_cbranch_scc0"));
	assert_apart(GUARDED("s_cmp_lt_i32 s4, s5\ns_cbranch_scc0",
			     "s_cmp_le_i32 s5, s4\ns_cbranch_scc0"));
	assert_connected(GUARDED("s_cmp_lt_i32 s4, s5\ns_cbranch_scc0",
				 "s_cmp_le_u32 s5, s4\ns_cbranch_scc0"));
	assert_connected(GUARDED("s_cmp_eq_u32 s4, s5\ns_cbranch_scc0",
				 "s_add_u32 s4, s4, 1\ns_cmp_eq_u32 s4, s5\ns_cbranch_scc1"));
	assert_apart(GUARDED("s_bitcmp1_b32 s4, 3\ns_cbranch_scc0",
			     "s_bitcmp0_b32 s4, 3\ns_cbranch_scc0"));
	assert_apart(GUARDED("s_cbranch_execz", "s_cbranch_execnz"));
	assert_apart(GUARDED("v_cmp_eq_u32 vcc, v0, v1\ns_cbranch_vccz", "s_cbranch_vccnz"));
	assert_connected(GUARDED("v_cmp_eq_u32 vcc, v0, v1\ns_cbranch_vccz",
				 "v_cmp_eq_u32 vcc, v0, v2\ns_cbranch_vccnz"));
}

static void comparisons_with_constants_add_up(void **state)
{
	(void)state;
	assert_apart(GUARDED("s_cmp_eq_u32 s4, 1\ns_cbranch_scc0",
			     "s_cmp_eq_u32 s4, 2\ns_cbranch_scc0"));
	assert_apart(GUARDED("s_cmp_lt_i32 s4, 4\ns_cbranch_scc0",
			     "s_cmpk_gt_i32 s4, 3\ns_cbranch_scc0"));
	assert_connected(GUARDED("s_cmp_lt_i32 s4, 4\ns_cbranch_scc0",
				 "s_cmp_gt_u32 s4, 3\ns_cbranch_scc0"));
}

static void flags_carry_the_path(void **state)
{
	(void)state;
	assert_apart("s_mov_b32 s8, 0\ns_cbranch_scc0 1f\ns_nop 1\ns_mov_b32 s8, 1\n"
		     "1: s_cmp_lg_u32 s8, 0\ns_cbranch_scc1 2f\ns_nop 2\n2:");
	/* The forms of LLVM's structurizer. */
	assert_apart("s_mov_b64 s[8:9], -1\ns_cbranch_scc0 1f\ns_nop 1\ns_mov_b64 s[8:9], 0\n"
		     "1: s_andn2_b64 vcc, exec, s[8:9]\ns_cbranch_vccnz 2f\ns_nop 2\n2:");
	assert_apart(
		GUARDED("s_cselect_b64 s[8:9], -1, 0\ns_and_b64 vcc, exec, s[8:9]\ns_cbranch_vccz",
			"v_cndmask_b32 v1, 0, 1, s[8:9]\nv_cmp_ne_u32 s[10:11], 1, v1\n"
			"s_and_b64 vcc, exec, s[10:11]\ns_cbranch_vccz"));
	assert_false(
		ask("gfx1100", GUARDED("s_cselect_b32 s8, -1, 0\ns_and_b32 vcc_lo, exec_lo, s8\n"
				       "s_cbranch_vccz",
				       "s_and_not1_b32 vcc_lo, exec_lo, s8\ns_cbranch_vccz"))
			.connected);
	/* Some lanes can go each way. */
	assert_connected(GUARDED("s_and_b64 vcc, exec, s[8:9]\ns_cbranch_vccz",
				 "s_andn2_b64 vcc, exec, s[8:9]\ns_cbranch_vccz"));
}

static void a_loop_renews_only_what_it_writes(void **state)
{
	(void)state;
#define LOOP(start)                                                                                \
	"3: " start "\n" GUARDED("s_cmp_eq_u32 s4, 0\ns_cbranch_scc0",                             \
				 "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1") "s_cbranch_vccz 3b"
	assert_apart(LOOP(""));
	assert_connected(LOOP("s_load_dword s4, s[0:1], 0"));
	assert_connected(LOOP("s_swappc_b64 s[30:31], s[6:7]"));
	assert_connected(LOOP("s_xor_b32 s4, s4, 1"));
}

static void copies_are_made_only_for_a_gain(void **state)
{
	(void)state;
	assert_false(ask("gfx942", GUARDED("s_cmp_eq_u32 s4, 0\ns_cbranch_scc0",
					   "s_cmp_eq_u32 s5, 0\ns_cbranch_scc0"))
			     .pruned);
	struct question many =
		ask("gfx942", ".rept 4\n.irp n, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13\n"
			      "s_cmp_eq_u32 s\\n, 0\ns_cbranch_scc0 1\ns_nop 0\n.endr\n.endr");
	assert_true(many.growth <= 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_condition_goes_one_way),
		cmocka_unit_test(comparisons_with_constants_add_up),
		cmocka_unit_test(flags_carry_the_path),
		cmocka_unit_test(a_loop_renews_only_what_it_writes),
		cmocka_unit_test(copies_are_made_only_for_a_gain),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
