/* Instructions that a loop would be better without. Each kind is reported once for each loop. */
#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/load/metadata.h"
#include "sched/advice/adviser.h"

enum habit {
	SPILL,
	AGPR_COPY,
	PACKED,
	SUB_DWORD_LOAD,
	FLAT,
	DIVISION,
	HABIT_COUNT,
	NO_HABIT = HABIT_COUNT
};

enum {
	/* What LLVM 22 emits for an f32 division, beyond a reciprocal and a multiplication. */
	DIVISION_INSTRUCTIONS = 9
};

static const struct {
	enum wl_advice_rule rule;
	unsigned least;
	const char *one, *many, *help;
} habits[HABIT_COUNT] = {
	[SPILL] = { WL_SPILL_IN_LOOP, 1, "spill, reload or scratch access runs in this loop",
		    "spills, reloads or scratch accesses run in this loop",
		    "keep fewer values live in it, index private arrays by constants, or allow the "
		    "kernel more registers" },
	[AGPR_COPY] = { WL_AGPR_COPY_IN_LOOP, 1, "AGPR copy runs in this loop",
			"AGPR copies run in this loop",
			"leave accumulators in AGPRs until the loop ends, and keep what the VALU "
			"works on in VGPRs" },
	[PACKED] = { WL_PACKED_UNDER_MFMA, 1, "packed f32 instruction waits for an MFMA to end",
		     "packed f32 instructions wait for an MFMA to end",
		     "use two plain f32 instructions for each, which run beneath the MFMA" },
	[SUB_DWORD_LOAD] = { WL_SUB_DWORD_LOADS, 8, NULL,
			     "loads in this loop fetch one or two bytes each",
			     "if a thread's elements lie side by side, load them as a vector; in "
			     "Triton, pass sizes and strides that are multiples of 16, or use "
			     "tl.multiple_of" },
	[FLAT] = { WL_FLAT_IN_LOOP, 1, "flat access runs in this loop",
		   "flat accesses run in this loop",
		   "pass the pointer as a kernel argument, inline the function, or cast it to its "
		   "address space" },
	[DIVISION] = { WL_DIVISION_IN_LOOP, 1, "correctly rounded division runs in this loop",
		       "correctly rounded divisions run in this loop",
		       "multiply by a reciprocal, or use __fdividef in HIP; the rounding changes" },
};

struct tally {
	uint32_t first, count;
	uint64_t cycles;
};

/* Whether the metadata says that SGPRs are spilled, which is to lanes of VGPRs. */
static bool spills_to_lanes(const struct wl_code *code)
{
	const struct wl_metadata *metadata = wl_metadata_of(code->object, code->function);
	return metadata && metadata->sgpr_spills;
}

static bool is_spill(const struct wl_code *code, const struct wl_inst *inst, bool to_lanes)
{
	uint64_t lane;
	if (inst->op == WL_OP_V_READLANE_B32 || inst->op == WL_OP_V_WRITELANE_B32)
		return to_lanes && wl_constant(inst, WL_SRC1, &lane);
	return inst->classes & WL_VMEM && wl_is_scratch(code, inst);
}

static enum habit habit_of(const struct wl_code *code, const struct wl_inst *inst,
			   const struct wl_step *step, bool to_lanes)
{
	uint64_t constant;
	if (step->stall && step->reason == WL_STALL_PACKED)
		return PACKED;
	if (step->loop == WL_NONE)
		return NO_HABIT;
	if (inst->classes & WL_ACCVGPR)
		return wl_constant(inst, WL_SRC0, &constant) ? NO_HABIT : AGPR_COPY;
	if (is_spill(code, inst, to_lanes))
		return SPILL;
	if (inst->classes & WL_VMEM && inst->classes & WL_LOAD && wl_access_bytes(inst) - 1 < 2)
		return SUB_DWORD_LOAD;
	if (inst->classes & WL_FLAT)
		return FLAT;
	return inst->op == WL_OP_V_DIV_FIXUP_F32 ? DIVISION : NO_HABIT;
}

static uint32_t cycles_at_stake(enum habit habit, const struct wl_step *step)
{
	if (habit == PACKED)
		return step->stall;
	if (habit == SUB_DWORD_LOAD)
		return step->cost.busy / 2U;
	return step->cost.issue * (habit == DIVISION ? DIVISION_INSTRUCTIONS : 1U);
}

static void offer_habit(struct wl_adviser *adviser, enum habit habit, const struct tally *tally)
{
	if (tally->count < habits[habit].least || !adviser->wanted[habits[habit].rule])
		return;
	struct wl_advice *advice =
		wl_offer(adviser, habits[habit].rule, tally->first, tally->cycles);
	advice->message =
		wl_arena_printf(adviser->arena, "%u %s", tally->count,
				tally->count == 1 ? habits[habit].one : habits[habit].many);
	advice->help = habits[habit].help;
}

/* Only these two habits are priced by stalls. */
static void time_packed_and_spills(const struct wl_schedule *schedule, bool to_lanes)
{
	const struct wl_code *code = schedule->code;
	for (uint32_t inst = 0; inst < code->inst_count; inst++) {
		const struct wl_step *step = &schedule->steps[inst];
		if ((code->classes & (WL_MFMA | WL_WMMA) && step->cost.port == WL_PORT_PACKED) ||
		    (step->loop != WL_NONE && is_spill(code, &code->insts[inst], to_lanes)))
			wl_time_scope(schedule, step->loop);
	}
}

void wl_advise_on_habits(struct wl_adviser *adviser)
{
	const struct wl_schedule *schedule = adviser->schedule;
	const struct wl_code *code = adviser->code;
	if (!schedule->loops.count && !(code->classes & WL_MFMA))
		return;

	bool to_lanes = spills_to_lanes(code);
	time_packed_and_spills(schedule, to_lanes);
	size_t scopes = (size_t)schedule->loops.count + 1;
	struct tally *tallies = WL_ZEROED(adviser->arena, struct tally, scopes * HABIT_COUNT);
	for (uint32_t inst = 0; inst < code->inst_count; inst++) {
		const struct wl_step *step = &schedule->steps[inst];
		enum habit habit = habit_of(code, &code->insts[inst], step, to_lanes);
		size_t scope = MIN(step->loop, schedule->loops.count);
		/* The wait for a reload is a part of its price. */
		if (step->stall && step->reason == WL_STALL_VMEM_LATENCY &&
		    is_spill(code, &code->insts[step->cause], to_lanes))
			tallies[scope * HABIT_COUNT + SPILL].cycles += step->stall;
		if (habit == NO_HABIT)
			continue;
		struct tally *tally = &tallies[scope * HABIT_COUNT + habit];
		if (!tally->count++)
			tally->first = inst;
		tally->cycles += cycles_at_stake(habit, step);
	}
	for (size_t i = 0; i < scopes * HABIT_COUNT; i++)
		offer_habit(adviser, (enum habit)(i % HABIT_COUNT), &tallies[i]);
}
