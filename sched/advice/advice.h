/* Performance advice: what could be changed, and how many cycles hang on it. */
#ifndef WL_SCHED_ADVICE_ADVICE_H
#define WL_SCHED_ADVICE_ADVICE_H

#include "hazards/analysis.h"
#include "sched/model/schedule.h"

enum wl_advice_rule {
	WL_NEEDLESS_NOP,
	WL_NEEDLESS_WAIT,
	WL_COULD_BE_DOT2,
	WL_COULD_BE_DOT4,
	WL_COULD_BE_MIX,
	WL_FMAC_CONSTANT,
	WL_REDUNDANT_MODE_WRITE,
	WL_MODE_WRITE_IN_LOOP,
	WL_SPILL_IN_LOOP,
	WL_AGPR_COPY_IN_LOOP,
	WL_PACKED_UNDER_MFMA,
	WL_NEAR_OCCUPANCY_STEP,
	WL_LDS_BANK_CONFLICT,
	WL_ADVICE_RULE_COUNT,
};

/* All in the group "performance", with the severity of a note. */
extern const struct wl_rule wl_advice_rules[WL_ADVICE_RULE_COUNT];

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

/* Leaves out the rules that `options` disables, whatever its severity. Under wl_arena_run(). */
struct wl_advice_list wl_advise(struct wl_arena *arena, const struct wl_schedule *schedule,
				const struct wl_check_options *options);

/* For wl_check_options.more_rules: makes advice a part of the findings, if notes are wanted. */
void wl_add_advice(struct wl_analysis *analysis);

#endif
