/* What the engines share while they check one function. */
#ifndef WL_HAZARDS_ANALYSIS_H
#define WL_HAZARDS_ANALYSIS_H

#include "analyzer/flow/code.h"
#include "analyzer/isa/counters.h"
#include "hazards/kinds.h"
#include "hazards/options.h"

/* What to put before the instruction. Nothing at all means that no insertion helps. */
struct wl_guard {
	struct wl_waits waits;
	uint8_t wait_states; /* s_nop */
	uint8_t valu_slots;  /* v_nop */
	const char *text;    /* any other instructions, a newline between them */
};

/* In cycles. */
struct wl_hazard_timing {
	uint16_t least;	       /* from the cause to the use, on any path; 0 if not known */
	uint16_t latency;      /* of the cause, at best */
	bool is_measured;      /* that figure, on this processor */
	const char *operation; /* such as "an LDS read"; null if the rule gives the latency */
};

/* A finding before it is put into words. */
struct wl_hazard {
	const struct wl_rule *rule;
	enum wl_severity severity;
	enum wl_risk risk; /* 0 for the usual one of its severity and rule */
	uint32_t inst;
	uint32_t cause;	     /* or WL_NONE */
	uint32_t via;	     /* a branch that is taken between them, or WL_NONE */
	uint16_t reg, count; /* the registers at stake; count may be 0 */
	struct wl_guard guard;
	bool counts_distance;  /* the guard is what is missing from a distance, of which */
	uint8_t have;	       /* so much is there */
	uint32_t further_uses; /* that the guard is for too */
	int32_t distance;      /* see wl_finding */
	struct wl_hazard_timing timing;
	/* In these, "$r" stands for the registers and "$n" for the missing states or slots. */
	const char *message;
	const char *cause_label, *label; /* what each instruction does, in a few words */
	const char *help;		 /* null to say "put GUARD before ADDRESS" */
};

/* A guard as a rule row spells it. */
struct wl_row_guard {
	unsigned drains; /* counters to wait for until they are 0, as WL_DRAIN bits */
	uint8_t wait_states, valu_slots;
	const char *text;
};

#define WL_DRAIN(counter) (1U << (counter))

/* To a hazard that has no guard yet. */
void wl_add_row_guard(struct wl_hazard *hazard, const struct wl_row_guard *row);

/* The counters that `inst` waits for until they are 0, as WL_DRAIN bits. */
static inline unsigned wl_drains_of(const struct wl_processor *processor,
				    const struct wl_inst *inst)
{
	if (!(inst->classes & WL_MAY_WAIT))
		return 0;
	struct wl_waits waits = wl_waits_of(processor, inst);
	return wl_counters_at(&waits, 0);
}

struct wl_analysis {
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_check_options *options;
	WL_LIST(struct wl_hazard) hazards;
	const struct wl_plan *plan;
	struct wl_classified classified;
	struct wl_library_memory *library_memory; /* or null */
	bool wants_paths;			  /* see wl_retry_with_paths() */
	const struct wl_values *values;		  /* see wl_values_of() */
	const struct wl_syncs *syncs;		  /* see wl_syncs_of() */
	const struct wl_lds_map *lds_map;	  /* see wl_lds_map_of() */
	uint64_t undecided;			  /* see wl_result */
	struct wl_stopwatch *stopwatch;		  /* the risk model's own */
	const char *unfinished;			  /* why an engine gave up, or null */
};

/*
 * Telling which paths can run costs more than checking them all, so it waits until a finding hangs
 * on one. True if the engine is going to be run again with them, and may as well stop now.
 */
bool wl_retry_with_paths(struct wl_analysis *analysis);

/* The LDS addresses of the function, worked out on first use. */
const struct wl_values *wl_values_of(struct wl_analysis *analysis);

/* Whether a branch or a label lies between a cause and a use. `via` is as in wl_hazard. */
bool wl_hangs_on_path(const struct wl_code *code, uint32_t cause, uint32_t via, uint32_t use);

/* Whether the rule applies to the target and the user has left it on. */
bool wl_rule_active(const struct wl_analysis *analysis, const struct wl_rule *rule);
bool wl_any_rule_active(const struct wl_analysis *analysis, const struct wl_rule *rules,
			size_t count);

/* The same, and it can report at the severity that was asked for. */
bool wl_rule_wanted(const struct wl_processor *processor, const struct wl_check_options *options,
		    const struct wl_rule *rule);

/* Records a hazard at the rule's severity, with no guard. The caller fills in the rest. */
struct wl_hazard *wl_add_hazard(struct wl_analysis *analysis, const struct wl_rule *rule,
				uint32_t inst, uint32_t cause);

#endif
