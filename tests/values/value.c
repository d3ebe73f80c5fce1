/* Whatever is done to abstract values, the result must cover the same done to concrete ones. */
#include "analyzer/values/value.h"

#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	LANES = 32,
	WAVES = 2,
	ITEMS = LANES * WAVES,
	POOL = 12,
	SYMBOL = 7,
};

/* An abstract value, and one thing that it may stand for. */
struct sample {
	const struct wl_value *value;
	uint32_t numbers[ITEMS];
};

struct trial {
	struct wl_workgroup group;
	uint64_t seed;
	uint32_t symbol;
};

static uint32_t awkward_number(struct trial *trial)
{
	static const uint32_t edges[] = { 0, 1, 4, 63, 0x100, 0x7fffff, 0x800000, WL_SIGN_BIT };
	uint32_t edge = edges[random_below(&trial->seed, 8)];
	switch (random_below(&trial->seed, 4)) {
	case 0:
		return -edge;
	case 1:
		return random_bits(&trial->seed) >> random_below(&trial->seed, 32);
	default:
		return edge;
	}
}

static struct sample fresh_sample(struct trial *trial)
{
	const struct wl_workgroup *group = &trial->group;
	struct sample sample = { 0 };
	uint32_t number = awkward_number(trial);
	unsigned kind = random_below(&trial->seed, 7);
	for (uint32_t item = 0; item < ITEMS; item++) {
		uint32_t any = awkward_number(trial);
		const uint32_t by_kind[] = { any,   trial->symbol, any < number ? any : number,
					     item,  item / LANES,  number,
					     number };
		sample.numbers[item] = by_kind[kind];
	}
	if (kind == 1)
		sample.value = wl_symbol_value(group, SYMBOL);
	else if (kind == 2)
		sample.value = wl_range_value(group, number);
	else if (kind > 2)
		sample.value = wl_table_value(group, WL_BY_WAVE | WL_BY_LANE, sample.numbers);
	return sample;
}

static void assert_covered(const struct trial *trial, const struct sample *sample)
{
	const struct wl_value *value = sample->value;
	for (unsigned item = 0; value && item < ITEMS; item++) {
		uint32_t number = sample->numbers[item];
		uint32_t rest = number -
				wl_value_at(&trial->group, value, item / LANES, item % LANES) -
				(value->symbol ? trial->symbol : 0);
		assert_true(value->steps ? rest % value->stride == 0 &&
						   rest / value->stride <= value->steps
					 : rest == 0);
		struct wl_known_bits bits =
			wl_bits_at(&trial->group, value, item / LANES, item % LANES);
		assert_int_equal(bits.must & ~number, 0);
		assert_int_equal(number & ~bits.may, 0);
	}
}

static struct sample derive(struct trial *trial, const struct sample pool[POOL])
{
	const struct sample *a = &pool[random_below(&trial->seed, POOL)];
	const struct sample *b = &pool[random_below(&trial->seed, POOL)];
	const struct sample *c = &pool[random_below(&trial->seed, POOL)];
	unsigned op = random_below(&trial->seed, WL_AT_MOST_SIGNED + 7);
	struct sample result;
	if (op <= WL_AT_MOST_SIGNED) {
		result.value = wl_combine(&trial->group, op, a->value, b->value);
		for (unsigned item = 0; item < ITEMS; item++)
			result.numbers[item] = wl_fold(op, a->numbers[item], b->numbers[item]);
		return result;
	}
	result.value = op % 2 ? wl_either(&trial->group, a->value, b->value)
			      : wl_choose(&trial->group, c->value, a->value, b->value);
	for (unsigned item = 0; item < ITEMS; item++)
		result.numbers[item] = (c->numbers[item] ? a : b)->numbers[item];
	return result;
}

static bool run_trials(void *context, struct wl_error *error)
{
	(void)error;
	struct trial trial = { .group = wl_workgroup_new(context, LANES, WAVES, 128), .seed = 1 };
	for (unsigned round = 0; round < 3000; round++) {
		struct sample pool[POOL];
		trial.symbol = awkward_number(&trial);
		for (unsigned i = 0; i < POOL; i++)
			pool[i] = fresh_sample(&trial);
		for (unsigned step = 0; step < 40; step++) {
			struct sample result = derive(&trial, pool);
			assert_covered(&trial, &result);
			if (result.value)
				pool[random_below(&trial.seed, POOL)] = result;
		}
	}
	return true;
}

static void results_cover_what_can_happen(void **state)
{
	(void)state;
	struct wl_arena arena = { 0 };
	struct wl_error error;
	assert_true(wl_arena_run(&arena, run_trials, &arena, &error));
	wl_arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(results_cover_what_can_happen) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
