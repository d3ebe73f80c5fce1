/* A condition is never decided against what it is for some concrete values of its atoms. */
#include "analyzer/values/facts.h"

#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	POOL = 10,
	ATOMS = 3,
};

struct sample {
	const struct wl_term *term;
	uint32_t number;
};

static uint32_t awkward_number(uint64_t *seed)
{
	return random_below(seed, 5) - 2 + (random_below(seed, 4) ? 0 : WL_SIGN_BIT);
}

static struct sample derive(struct wl_terms *terms, uint64_t *seed, const struct sample pool[POOL])
{
	const struct sample *a = &pool[random_below(seed, POOL)];
	const struct sample *b = &pool[random_below(seed, POOL)];
	const struct sample *c = &pool[random_below(seed, POOL)];
	enum wl_operator op =
		random_below(seed, 2)
			? WL_EQUAL + random_below(seed, WL_AT_MOST_SIGNED - WL_EQUAL + 1)
			: WL_ADD + random_below(seed, WL_OR_NOT);
	if (random_below(seed, 4))
		return (struct sample){ wl_term_domain.apply(terms, op, a->term, b->term),
					wl_fold(op, a->number, b->number) };
	return (struct sample){ wl_term_domain.select(terms, c->term, a->term, b->term),
				c->number ? a->number : b->number };
}

static bool run_trials(void *context, struct wl_error *error)
{
	(void)error;
	uint64_t seed = 1;
	unsigned decided_by_facts = 0;
	for (unsigned round = 0; round < 5000; round++) {
		struct wl_terms terms = wl_terms_new(context, 0);
		struct wl_facts facts = { 0 };
		struct sample pool[POOL];
		for (unsigned i = 0; i < POOL; i++) {
			pool[i].number = awkward_number(&seed);
			pool[i].term = i < ATOMS ? wl_term_domain.name(&terms, i + 1)
						 : wl_term_domain.constant(&terms, pool[i].number);
		}
		for (unsigned step = 0; step < 40; step++) {
			struct sample result = derive(&terms, &seed, pool);
			enum wl_truth truth = wl_lies_in(&facts, result.term, WL_NOT_ZERO);
			assert_int_not_equal(truth, result.number ? WL_FALSE : WL_TRUE);
			decided_by_facts += truth != wl_lies_in(&(struct wl_facts){ 0 },
								result.term, WL_NOT_ZERO);
			wl_learn(&facts, result.term, result.number ? WL_NOT_ZERO : WL_ZERO);
			if (result.term && !random_below(&seed, 3))
				pool[ATOMS + random_below(&seed, POOL - ATOMS)] = result;
		}
	}
	assert_true(decided_by_facts > 10000);
	return true;
}

static void decisions_agree_with_what_can_happen(void **state)
{
	(void)state;
	struct wl_arena arena = { 0 };
	struct wl_error error;
	assert_true(wl_arena_run(&arena, run_trials, &arena, &error));
	wl_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		decisions_agree_with_what_can_happen) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
