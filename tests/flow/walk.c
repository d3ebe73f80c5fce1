/* A walk enters each block once in each state, however many states there are. */
#include "analyzer/flow/walk.h"

#include "tests/support/assemble.h"
#include "tests/support/test.h"

/* The state counts blocks, and wraps around. Returns the number of spans after the first. */
static size_t count_spans(struct wl_path_walk *walk, uint64_t states)
{
	size_t spans = 0;
	wl_start_walk(walk, 0, 0);
	for (struct wl_span span; wl_next_span(walk, &span); spans++) {
		span.state = (span.state + 1) % states;
		wl_walk_on(walk, &span);
	}
	return spans - 1;
}

struct subject {
	struct wl_arena arena;
	struct wl_object *object;
};

/* One walk serves for all counts, so each finds what the one before has left. */
static bool walk_in_states(void *context, struct wl_error *error)
{
	(void)error;
	struct subject *subject = context;
	const struct wl_code *code =
		wl_follow(&subject->arena, subject->object, &subject->object->functions[0]);
	struct wl_path_walk walk = { .arena = &subject->arena, .code = code, .is_forward = true };
	const uint64_t states[] = { 1, 100, 3, 20000, 7 };
	for (size_t i = 0; i < WL_COUNT_OF(states); i++)
		assert_int_equal(count_spans(&walk, states[i]),
				 (code->block_count - 1) * states[i]);
	return true;
}

static void each_state_of_a_block_is_seen_once(void **state)
{
	(void)state;
	struct wl_error error;
	struct wl_bytes image = assemble_kernel(
		"gfx942", "v_nop\n1: s_cbranch_scc1 1b\n2: s_cbranch_scc1 2b\ns_cbranch_vccz 1b");
	struct subject subject = { .object = wl_object_open(image, "test", "", NULL, &error) };
	assert_true(wl_arena_run(&subject.arena, walk_in_states, &subject, &error));
	wl_arena_free(&subject.arena);
	wl_object_close(subject.object);
	free_assembled(image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_state_of_a_block_is_seen_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
