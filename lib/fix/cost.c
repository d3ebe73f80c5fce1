#include "lib/fix/cost.h"

#include <inttypes.h>

#include "lib/names.h"

enum {
	LOOPS_SHOWN = 3
};

struct slower_loop {
	const struct wl_function *function;
	uint64_t address; /* in the original */
	uint64_t before, after;
};

struct cost {
	struct slower_loop worst[LOOPS_SHOWN + 1]; /* the last is room to sort in */
	size_t slower, untimed;
};

static double slowdown(const struct slower_loop *loop)
{
	return (double)(loop->after - loop->before) / (double)(loop->before ? loop->before : 1);
}

static void add_loop(struct cost *cost, struct slower_loop loop)
{
	if (loop.after <= loop.before)
		return;
	size_t at = cost->slower < LOOPS_SHOWN ? cost->slower : LOOPS_SHOWN;
	for (; at > 0 && slowdown(&cost->worst[at - 1]) < slowdown(&loop); at--)
		cost->worst[at] = cost->worst[at - 1];
	cost->worst[at] = loop;
	cost->slower++;
}

/* Guards change no branch, so the loops of both come in the same order. */
static void compare_function(struct cost *cost, struct wl_arena *arena,
			     const struct wl_draft *draft, size_t index,
			     const struct wl_sched_options *options)
{
	const struct wl_function *function = &draft->original->functions[index];
	const struct wl_code *code = wl_follow(arena, draft->original, function);
	if (!code->has_cycle)
		return;
	struct wl_error error;
	const struct wl_schedule *before = wl_schedule(arena, code, options, &error);
	const struct wl_schedule *after = wl_schedule(
		arena, wl_follow(arena, draft->object, &draft->object->functions[index]), options,
		&error);
	if (!before || !after || before->loops.count != after->loops.count) {
		cost->untimed++;
		return;
	}
	for (uint32_t i = 0; i < before->loops.count; i++)
		add_loop(cost, (struct slower_loop){
				       function,
				       wl_address(code, &code->insts[before->scopes[i].first]),
				       before->scopes[i].summary.cycles,
				       after->scopes[i].summary.cycles,
			       });
}

void wl_start_note(struct wl_text *notes, const struct wl_object *object)
{
	wl_put_place(notes, object->path, object->member, NULL);
	wl_put(notes, ": ");
}

static void put_loop(struct wl_text *notes, const struct slower_loop *loop)
{
	wl_put(notes, "the loop at ");
	wl_put_symbol(notes, loop->function->name);
	wl_printf(notes, "+0x%" PRIx64 " goes from %" PRIu64 " to %" PRIu64 " cycles (+%.1f%%)",
		  loop->address - loop->function->address, loop->before, loop->after,
		  100 * slowdown(loop));
}

void wl_put_cost(struct wl_text *notes, struct wl_arena *scratch, const struct wl_draft *draft,
		 const bool *changed, const struct wl_sched_options *options)
{
	struct cost cost = { 0 };
	for (size_t i = 0; i < draft->original->function_count; i++) {
		wl_arena_reset(scratch);
		if (changed[i] && draft->object->function_count == draft->original->function_count)
			compare_function(&cost, scratch, draft, i, options);
		else
			cost.untimed += changed[i];
	}
	for (size_t i = 0; i < cost.slower && i < LOOPS_SHOWN; i++) {
		wl_start_note(notes, draft->original);
		put_loop(notes, &cost.worst[i]);
		if (i + 1 == LOOPS_SHOWN && cost.slower > LOOPS_SHOWN)
			wl_printf(notes, "; %zu more lose no more than that",
				  cost.slower - LOOPS_SHOWN);
		wl_put_char(notes, '\0');
	}
	if (cost.untimed) {
		wl_start_note(notes, draft->original);
		wl_put(notes, "the cost of the guards is not known for ");
		wl_put_count(notes, cost.untimed, "function");
		wl_put_char(notes, '\0');
	} else if (!cost.slower) {
		wl_start_note(notes, draft->original);
		wl_put(notes, "the guards add no cycles to any loop");
		wl_put_char(notes, '\0');
	}
}
