#include "hazards/waits/lanes.h"

#include "analyzer/isa/counters.h"
#include "analyzer/isa/operands.h"
#include "analyzer/isa/operation.h"

/* Instructions that one question may look at. */
enum {
	MOST_INSTS = 256
};

/* The state of the walk: how the lanes of the use stand to those that are active here. */
enum {
	SAME_LANES,
	OTHER_LANES,
	ANY_LANES,
};

enum change {
	KEEPS_WITHIN,
	LEAVES_OUT, /* the new mask has none of the old one's lanes */
	OTHER_CHANGE,
};

static enum change change_of(const struct wl_code *code, const struct wl_inst *inst)
{
	struct wl_operation operation;
	if (inst->classes & WL_CMPX)
		return KEEPS_WITHIN;
	if (!wl_operation_of(inst, false, &operation) ||
	    operation.words != (code->wave32 ? 1 : 2) || operation.shape == WL_SELECTS ||
	    (operation.first != WL_AND && operation.first != WL_AND_NOT))
		return OTHER_CHANGE;
	if (operation.sources[1].reg == WL_EXEC)
		return operation.first == WL_AND ? KEEPS_WITHIN : LEAVES_OUT;
	return operation.sources[0].reg == WL_EXEC ? KEEPS_WITHIN : OTHER_CHANGE;
}

static uint64_t lanes_before(const struct wl_code *code, const struct wl_inst *inst, uint64_t after)
{
	if (!(inst->classes & WL_WRITES_SGPR) || !wl_writes(inst, WL_EXEC, 2))
		return after;
	enum change change = after == SAME_LANES ? change_of(code, inst) : OTHER_CHANGE;
	if (change == OTHER_CHANGE)
		return ANY_LANES;
	return change == LEAVES_OUT ? OTHER_LANES : SAME_LANES;
}

static bool stays_in_its_lane(const struct wl_inst *inst)
{
	return inst->classes & WL_READS_EXEC &&
	       !(inst->classes & (WL_DPP | WL_PERMLANE | WL_MFMA | WL_INTERP | WL_SAMPLER)) &&
	       !(inst->classes & WL_DS && !(inst->classes & (WL_LOAD | WL_STORE | WL_ATOMIC))) &&
	       inst->op != WL_OP_DS_BPERMUTE_B32 && inst->op != WL_OP_DS_PERMUTE_B32 &&
	       inst->op != WL_OP_DS_SWIZZLE_B32 && inst->op != WL_OP_V_READFIRSTLANE_B32 &&
	       inst->op != WL_OP_V_READLANE_B32 && inst->op != WL_OP_V_WRITELANE_B32;
}

bool wl_uses_other_lanes(struct wl_path_walk *walk, uint32_t block, const struct wl_inst *use,
			 uint32_t cause)
{
	const struct wl_code *code = walk->code;
	if (!wl_is(code->processor, WL_GFX8_9 | WL_GFX10) || !stays_in_its_lane(use) ||
	    !(code->insts[cause].classes & (WL_VMEM | WL_DS)))
		return false;
	enum wl_queue queue = __builtin_ctz(wl_queues_of(code->processor, &code->insts[cause]));
	unsigned steps = 0;
	bool has_met_cause = false;
	wl_start_walk(walk, block, (uint32_t)(use - code->insts));
	for (struct wl_span span; wl_next_span(walk, &span);) {
		uint32_t i = span.end;
		for (; i != span.first && i - 1 != cause; i--) {
			const struct wl_inst *inst = &code->insts[i - 1];
			if (++steps == MOST_INSTS)
				return false;
			if (inst->classes & WL_WAIT &&
			    wl_age_after(code->processor, queue, 0, inst) == WL_COMPLETE)
				break;
			span.state = lanes_before(code, inst, span.state);
		}
		if (i == span.first)
			wl_walk_on(walk, &span);
		else if (i - 1 == cause && span.state != OTHER_LANES)
			return false;
		has_met_cause |= i != span.first && i - 1 == cause;
	}
	return has_met_cause;
}
