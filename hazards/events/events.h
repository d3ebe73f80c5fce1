/* Hazards that last until some event ends them, and the engine that runs their rules. */
#ifndef WL_HAZARDS_EVENTS_EVENTS_H
#define WL_HAZARDS_EVENTS_EVENTS_H

#include "hazards/analysis.h"

/* A set of scalar registers, or of whatever a rule numbers. */
__extension__ typedef unsigned __int128 wl_bits;

enum {
	WL_ARMED_SETS = 3
};

/* Each rule gives the sets its own meaning. Paths join by union. */
struct wl_event_state {
	wl_bits marked; /* the first step of a hazard that takes three */
	wl_bits armed[WL_ARMED_SETS];
};

/* An instruction that comes while the hazard is armed. */
struct wl_strike {
	wl_bits armed[WL_ARMED_SETS]; /* the bits that it must not meet */
	const struct wl_inst *inst;
	const struct wl_inst *cause; /* null where the hazard is armed from the function's entry */
	unsigned salu_between;	     /* the fewest, counted up to WL_MOST_SALU_COUNTED */
	const struct wl_rule *rule;
	struct wl_cure cure;
};

enum {
	WL_MOST_SALU_COUNTED = 11
};

struct wl_event_row {
	struct wl_rule rule;
	/* Instructions that can change `marked` or arm the hazard, and those that can be struck. */
	struct wl_pattern first, second;
	bool (*can_occur)(const struct wl_code *code);
	void (*enter)(const struct wl_code *code, struct wl_event_state *state);
	/* Called for every `first`, and for all instructions while anything is armed. */
	void (*step)(const struct wl_code *code, const struct wl_inst *inst,
		     struct wl_event_state *state);
	/* Fills in the bits that `inst` must not meet. Without it, that is all of them. */
	void (*threats)(const struct wl_code *code, const struct wl_inst *inst,
			wl_bits armed[WL_ARMED_SETS]);
	/* May change the rule or cure. With judge_may_acquit, false for a harmless cause. */
	bool (*judge)(const struct wl_code *code, struct wl_strike *strike);
	bool judge_may_acquit;
	bool armed_sets_are_sgprs;
	struct wl_cure cure;
	const char *message, *cause_label, *help; /* see wl_hazard */
};

extern const struct wl_rule_table wl_gfx10_event_rows, wl_sgpr_event_rows, wl_memory_event_rows;
extern const struct wl_rule wl_late_sgpr_read_rule;

/* The scalar registers among an instruction's results, or its listed sources. */
wl_bits wl_sgprs_written(const struct wl_inst *inst);
wl_bits wl_sgprs_read(const struct wl_inst *inst);

static inline wl_bits wl_sgpr_bits(unsigned reg, unsigned count)
{
	return reg < WL_SGPR_END ? (((wl_bits)1 << count) - 1) << reg : 0;
}

struct wl_event_plan {
	const struct wl_event_row *rows[WL_LANE_WIDTH];
	unsigned row_count;
};

void wl_plan_events(struct wl_event_plan *plan, const struct wl_processor *processor,
		    const struct wl_check_options *options, struct wl_kinds *kinds);
void wl_check_events(struct wl_analysis *analysis);

#endif
