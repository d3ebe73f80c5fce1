/* Seeded scalar programs are run on numbers. No path that one takes may be said not to run. */
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/open.h"
#include "analyzer/values/paths.h"
#include "tests/support/assemble.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	PROGRAMS = 1500,
	LENGTH = 28,
	REGISTERS = 3,
	MOST_STEPS = 200,
};

enum action {
	MOVE,
	ADD,
	SUBTRACT,
	MASK,
	SELECT,
	EQUAL,
	BELOW,
	BELOW_SIGNED,
	BRANCH_IF_CLEAR,
	BRANCH_IF_SET,
};

/* Sources from REGISTERS up are the constants from 0. */
struct step {
	enum action action;
	unsigned result, a, b, target;
};

static struct step programs[PROGRAMS][LENGTH];

static void print_source(FILE *text, unsigned source)
{
	fprintf(text, source < REGISTERS ? "s%u" : "%u",
		source < REGISTERS ? source : source - REGISTERS);
}

static void print_step(FILE *text, const struct step *step, unsigned at)
{
	static const char *const names[] = { "s_mov_b32",     "s_add_u32",     "s_sub_u32",
					     "s_and_b32",     "s_cselect_b32", "s_cmp_eq_u32",
					     "s_cmp_lt_u32",  "s_cmp_lt_i32",  "s_cbranch_scc0",
					     "s_cbranch_scc1" };
	fprintf(text, "\n%s ", names[step->action]);
	if (step->action >= BRANCH_IF_CLEAR) {
		fprintf(text, "%d", (int)step->target - (int)at - 1);
		return;
	}
	if (step->action <= SELECT)
		fprintf(text, "s%u, ", step->result);
	if (step->action != MOVE) {
		print_source(text, step->a);
		fputs(", ", text);
	}
	print_source(text, step->b);
}

static char *generate(uint64_t *seed)
{
	char *source = NULL;
	size_t size = 0;
	FILE *text = open_memstream(&source, &size);
	for (unsigned p = 0; p < PROGRAMS; p++) {
		fprintf(text, ".type k%u,@function\nk%u:", p, p);
		for (unsigned n = 0; n < LENGTH; n++) {
			bool has_compared = n && programs[p][n - 1].action >= EQUAL &&
					    programs[p][n - 1].action <= BELOW_SIGNED;
			struct step *step = &programs[p][n];
			step->action = has_compared ? BRANCH_IF_CLEAR + random_below(seed, 2)
						    : random_below(seed, BRANCH_IF_SET + 1);
			step->a = random_below(seed, REGISTERS);
			step->result =
				random_below(seed, 2) ? step->a : random_below(seed, REGISTERS);
			step->b = random_below(seed, REGISTERS + 4);
			step->target = random_below(seed, 4)
					       ? n + 1 + random_below(seed, LENGTH - n) / 2
					       : random_below(seed, n + 1);
			print_step(text, step, n);
		}
		fprintf(text, "\ns_endpgm\n.size k%u, .-k%u\n", p, p);
	}
	fclose(text);
	return source;
}

/* Gives the next instruction. */
static unsigned run_step(const struct step *step, unsigned at, uint32_t *registers, bool *scc)
{
	uint32_t a = registers[step->a];
	uint32_t b = step->b < REGISTERS ? registers[step->b] : step->b - REGISTERS;
	const uint32_t results[] = { b, a + b, a - b, a & b, *scc ? a : b };
	const bool flags[] = { *scc, a + b < a, a < b, (a & b) != 0,
			       *scc, a == b,	a < b, (int32_t)a < (int32_t)b,
			       *scc, *scc };
	if (step->action <= SELECT)
		registers[step->result] = results[step->action];
	*scc = flags[step->action];
	return step->action == BRANCH_IF_CLEAR + (unsigned)*scc ? step->target : at + 1;
}

/* Says whether a branch was decided on the way. */
static bool follow_run(const struct wl_code *code, const struct step *program, uint64_t *seed)
{
	uint32_t registers[REGISTERS];
	for (unsigned reg = 0; reg < REGISTERS; reg++)
		registers[reg] = random_below(seed, 7);
	bool scc = random_below(seed, 2);
	bool has_decided = false;
	unsigned restart = random_below(seed, 16);
	uint32_t facts = WL_NO_FACTS;
	for (unsigned at = 0, steps = 0; at < LENGTH && steps < MOST_STEPS; steps++) {
		const struct wl_block *from = wl_block_of(code, at);
		uint32_t block = (uint32_t)(from - code->blocks);
		bool is_last = at + 1 == from->end;
		at = run_step(&program[at], at, registers, &scc);
		facts = steps == restart ? wl_facts_at(code, block) : facts;
		assert_int_not_equal(wl_facts_at(code, block), WL_CANNOT_RUN);
		if (!is_last)
			continue;
		for (uint32_t s = 0; s < from->successor_count; s++)
			has_decided |= wl_facts_across(code, facts, block, from->successors[s]) ==
				       WL_CANNOT_RUN;
		facts = wl_facts_across(code, facts, block, wl_block_index(code, at));
		assert_int_not_equal(facts, WL_CANNOT_RUN);
	}
	return has_decided;
}

static bool run_all(void *context, struct wl_error *error)
{
	uint64_t seed = 1;
	char *source = generate(&seed);
	struct wl_bytes image = assemble("gfx942", source);
	struct wl_object *object = wl_object_open(image, "runs", "", NULL, error);
	unsigned decided = 0;
	for (unsigned p = 0; p < PROGRAMS; p++) {
		const struct wl_code *code = wl_with_paths(
			context, wl_follow(context, object, &object->functions[p]), NULL);
		for (unsigned run = 0; run < 40; run++)
			decided += follow_run(code, programs[p], &seed);
	}
	assert_true(decided > PROGRAMS * 20);
	wl_object_close(object);
	free_assembled(image);
	free(source);
	return true;
}

static void every_path_that_runs_can_run(void **state)
{
	(void)state;
	struct wl_arena arena = { 0 };
	struct wl_error error;
	assert_true(wl_arena_run(&arena, run_all, &arena, &error));
	wl_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_path_that_runs_can_run) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
