/* Rules that ask for a distance between two instructions, and the engine that runs them. */
#ifndef WL_HAZARDS_SPACING_SPACING_H
#define WL_HAZARDS_SPACING_SPACING_H

#include "analyzer/flow/walk.h"
#include "hazards/analysis.h"

enum wl_clock {
	WL_WAIT_STATES, /* every instruction counts, and s_nop more */
	WL_VALU_SLOTS,	/* only VALU instructions count */
	WL_CLOCK_COUNT,
};

/* A row's distance has so many bits, and the compiler objects to one that does not fit. */
enum {
	WL_DISTANCE_BITS = 5,
	WL_LONGEST_WINDOW = (1 << WL_DISTANCE_BITS) - 1
};

/* Two instructions that match a row, along one path. */
struct wl_pair {
	const struct wl_code *code;
	const struct wl_inst *first, *second;
	/* The operands that overlap. Null if the row's patterns name none. */
	const struct wl_operand *first_operand, *second_operand;
	unsigned distance;
	unsigned window; /* what the row asks for after this first instruction */
	unsigned path;	 /* what the row's `follow` made of the instructions between them */
	enum wl_severity severity; /* the rule's. `need` may lower it, or call wl_excuse() */
	const char *excuse;
};

/* Makes a note of a pair that is too close by the count, but cannot go wrong. */
static inline void wl_excuse(struct wl_pair *pair, const char *reason)
{
	pair->severity = WL_NOTE;
	pair->excuse = reason;
}

enum {
	WL_PATH_ENDS = -1
};

/*
 * The search applies every field, and the filter only those that it understands. So whatever a row
 * says, the filter can let too many pairs through, but never too few.
 */
struct wl_spacing_row {
	struct wl_rule rule;
	struct wl_pattern first, second;
	/* The filter starts from the first unless this is set. It changes only the speed. */
	bool has_rare_second;
	/* If set, further tests of the two, for what a pattern cannot say. */
	bool (*is_first)(const struct wl_inst *inst);
	bool (*is_second)(const struct wl_inst *inst);
	/* The registers that count, if not all. */
	uint16_t lowest_register, register_end;
	/* The row does not apply where wl_is_accumulating_onto() holds. */
	bool spares_accumulation;
	/* The distance needed. Each of the next two, if set, can only shorten it. */
	unsigned distance : WL_DISTANCE_BITS;
	wl_window_after *window;
	unsigned (*need)(struct wl_pair *pair);
	/*
	 * For a rule that depends on what lies between. It is shown each such instruction as
	 * `pair->first`, nearest to the second first, and returns the next `path` (below 2^16).
	 */
	int (*follow)(const struct wl_pair *pair);
	/* If set, the row is only tried in functions for which this holds. */
	bool (*can_occur)(const struct wl_code *code);
	struct wl_row_guard guard; /* if not as many s_nop or v_nop as are missing */
	const char *message;	   /* see wl_hazard */
};

/* In wait states. */
extern const struct wl_rule_table wl_hwreg_spacing_rows, wl_scalar_spacing_rows, wl_m0_spacing_rows,
	wl_vector_spacing_rows, wl_matrix_spacing_rows, wl_gfx908_spacing_rows,
	wl_rdna_spacing_rows;
/* In VALU slots. */
extern const struct wl_rule_table wl_valu_slot_rows, wl_wmma_spacing_rows;

/* Whether the second takes the first one's whole result as C, with the same operation. */
static inline bool wl_is_accumulating_onto(const struct wl_inst *first, struct wl_operand result,
					   const struct wl_inst *second, struct wl_operand c)
{
	return first->op == second->op && result.role == WL_DST && c.role == WL_SRC2 &&
	       wl_registers_of(result) == wl_registers_of(c);
}

/* Rows by what they ask of one of their two instructions. */
struct wl_spacing_side {
	wl_rows by_operand[64]; /* by wl_operand_slot() */
	wl_rows tested;		/* those with `is_first`, or with `is_second` */
};

/* The rows of one clock that apply to a processor, with their bits laid out for the engine. */
struct wl_spacing_plan {
	const struct wl_spacing_row *rows[WL_LANE_WIDTH];
	unsigned row_count;
	wl_rows open_at[WL_LONGEST_WINDOW + 1]; /* rows that can be broken at each distance */
	struct wl_spacing_side first, second;
	wl_rows without_operands, following, sparing_accumulation, with_rare_second;
	wl_rows after_read; /* about a source of the first instruction */
};

/* Those of `rows` whose own test `inst` passes, as their first or second instruction. */
static inline wl_rows wl_passing_rows(const struct wl_spacing_plan *plan,
				      const struct wl_spacing_side *side,
				      const struct wl_inst *inst, wl_rows rows)
{
	for (wl_rows left = rows & side->tested; left;) {
		unsigned index = wl_take_row(&left);
		const struct wl_spacing_row *row = plan->rows[index];
		if (!(side == &plan->first ? row->is_first : row->is_second)(inst))
			rows &= ~wl_row_bit(index);
	}
	return rows;
}

void wl_plan_spacing(struct wl_spacing_plan *plan, enum wl_clock clock,
		     const struct wl_processor *processor, const struct wl_check_options *options,
		     struct wl_kinds *kinds);

/* An instruction that may break one of `rows`. */
struct wl_candidate {
	uint32_t block, inst;
	wl_rows rows;
};

struct wl_spacing {
	struct wl_analysis *analysis;
	const struct wl_spacing_plan *plan;
	enum wl_clock clock;
	wl_rows rows; /* those that can occur in the function */
	struct wl_path_walk walk;
	/* Distance that a reported guard adds before each instruction, by severity. */
	uint8_t (*assumed)[WL_ERROR + 1];
	/* Wait states that are thought away from each instruction, or null. */
	const uint8_t *removed;
	WL_LIST(struct wl_candidate) candidates;
};

struct wl_spacing wl_start_spacing(struct wl_analysis *analysis, const struct wl_spacing_plan *plan,
				   enum wl_clock clock);
/* Lists, by address, every instruction that breaks a rule, and few others. */
void wl_filter_spacing(struct wl_spacing *spacing);
/* By how much `candidate` falls short of the strictest rule, at any severity. */
unsigned wl_spacing_shortfall(struct wl_spacing *spacing, struct wl_candidate candidate);
void wl_run_spacing_rows(struct wl_spacing *spacing);

static inline enum wl_lane wl_first_lane(enum wl_clock clock)
{
	return clock == WL_WAIT_STATES ? WL_STATES_FIRST : WL_SLOTS_FIRST;
}

static inline enum wl_lane wl_second_lane(enum wl_clock clock)
{
	return clock == WL_WAIT_STATES ? WL_STATES_SECOND : WL_SLOTS_SECOND;
}

/* How far the clock moves for an instruction. A call runs at least the callee's return too. */
static inline unsigned wl_ticks(const struct wl_spacing *spacing, enum wl_clock clock,
				const struct wl_inst *inst)
{
	if (clock == WL_VALU_SLOTS)
		return (inst->classes & WL_VALU) != 0;
	if (inst->op != WL_OP_S_NOP && !(inst->classes & WL_LEAVES) && !spacing->removed)
		return 1;
	const struct wl_code *code = spacing->analysis->code;
	unsigned states = inst->classes & WL_LEAVES ? 2 : wl_wait_states(code->processor, inst);
	return spacing->removed ? states - spacing->removed[inst - code->insts] : states;
}

/* The place of an operand in wl_spacing_side.by_operand. */
static inline unsigned wl_operand_slot(const struct wl_inst *inst, const struct wl_operand *operand)
{
	return operand->role + (operand < inst->operands + inst->defs ? 32U : 0U);
}

#endif
