/* Each kernel has an `s_nop 1` and an `s_nop 2`. Can a path lead from the one to the other? */
#include "analyzer/values/paths.h"

#include "analyzer/flow/walk.h"
#include "analyzer/isa/decode.h"
#include "analyzer/values/memory.h"
#include "tests/support/assemble.h"
#include "tests/support/test.h"

struct question {
	struct wl_arena arena;
	struct wl_object *object;
	bool connected;
};

static bool is_nop(const struct wl_inst *inst, int count)
{
	return inst->op == WL_OP_S_NOP && wl_field(inst, WL_FIELD_SIMM16, 0) == count;
}

/* An `s_nop 3` ends the path. */
static bool answer(void *context, struct wl_error *error)
{
	(void)error;
	struct question *question = context;
	struct wl_arena *arena = &question->arena;
	const struct wl_code *code = wl_with_paths(
		arena, wl_follow(arena, question->object, &question->object->functions[0]),
		wl_value_memory_new(arena, 4096));
	uint32_t first = 0;
	while (!is_nop(&code->insts[first], 1))
		first++;
	struct wl_path_walk walk = { .arena = arena, .code = code, .is_forward = true };
	wl_start_walk(&walk, wl_block_index(code, first), first);
	for (struct wl_span span; wl_next_span(&walk, &span);) {
		uint32_t i = span.first;
		for (; i < span.end && !is_nop(&code->insts[i], 3); i++)
			question->connected |= is_nop(&code->insts[i], 2);
		if (i == span.end)
			wl_walk_on(&walk, &span);
	}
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

static void any_number_of_options_may_lie_between(void **state)
{
	(void)state;
#define OPTIONS                                                                                    \
	".irp n, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, "     \
	"29\ns_cmp_eq_u32 s\\n, 0\ns_cbranch_scc0 1\ns_nop 0\n.endr\n"
	assert_apart(OPTIONS GUARDED("s_cmp_eq_u32 s4, 0\ns_cbranch_scc0",
				     OPTIONS "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1") OPTIONS);
}

static void a_known_number_decides_what_is_computed_from_it(void **state)
{
	(void)state;
	assert_apart(GUARDED("s_mov_b32 s5, s4\ns_cmp_eq_u32 s4, 2\ns_cbranch_scc0",
			     "s_and_b32 s6, s5, 1\ns_cbranch_scc0"));
	assert_connected(GUARDED("s_cmp_lt_u32 s4, 2\ns_cbranch_scc0",
				 "s_and_b32 s6, s4, 1\ns_cbranch_scc0"));
	assert_apart(GUARDED("s_cmp_eq_u32 s4, 2\ns_cbranch_scc0",
			     "s_sub_u32 s4, s4, 2\ns_cmp_eq_u32 s4, 0\ns_cbranch_scc1"));
}

static void the_exit_of_an_unrolled_loop_picks_its_tail(void **state)
{
	(void)state;
#define UP "s_add_u32 s5, s5, 1\ns_cmp_lt_i32 s5, s4\ns_cbranch_scc0 4f\n"
#define DOWN "s_sub_u32 s5, s5, 1\ns_cmp_le_i32 s5, 2\ns_cbranch_scc1 4f\n"
#define RISING "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 2f\ns_mov_b32 s5, 0\n3: "
#define FALLING "s_cmp_le_i32 s4, 2\ns_cbranch_scc1 2f\ns_mov_b32 s5, s4\n3: "
#define BY(exit) "s_nop 1\n" exit "s_nop 3\n"
#define TAIL_IF(remainder, wanted)                                                                 \
	"s_branch 3b\n4: " remainder "s_cmp_eq_u32 s6, " #wanted "\ns_cbranch_scc0 2f\ns_nop "     \
	"2\n2:"
#define PARITY "s_and_b32 s6, s4, 1\n"
#define MODULO_3                                                                                   \
	"s_mul_hi_u32 s6, s4, 0xaaaaaaab\ns_lshr_b32 s6, s6, 1\ns_mul_i32 s6, s6, 3\ns_sub_u32 "   \
	"s6, s4, s6\n"
	assert_apart(RISING BY(UP) UP TAIL_IF(PARITY, 0));
	assert_connected(RISING BY(UP) UP TAIL_IF(PARITY, 1));
	assert_apart(RISING UP BY(UP) TAIL_IF(PARITY, 1));
	assert_apart(FALLING BY(DOWN) DOWN TAIL_IF(PARITY, 0));
	assert_connected(FALLING BY(DOWN) DOWN TAIL_IF(PARITY, 1));
	assert_apart(RISING UP BY(UP) UP TAIL_IF(MODULO_3, 1));
	assert_connected(RISING UP BY(UP) UP TAIL_IF(MODULO_3, 2));
#define UP_64 "s_addk_i32 s5, 64\ns_cmp_lt_i32 s5, s4\ns_cbranch_scc0 4f\n"
#define TILES "s_sub_u32 s6, s4, 1\ns_lshr_b32 s6, s6, 6\ns_and_b32 s6, s6, 1\n"
	assert_apart(RISING BY(UP_64) UP_64 TAIL_IF(TILES, 1));
	assert_connected(RISING BY(UP_64) UP_64 TAIL_IF(TILES, 0));
	assert_connected(RISING BY(UP_64) UP_64 TAIL_IF(PARITY, 0));
	/* With no test before the loop, a count of 0 leaves by the first exit too. */
	assert_connected("s_mov_b32 s5, 0\n3: " BY(UP) UP TAIL_IF(PARITY, 0));
	assert_connected(RISING BY(UP)
				 UP TAIL_IF("s_cmp_eq_u32 s4, 101\ns_cselect_b32 s6, 1, 0\n", 1));
}

static void the_same_bytes_in_another_bank_are_another_instruction(void **state)
{
	(void)state;
#define SET_AND_TEST(banks)                                                                        \
	"v_mov_b32 v1, s4\nv_readfirstlane_b32 s6, v1\n" GUARDED(                                  \
		"s_cmp_eq_u32 s6, 0\ns_cbranch_scc0",                                              \
		"s_set_vgpr_msb " banks                                                            \
		"\nv_readfirstlane_b32 s6, v1\ns_cmp_eq_u32 s6, 0\ns_cbranch_scc1")
	assert_false(ask("gfx1250", SET_AND_TEST("0")).connected);
	assert_true(ask("gfx1250", SET_AND_TEST("1")).connected);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_condition_goes_one_way),
		cmocka_unit_test(comparisons_with_constants_add_up),
		cmocka_unit_test(flags_carry_the_path),
		cmocka_unit_test(a_loop_renews_only_what_it_writes),
		cmocka_unit_test(any_number_of_options_may_lie_between),
		cmocka_unit_test(a_known_number_decides_what_is_computed_from_it),
		cmocka_unit_test(the_exit_of_an_unrolled_loop_picks_its_tail),
		cmocka_unit_test(the_same_bytes_in_another_bank_are_another_instruction),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
