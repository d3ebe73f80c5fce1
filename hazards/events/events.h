/* Hazards that last until some event ends them, and the engine that runs their rules. */
#ifndef WL_HAZARDS_EVENTS_EVENTS_H
#define WL_HAZARDS_EVENTS_EVENTS_H

#include "analyzer/flow/walk.h"
#include "hazards/analysis.h"

/* The scalar part of a struct wl_registers, as one number. A rule may keep flags in it instead. */
__extension__ typedef unsigned __int128 wl_bits;
_Static_assert(WL_SGPR_END == 8 * sizeof(wl_bits), "a bit for each scalar register");

#define WL_ALL_BITS (~(wl_bits)0)

enum {
	WL_PENDING_SETS = 3,
	WL_MOST_SALU_COUNTED = 11
};

/* Each rule gives the sets its own meaning. Paths join by union. */
struct wl_event_state {
	wl_bits marked; /* the first step of a hazard that takes three */
	wl_bits pending[WL_PENDING_SETS];
};

static inline void wl_end_hazard(struct wl_event_state *state)
{
	memset(state->pending, 0, sizeof(state->pending));
}

/* An instruction that comes while a hazard is pending, with the cause on one path. */
struct wl_conflict {
	wl_bits pending[WL_PENDING_SETS]; /* the bits that are at stake */
	const struct wl_inst *inst;
	const struct wl_inst *cause; /* null if it is pending from the function's entry */
	uint32_t cause_block;
	struct wl_path_walk *spare_walk; /* for a rule that looks back beyond the cause */
	unsigned salu_between;		 /* counted up to WL_MOST_SALU_COUNTED */
	unsigned drained_between;	 /* those of the row's `watched_counters` */
	enum wl_severity severity;
	const char *excuse; /* why a note cannot go wrong, if the rule can say */
	struct wl_row_guard guard;
};

struct wl_event_row {
	struct wl_rule rule;
	/* Instructions that can change `marked` or start the hazard, and those that it can hit. */
	struct wl_pattern first, second;
	/* If set, instructions that have none of these classes are passed over. */
	uint64_t concerns;
	bool (*can_occur)(const struct wl_code *code);
	void (*enter)(const struct wl_code *code, struct wl_event_state *state);
	/* Called for every `first`, and for all instructions while anything is pending. */
	void (*step)(const struct wl_code *code, const struct wl_inst *inst,
		     struct wl_event_state *state);
	/* Fills in the bits that must not be pending at `inst`. Without it, that is all of them. */
	void (*needs)(const struct wl_code *code, const struct wl_inst *inst,
		      wl_bits pending[WL_PENDING_SETS]);
	/* May lower the severity or change the guard. False for a harmless cause. */
	bool (*assess)(const struct wl_code *code, struct wl_conflict *conflict);
	/* A harmless or mild conflict says nothing about older causes and later instructions. */
	bool assesses_each_pair;
	bool pending_are_sgprs;
	unsigned watched_counters; /* as WL_DRAIN bits */
	struct wl_row_guard guard;
	const char *message, *cause_label, *help; /* see wl_hazard */
};

extern const struct wl_rule_table wl_gfx10_event_rows, wl_sgpr_event_rows, wl_memory_event_rows;

/* Of a run of fewer than 64 registers, as an operand is. */
static inline wl_bits wl_sgpr_bits(unsigned reg, unsigned count)
{
	uint64_t run = (UINT64_C(1) << count) - 1;
	if (reg < 64)
		return (wl_bits)(run >> 1 >> (63 - reg)) << 64 | run << reg;
	return reg < WL_SGPR_END ? (wl_bits)(run << reg % 64) << 64 : 0;
}

static inline wl_bits wl_sgprs_written(const struct wl_inst *inst)
{
	wl_bits bits = 0;
	if (inst->classes & WL_WRITES_SGPR)
		WL_FOR_DEFS(def, inst)
			bits |= wl_sgpr_bits(def->reg, def->count);
	return bits;
}

/* Only listed sources count; see WL_READS_EXEC. */
static inline wl_bits wl_sgprs_read(const struct wl_inst *inst)
{
	wl_bits bits = 0;
	if (inst->classes & WL_READS_SGPR)
		WL_FOR_USES(use, inst)
			bits |= wl_sgpr_bits(use->reg, use->count);
	return bits;
}

struct wl_event_plan {
	const struct wl_event_row *rows[WL_LANE_WIDTH];
	unsigned row_count;
};

void wl_plan_events(struct wl_event_plan *plan, const struct wl_processor *processor,
		    const struct wl_check_options *options, struct wl_kinds *kinds);
void wl_run_event_rows(struct wl_analysis *analysis, const struct wl_event_plan *plan);

#endif
