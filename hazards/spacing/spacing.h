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

/* The longest distance that any rule asks for. */
enum {
	WL_LONGEST_WINDOW = 20
};

/* Two instructions that match a row, along one path. */
struct wl_pair {
	const struct wl_code *code;
	const struct wl_inst *first, *second;
	/* The operands that overlap. Null if the row's patterns name none. */
	const struct wl_operand *first_operand, *second_operand;
	unsigned distance;
	unsigned window; /* the row's distance */
	unsigned path;	 /* what the row's `follow` made of the instructions between them */
	/* The row's rule and its severity. `need` may hand the pair to another, or lower it. */
	const struct wl_rule *rule;
	enum wl_severity severity;
};

enum {
	WL_PATH_ENDS = -1
};

struct wl_spacing_row {
	struct wl_rule rule;
	enum wl_clock clock;
	struct wl_pattern first, second;
	/* The registers that count, if not all. */
	uint16_t lowest_register, register_end;
	/* Matrix instructions between the two keep the pipe busy. See wl_matrix_credit_rule. */
	bool earns_matrix_credit;
	/*
	 * The distance needed; with `need`, the most that it ever returns. The filter also relies
	 * on at most 4 more than the passes of an MFMA that does not work on doubles.
	 */
	uint8_t distance;
	unsigned (*need)(struct wl_pair *pair);
	/*
	 * For a rule that depends on what lies between. It is shown each such instruction as
	 * `pair->first`, nearest to the second first, and returns the next `path` (below 2^16).
	 */
	int (*follow)(const struct wl_pair *pair);
	/* If set, it spares the search those first instructions for which `need` would give 0. */
	bool (*opens)(const struct wl_inst *first);
	/* Likewise for second instructions. */
	bool (*meets)(const struct wl_inst *second);
	/* If set, the row is only tried in functions for which this holds. */
	bool (*can_occur)(const struct wl_code *code);
	struct wl_cure cure; /* if not as many s_nop or v_nop as are missing */
	const char *message; /* see wl_hazard */
};

extern const struct wl_rule_table wl_scalar_spacing_rows, wl_vector_spacing_rows,
	wl_matrix_spacing_rows, wl_gfx908_spacing_rows, wl_rdna_spacing_rows, wl_wmma_spacing_rows;
extern const struct wl_rule wl_matrix_credit_rule;

/*
 * If the operand is the result or C of an MFMA, its operation, else 0. No row objects where two
 * with the same operation meet in the same registers, except for f64 and the shortest ones.
 */
static inline unsigned wl_accumulation(const struct wl_inst *inst, struct wl_operand operand)
{
	bool forwards = (inst->classes & (WL_MFMA | WL_DGEMM)) == WL_MFMA && inst->passes > 2;
	return forwards && (operand.role == WL_DST || operand.role == WL_SRC2) ? inst->op : 0;
}

/* The rows of one clock that apply to a processor, with their bits laid out for the engine. */
struct wl_spacing_plan {
	const struct wl_spacing_row *rows[WL_LANE_WIDTH];
	unsigned row_count;
	uint64_t open_at[WL_LONGEST_WINDOW + 1]; /* rows that can be broken at each distance */
	uint64_t by_operand[2][64];		 /* of the first and second, by WL_USE and WL_DEF */
	uint64_t without_operands, by_first_source;
	uint64_t following, crediting;
	uint64_t selective[2]; /* rows with `opens`, and with `meets` */
};

void wl_plan_spacing(struct wl_spacing_plan *plan, enum wl_clock clock,
		     const struct wl_processor *processor, const struct wl_check_options *options,
		     struct wl_kinds *kinds);

/* An instruction that may break one of `rows`. */
struct wl_candidate {
	uint32_t block, inst;
	uint32_t earliest; /* first instruction that it can be paired with, or WL_NONE if outside
			      the block */
	uint64_t rows;
};

struct wl_spacing {
	struct wl_analysis *analysis;
	const struct wl_spacing_plan *plan;
	enum wl_clock clock;
	uint64_t rows; /* those that can occur in the function */
	struct wl_path_walk walk;
	/* Distance that a reported guard adds before each instruction, by severity. */
	uint8_t (*assumed)[WL_ERROR + 1];
	/* Wait states that are thought away from each instruction, or null. */
	const uint8_t *removed;
	WL_LIST(struct wl_candidate) candidates;
};

struct wl_spacing wl_spacing(struct wl_analysis *analysis, enum wl_clock clock);
/* Lists, by block and address, every instruction that breaks a rule, and few others. */
void wl_filter_spacing(struct wl_spacing *spacing);
/* By how much `candidate` falls short of the strictest rule, at any severity. */
unsigned wl_spacing_shortfall(struct wl_spacing *spacing, struct wl_candidate candidate);
void wl_check_spacing(struct wl_analysis *analysis, enum wl_clock clock);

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

/* The place of an operand in wl_spacing_plan.by_operand. */
static inline unsigned wl_operand_slot(const struct wl_inst *inst, const struct wl_operand *operand)
{
	return operand->role + (operand < inst->operands + inst->defs ? 32U : 0U);
}

#endif
