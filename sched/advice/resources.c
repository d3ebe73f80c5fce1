/* The price of too few registers, and of work that competes for a unit. */
#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/load/metadata.h"
#include "sched/advice/adviser.h"
#include "sched/model/summary.h"

enum {
	FEW_REGISTERS = 8
};

/* Advice that is given once for each loop, at the first instruction that it is about. */
enum habit {
	SPILL,
	AGPR_COPY,
	PACKED,
	HABIT_COUNT,
	NO_HABIT = HABIT_COUNT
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
	return is_spill(code, inst, to_lanes) ? SPILL : NO_HABIT;
}

static void offer_habit(struct wl_adviser *adviser, enum habit habit, const struct tally *tally)
{
	static const struct {
		enum wl_advice_rule rule;
		const char *one, *many, *help;
	} words[HABIT_COUNT] = {
		[SPILL] = { WL_SPILL_IN_LOOP, "spill, reload or scratch access runs in this loop",
			    "spills, reloads or scratch accesses run in this loop",
			    "keep fewer values live in it, index private arrays by constants, or "
			    "allow the kernel more registers" },
		[AGPR_COPY] = { WL_AGPR_COPY_IN_LOOP, "AGPR copy runs in this loop",
				"AGPR copies run in this loop",
				"leave accumulators in AGPRs until the loop ends, and keep what "
				"the VALU works on in VGPRs" },
		[PACKED] = { WL_PACKED_UNDER_MFMA,
			     "packed f32 instruction waits for an MFMA to end",
			     "packed f32 instructions wait for an MFMA to end",
			     "use two plain f32 instructions for each, which run beneath the "
			     "MFMA" },
	};
	if (!tally->count || !adviser->wanted[words[habit].rule])
		return;
	struct wl_advice *advice =
		wl_offer(adviser, words[habit].rule, tally->first, tally->cycles);
	advice->message = wl_arena_printf(adviser->arena, "%u %s", tally->count,
					  tally->count == 1 ? words[habit].one : words[habit].many);
	advice->help = words[habit].help;
}

static void advise_on_habits(struct wl_adviser *adviser)
{
	const struct wl_schedule *schedule = adviser->schedule;
	const struct wl_code *code = adviser->code;
	bool to_lanes = spills_to_lanes(code);
	if (!(code->classes & (WL_SCRATCH | WL_ACCVGPR | WL_MFMA | WL_BUFFER)) && !to_lanes)
		return;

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
		tally->cycles += habit == PACKED ? step->stall : step->cost.issue;
	}
	for (size_t i = 0; i < scopes * HABIT_COUNT; i++)
		offer_habit(adviser, (enum habit)(i % HABIT_COUNT), &tallies[i]);
}

static void advise_on_occupancy(struct wl_adviser *adviser)
{
	const struct wl_schedule *schedule = adviser->schedule;
	const struct wl_occupancy *occupancy = &schedule->occupancy;
	unsigned vgprs = occupancy->excess_vgprs;
	unsigned sgprs = occupancy->excess_sgprs;
	if (!(vgprs || sgprs) || MAX(vgprs, sgprs) > FEW_REGISTERS ||
	    8 * vgprs > occupancy->resources.vgprs || schedule->waves != occupancy->waves)
		return;

	/* One more wave gets the same work done sooner, as far as the busiest unit has room. */
	const struct wl_totals *summary = &schedule->function->summary;
	uint64_t busy = (uint64_t)summary->work.busy[wl_busiest_unit(summary)] * occupancy->waves;
	uint64_t idle = summary->cycles - MIN(busy, summary->cycles);
	uint64_t gain = MIN(idle, summary->cycles / (occupancy->waves + 1));
	if (!gain)
		return;

	struct wl_arena *arena = adviser->arena;
	const struct wl_resources *used = &occupancy->resources;
	struct wl_advice *advice = wl_offer(adviser, WL_NEAR_OCCUPANCY_STEP, 0, gain);
	advice->message =
		wl_arena_printf(arena, "a few registers fewer would fit %u waves on a SIMD, not %u",
				occupancy->waves + 1, occupancy->waves);
	const char *vector = !vgprs ? ""
				    : wl_arena_printf(arena, "%u VGPRs (now %u)",
						      used->vgprs - vgprs, used->vgprs);
	const char *scalar = !sgprs ? ""
				    : wl_arena_printf(arena, "%u SGPRs (now %u)",
						      used->sgprs - sgprs, used->sgprs);
	advice->help = wl_arena_printf(arena, "use at most %s%s%s", vector,
				       vgprs && sgprs ? " and " : "", scalar);
}

static void advise_on_banks(struct wl_adviser *adviser)
{
	for (uint32_t inst = 0; inst < adviser->code->inst_count; inst++) {
		const struct wl_cost *cost = &adviser->schedule->steps[inst].cost;
		if (cost->bank_ways < 2)
			continue;
		struct wl_advice *advice = wl_offer(adviser, WL_LDS_BANK_CONFLICT, inst,
						    cost->busy - cost->busy / cost->bank_ways);
		advice->message = wl_arena_printf(
			adviser->arena, "the stride between lanes makes a %u-way bank conflict",
			cost->bank_ways);
		advice->help = "pad each row by the width of one access, or swizzle the address";
	}
}

void wl_advise_on_resources(struct wl_adviser *adviser)
{
	advise_on_habits(adviser);
	if (adviser->wanted[WL_NEAR_OCCUPANCY_STEP])
		advise_on_occupancy(adviser);
	if (adviser->wanted[WL_LDS_BANK_CONFLICT] && adviser->code->classes & WL_DS)
		advise_on_banks(adviser);
}
