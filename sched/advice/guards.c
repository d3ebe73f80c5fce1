/* Puts needless waits and s_nops into words, and prices them. */
#include "sched/advice/adviser.h"
#include "sched/advice/needless_guards.h"

enum {
	LEAST_ALIGNMENT = 32, /* bytes */
	LONGEST_PADDING = 64, /* instructions */
};

/* Whether the s_nop is one of those with which an assembler fills up to an aligned loop. */
static bool is_padding(const struct wl_adviser *adviser, uint32_t inst)
{
	const struct wl_code *code = adviser->code;
	uint32_t next = inst;
	while (next < code->inst_count && next - inst < LONGEST_PADDING &&
	       code->insts[next].op == WL_OP_S_NOP &&
	       wl_wait_states(code->processor, &code->insts[next]) == 1 &&
	       adviser->schedule->steps[next].loop == adviser->schedule->steps[inst].loop)
		next++;
	return next > inst && next < code->inst_count &&
	       wl_address(code, &code->insts[next]) % LEAST_ALIGNMENT == 0 &&
	       wl_loop_depth(adviser->schedule, adviser->schedule->steps[next].loop) >
		       wl_loop_depth(adviser->schedule, adviser->schedule->steps[inst].loop);
}

static void advise_on_nop(struct wl_adviser *adviser, const struct wl_needless_guard *guard)
{
	unsigned has = wl_wait_states(adviser->code->processor, &adviser->code->insts[guard->inst]);
	unsigned slot = adviser->schedule->timing.model->issue->slot;
	unsigned needs = guard->wait_states;
	struct wl_advice *advice =
		wl_offer(adviser, WL_NEEDLESS_NOP, guard->inst, (uint64_t)(has - needs) * slot);
	if (!needs) {
		advice->message = "no hazard needs this s_nop";
		advice->replacement = "";
		advice->help = "remove it";
		return;
	}
	advice->message = wl_arena_printf(
		adviser->arena, "this s_nop gives %u wait states, and %u would do", has, needs);
	advice->replacement = wl_arena_printf(adviser->arena, "s_nop %u", needs - 1);
	advice->help = wl_arena_printf(adviser->arena, "use `%s`", advice->replacement);
}

/* The wait's stall, unless it is on a counter for which it goes on asking the same. */
static uint32_t stall_at_stake(const struct wl_adviser *adviser,
			       const struct wl_needless_guard *guard)
{
	const struct wl_step *steps = adviser->schedule->steps;
	const struct wl_step *wait = &steps[guard->inst];
	if (!wait->stall || wait->cause == WL_NONE)
		return 0;
	struct wl_waits asked =
		wl_waits_of(adviser->code->processor, &adviser->code->insts[guard->inst]);
	for (uint32_t queues = steps[wait->cause].cost.queues; queues; queues &= queues - 1) {
		enum wl_counter counter = wl_counter_of(adviser->code->processor,
							(enum wl_queue)__builtin_ctz(queues));
		if (guard->waits.count[counter] > asked.count[counter])
			return wait->stall;
	}
	return 0;
}

static void advise_on_wait(struct wl_adviser *adviser, const struct wl_needless_guard *guard)
{
	const struct wl_step *step = &adviser->schedule->steps[guard->inst];
	wl_time_scope(adviser->schedule, step->loop);
	char text[WL_WAITS_TEXT_SIZE];
	wl_print_waits(adviser->code->processor, &guard->waits, text);
	if (!*text) {
		struct wl_advice *advice = wl_offer(adviser, WL_NEEDLESS_WAIT, guard->inst,
						    (uint64_t)step->stall + step->cost.issue);
		advice->message = "nothing needs this wait";
		advice->replacement = "";
		advice->help = "remove it";
		return;
	}
	struct wl_advice *advice =
		wl_offer(adviser, WL_NEEDLESS_WAIT, guard->inst, stall_at_stake(adviser, guard));
	advice->message = "this wait is stricter than the code needs";
	advice->replacement = wl_arena_printf(adviser->arena, "%s", text);
	for (char *newline = text; (newline = strchr(newline, '\n'));)
		*newline = ';';
	advice->help = wl_arena_printf(adviser->arena, "use `%s`", text);
}

void wl_advise_on_guards(struct wl_adviser *adviser)
{
	if (!adviser->wanted[WL_NEEDLESS_NOP] && !adviser->wanted[WL_NEEDLESS_WAIT])
		return;
	size_t count = 0;
	const struct wl_needless_guard *guards =
		wl_find_needless_guards(adviser->arena, adviser->code, adviser->checked, &count);
	for (size_t i = 0; i < count; i++) {
		bool is_nop = adviser->code->insts[guards[i].inst].op == WL_OP_S_NOP;
		if (is_nop && adviser->wanted[WL_NEEDLESS_NOP] &&
		    !is_padding(adviser, guards[i].inst))
			advise_on_nop(adviser, &guards[i]);
		else if (!is_nop && adviser->wanted[WL_NEEDLESS_WAIT])
			advise_on_wait(adviser, &guards[i]);
	}
}
