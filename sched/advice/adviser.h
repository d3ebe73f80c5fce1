/* A piece of advice, and what its finders share. */
#ifndef WL_SCHED_ADVICE_ADVISER_H
#define WL_SCHED_ADVICE_ADVISER_H

#include "sched/advice/rules.h"
#include "sched/model/schedule.h"

struct wl_advice {
	const struct wl_rule *rule;
	uint32_t inst;
	uint32_t cause;	 /* another instruction that is involved, or WL_NONE */
	uint32_t cycles; /* at stake each time that it runs; an upper bound on the gain */
	uint64_t weight; /* the cycles, times 8 for each loop around it */
	const char *message, *help;
	/* For a guard: what can stand in its place, a newline between instructions, maybe "". */
	const char *replacement;
};

struct wl_advice_list {
	struct wl_advice *items; /* the heaviest first */
	size_t count, capacity;
};

struct wl_adviser {
	struct wl_arena *arena;
	const struct wl_schedule *schedule; /* see wl_time_scope() before reading a stall */
	const struct wl_code *code;
	const struct wl_analysis *checked; /* the check of the same code, or null */
	bool wanted[WL_ADVICE_RULE_COUNT]; /* for this target, and not disabled */
	struct wl_advice_list list;
};

/* Records advice with no cause. The caller fills in the message and the help. */
struct wl_advice *wl_offer(struct wl_adviser *adviser, enum wl_advice_rule rule, uint32_t inst,
			   uint64_t cycles);

/* What the instruction itself takes, without any stall before it. */
uint32_t wl_own_cycles(const struct wl_adviser *adviser, uint32_t inst);

void wl_advise_on_guards(struct wl_adviser *adviser);
void wl_advise_on_arithmetic(struct wl_adviser *adviser);
void wl_advise_on_modes(struct wl_adviser *adviser);
void wl_advise_on_loads(struct wl_adviser *adviser);
void wl_advise_on_habits(struct wl_adviser *adviser);
void wl_advise_on_resources(struct wl_adviser *adviser);

#endif
