/* Seeded programs on lane masks are run. Where a region is said to end, the mask must cover EXEC.
 */
#include "analyzer/values/regions.h"

#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/open.h"
#include "tests/support/assemble.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	PROGRAMS = 3000,
	LENGTH = 20,
	MASKS = 4, /* the last is EXEC */
	EXEC = MASKS - 1,
	MOST_STEPS = 80,
};

enum action {
	AND,
	OR,
	XOR,
	AND_NOT,
	MOVE,
	CLEAR,
	COMPARE,
	AND_SAVE,
	OR_SAVE,
	WIDEN,
	BRANCH,
};

struct step {
	enum action action;
	unsigned result, a, b, target;
};

static struct step programs[PROGRAMS][LENGTH];

static void print_step(FILE *text, const struct step *step, unsigned at)
{
	static const char *const masks[] = { "s[0:1]", "s[2:3]", "s[4:5]", "exec" };
	static const char *const names[] = { "s_and_b64", "s_or_b64", "s_xor_b64", "s_andn2_b64" };
	const char *result = masks[step->result];
	const char *a = masks[step->a];
	if (step->action <= AND_NOT)
		fprintf(text, "%s %s, %s, %s\n", names[step->action], result, a, masks[step->b]);
	else if (step->action <= CLEAR)
		fprintf(text, "s_mov_b64 %s, %s\n", result, step->action == MOVE ? a : "0");
	else if (step->action == COMPARE)
		fprintf(text, "v_cmp_lt_f32 %s, v0, v1\n", result);
	else if (step->action <= OR_SAVE)
		fprintf(text, "s_%s_saveexec_b64 %s, %s\n", step->action == AND_SAVE ? "and" : "or",
			result, a);
	else if (step->action == WIDEN)
		fprintf(text, "s_or_b64 exec, exec, %s\n", result);
	else
		fprintf(text, "s_cbranch_scc1 %u%c\n", step->target,
			step->target <= at ? 'b' : 'f');
}

static char *generate(uint64_t *seed)
{
	static const enum action likelier[] = { AND_SAVE, AND_SAVE, WIDEN, WIDEN, MOVE };
	char *source = NULL;
	size_t size = 0;
	FILE *text = open_memstream(&source, &size);
	for (unsigned p = 0; p < PROGRAMS; p++) {
		fprintf(text, ".type k%u,@function\nk%u:\n", p, p);
		for (unsigned n = 0; n < LENGTH; n++) {
			struct step *step = &programs[p][n];
			unsigned pick = random_below(seed, BRANCH + 1 + WL_COUNT_OF(likelier));
			step->action = pick <= BRANCH ? pick : likelier[pick - BRANCH - 1];
			step->result = random_below(seed, step->action >= COMPARE ? EXEC : MASKS);
			step->a = random_below(seed, MASKS);
			step->b = random_below(seed, MASKS);
			step->target = random_below(seed, LENGTH);
			fprintf(text, "%u:\n", n);
			print_step(text, step, n);
		}
		fprintf(text, "s_endpgm\n.size k%u, .-k%u\n", p, p);
	}
	fclose(text);
	return source;
}

/* Gives how many ends of regions it has passed. */
static unsigned run(const struct step *program, const bool *is_restore, uint64_t *seed)
{
	uint32_t masks[MASKS];
	for (unsigned n = 0; n < MASKS; n++)
		masks[n] = random_bits(seed);
	unsigned restores = 0;
	for (unsigned at = 0, steps = 0; at < LENGTH && steps < MOST_STEPS; steps++) {
		const struct step *step = &program[at];
		uint32_t a = masks[step->a];
		uint32_t b = masks[step->b];
		uint32_t exec = masks[EXEC];
		const uint32_t results[] = {
			a & b, a | b, a ^ b, a & ~b, a, 0, exec & random_bits(seed), exec, exec
		};
		if (is_restore[at]) {
			restores++;
			assert_int_equal(exec & ~(step->action == WIDEN ? masks[step->result]
						  : step->a == EXEC	? b
									: a),
					 0);
		}
		if (step->action <= OR_SAVE)
			masks[step->result] = results[step->action];
		if (step->action == AND_SAVE || step->action == OR_SAVE)
			masks[EXEC] = step->action == AND_SAVE ? exec & a : exec | a;
		if (step->action == WIDEN)
			masks[EXEC] |= masks[step->result];
		at = step->action == BRANCH && random_below(seed, 2) ? step->target : at + 1;
	}
	return restores;
}

static bool run_all(void *context, struct wl_error *error)
{
	uint64_t seed = 1;
	char *source = generate(&seed);
	struct wl_bytes image = assemble("gfx942", source);
	struct wl_object *object = wl_object_open(image, "regions", "", NULL, error);
	unsigned restores = 0;
	for (unsigned p = 0; p < PROGRAMS; p++) {
		const bool *is_restore = wl_find_restores(
			context, wl_follow(context, object, &object->functions[p]));
		for (unsigned n = 0; n < 20; n++)
			restores += run(programs[p], is_restore, &seed);
	}
	assert_true(restores > 5 * PROGRAMS);
	wl_object_close(object);
	free_assembled(image);
	free(source);
	return true;
}

static void a_region_ends_only_with_a_wider_mask(void **state)
{
	(void)state;
	struct wl_arena arena = { 0 };
	struct wl_error error;
	assert_true(wl_arena_run(&arena, run_all, &arena, &error));
	wl_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		a_region_ends_only_with_a_wider_mask) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
