/*
 * One pass in reverse postorder, which leaves out back edges. To be wrong about a value costs only
 * time or precision, as the slice then follows too much or takes a number to be unknown.
 */
#include "analyzer/values/forecast.h"

#include <sys/param.h>

#include "analyzer/isa/lds_access.h"
#include "analyzer/isa/operands.h"
#include "analyzer/isa/operation.h"
#include "analyzer/values/slice.h"

/* Bits. Each of the first three comes with those before it. */
enum outlook {
	INEXACT = 1 << 0,
	UNBOUNDED = 1 << 1,
	NAMELESS = 1 << 2, /* not even a known distance from some scalar */
	DATA = 1 << 3,	   /* see WL_TAKES_DATA */
	SAVED_EXEC = 1 << 4,
	UNKNOWN_SCALAR = INEXACT | UNBOUNDED,
	UNKNOWN_VECTOR = INEXACT | UNBOUNDED | NAMELESS,
};

enum {
	/* The accumulators and the upper banks seldom hold an index, and get no forecast. */
	TRACKED = WL_VGPR0 + 256,
	LONGEST_OPERAND = 64,
	TTMP8 = 116, /* holds the wave's number on gfx12 */
};

struct outlooks {
	uint8_t of[TRACKED];
};

/* For each kind of operation: the outlooks that pass to its result, and that make a use idle. */
static const struct {
	uint8_t passing, idle;
} effects[] = {
	[WL_MOVES] = { UNKNOWN_VECTOR | SAVED_EXEC, NAMELESS },
	[WL_KEEPS_BASE] = { UNKNOWN_VECTOR, NAMELESS },
	[WL_SUBTRACTS] = { UNKNOWN_VECTOR, NAMELESS },
	[WL_NEEDS_BOUNDS] = { UNKNOWN_VECTOR, UNBOUNDED },
	[WL_SETS_BOUNDS] = { INEXACT, UNBOUNDED },
	[WL_NEEDS_NUMBERS] = { INEXACT, INEXACT },
};

struct forecaster {
	struct wl_arena *arena;
	const struct wl_code *code;
	uint8_t *advice;
	struct outlooks **arriving; /* for each block; null until an edge leads there */
	union {
		struct outlooks tracked;
		uint8_t of[WL_REGISTER_END + LONGEST_OPERAND];
	} now;
	uint32_t rank, loop_start;
	uint32_t saved_at[WL_SGPR_END]; /* the rank at which a register last got a copy of EXEC */
};

static unsigned outlook_of(const struct forecaster *forecaster, struct wl_operand use)
{
	const uint8_t *of = forecaster->now.of;
	return use.reg < TRACKED && use.count ? of[use.reg] & of[use.reg + use.count - 1] : DATA;
}

static inline void set_outlook(struct forecaster *forecaster, struct wl_operand def,
			       unsigned outlook)
{
	outlook &= DATA | (def.reg >= WL_VGPR0 ? UNKNOWN_VECTOR
			   : def.reg == WL_SCC ? INEXACT
					       : UNKNOWN_SCALAR | SAVED_EXEC);
	uint8_t *of = &forecaster->now.of[def.reg];
	of[0] = of[def.count > 1] = (uint8_t)outlook;
	if (def.count > 2 && def.reg < TRACKED)
		memset(of, (int)outlook, def.count);
}

/* Gives the outlook of the result, and adds to the advice. */
static inline unsigned weigh_uses(const struct forecaster *forecaster, const struct wl_inst *inst,
				  enum wl_dependence dependence, unsigned half, uint8_t *advice)
{
	unsigned in_any = 0;
	unsigned in_all = UNKNOWN_VECTOR;
	unsigned idle = 0;
	unsigned own = 0;
	for (unsigned n = 0; n < inst->uses; n++) {
		struct wl_operand use = inst->operands[inst->defs + n];
		if ((use.flags & WL_SECOND_HALF) != half)
			continue;
		unsigned outlook = outlook_of(forecaster, use);
		in_any |= outlook;
		in_all &= outlook;
		own |= (unsigned)(use.reg != WL_EXEC) << n;
		idle |= (unsigned)((outlook & effects[dependence].idle) != 0) << n;
	}
	if (idle && dependence != WL_SETS_BOUNDS)
		idle = own;
	*advice |= (uint8_t)((idle & (WL_RESTORES_EXEC - 1)) | (in_any & DATA ? WL_TAKES_DATA : 0));
	/* Such as a global index less that of the workgroup's first work-item. */
	if (dependence == WL_SUBTRACTS && inst->classes & WL_VALU && inst->uses > 1 &&
	    in_all & UNBOUNDED && !idle)
		return in_any & DATA;
	return (in_any & (effects[dependence].passing | DATA)) | (dependence ? 0 : UNKNOWN_VECTOR);
}

static void pass_pair(struct forecaster *forecaster, const struct wl_inst *inst, uint8_t *advice)
{
	unsigned outlooks[2];
	for (unsigned half = 0; half < 2; half++)
		outlooks[half] = weigh_uses(forecaster, inst, wl_dependence_of(inst, half),
					    half ? WL_SECOND_HALF : 0, advice);
	WL_FOR_DEFS(def, inst)
		set_outlook(forecaster, *def, outlooks[(def->flags & WL_SECOND_HALF) != 0]);
}

/* A back edge might bring another mask, if the copy is older than the loop. */
static bool restores_exec(const struct forecaster *forecaster, const struct wl_inst *inst)
{
	unsigned op = forecaster->code->wave32 ? WL_OP_S_OR_B32 : WL_OP_S_OR_B64;
	const struct wl_operand *uses = inst->operands + inst->defs;
	if (inst->op != op || inst->uses != 2 || inst->operands[0].reg != WL_EXEC ||
	    (uses[0].reg == WL_EXEC) == (uses[1].reg == WL_EXEC))
		return false;
	struct wl_operand saved = uses[uses[0].reg == WL_EXEC];
	return outlook_of(forecaster, saved) & SAVED_EXEC &&
	       forecaster->saved_at[saved.reg] >= forecaster->loop_start;
}

static bool narrows_exec(const struct wl_inst *inst)
{
	return inst->classes & WL_CMPX || inst->op == WL_OP_S_AND_SAVEEXEC_B32 ||
	       inst->op == WL_OP_S_AND_SAVEEXEC_B64;
}

/*
 * Within a divergent region, EXEC is only given masks that were made there, as for an `else` or a
 * loop. Lanes that are switched on from nothing, as in whole-wave code, are outside all regions.
 */
static void write_exec(struct forecaster *forecaster, const struct wl_inst *inst, uint8_t *advice,
		       bool is_restore)
{
	uint8_t *of = forecaster->now.of;
	if (is_restore)
		*advice = WL_RESTORES_EXEC | 1U << (inst->operands[inst->defs].reg != WL_EXEC);
	if (narrows_exec(inst)) {
		if (!(inst->classes & WL_CMPX) && inst->operands[0].reg < WL_SGPR_END) {
			set_outlook(forecaster, inst->operands[0], SAVED_EXEC);
			forecaster->saved_at[inst->operands[0].reg] = forecaster->rank;
		}
		return;
	}
	bool takes_mask = false;
	WL_FOR_USES(use, inst)
		if (use->reg < WL_EXEC) {
			of[use->reg] &= (uint8_t)~SAVED_EXEC;
			takes_mask = true;
		}
	for (unsigned reg = 0; !takes_mask && reg < WL_SGPR_END; reg++)
		of[reg] &= (uint8_t)~SAVED_EXEC;
}

static void pass(struct forecaster *forecaster, const struct wl_inst *inst, uint8_t *advice)
{
	*advice = 0;
	if (inst->classes & WL_VOPD) {
		pass_pair(forecaster, inst, advice);
		return;
	}
	if (!wl_varies_by_sources(inst)) {
		const struct wl_operand *data = wl_lds_data_of(inst);
		if (data && outlook_of(forecaster, *data) & INEXACT)
			*advice = WL_STORES_UNKNOWN;
		WL_FOR_DEFS(def, inst)
			set_outlook(forecaster, *def, UNKNOWN_VECTOR | DATA);
		return;
	}
	if (!inst->defs)
		return;
	unsigned outlook = weigh_uses(forecaster, inst, wl_dependence_of(inst, false), 0, advice);
	bool writes_exec = inst->classes & WL_WRITES_SGPR && wl_writes(inst, WL_EXEC, 2);
	bool is_restore = writes_exec && restores_exec(forecaster, inst);
	if (outlook & SAVED_EXEC && inst->operands[inst->defs].reg == WL_EXEC &&
	    inst->operands[0].reg < WL_SGPR_END)
		forecaster->saved_at[inst->operands[0].reg] = forecaster->rank;
	else
		outlook &= ~SAVED_EXEC;
	WL_FOR_DEFS(def, inst)
		set_outlook(forecaster, *def, outlook);
	if (writes_exec) {
		write_exec(forecaster, inst, advice, is_restore);
		forecaster->now.of[WL_EXEC] = forecaster->now.of[WL_EXEC_HI] = SAVED_EXEC;
	}
}

static void forget_all(struct forecaster *forecaster)
{
	forecaster->now.tracked = (struct outlooks){ 0 };
	forecaster->now.of[WL_EXEC] = forecaster->now.of[WL_EXEC_HI] = SAVED_EXEC;
}

static void enter(struct forecaster *forecaster, uint32_t index)
{
	const struct wl_block *block = &forecaster->code->blocks[index];
	if (forecaster->arriving[index] && !block->is_entry && !block->is_called) {
		forecaster->now.tracked = *forecaster->arriving[index];
		return;
	}
	forget_all(forecaster);
	if (!block->predecessor_count && block->is_entry) {
		memset(forecaster->now.of, UNKNOWN_SCALAR, WL_EXEC);
		forecaster->now.of[TTMP8] = 0;
	}
}

/* Where no lane is active, what is skipped would have been written in no lane. */
static void send_to(struct forecaster *forecaster, uint32_t index, bool has_no_lane)
{
	struct outlooks *there = forecaster->arriving[index];
	const uint8_t *now = forecaster->now.of;
	if (!there) {
		there = forecaster->arriving[index] = WL_NEW(forecaster->arena, struct outlooks, 1);
		memset(there->of, UINT8_MAX, TRACKED);
	}
	for (unsigned reg = 0; reg < WL_VGPR0; reg++)
		there->of[reg] &= now[reg];
	if (!has_no_lane || forecaster->code->blocks[index].predecessor_count == 1)
		for (unsigned reg = WL_VGPR0; reg < TRACKED; reg++)
			there->of[reg] &= now[reg];
}

/* True if the next block by rank goes on from this one's outlooks alone. */
static bool leave(struct forecaster *forecaster, const struct wl_block *block)
{
	bool goes_on = false;
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		const struct wl_block *next = &forecaster->code->blocks[block->successors[edge]];
		if (next->rank == block->rank + 1 && next->predecessor_count == 1 &&
		    !next->is_entry && !next->is_called)
			goes_on = true;
		else if (next->rank > block->rank)
			send_to(forecaster, block->successors[edge],
				edge == 1 && block->successors[0] != block->successors[1] &&
					forecaster->code->insts[block->end - 1].op ==
						WL_OP_S_CBRANCH_EXECZ);
	}
	return goes_on;
}

struct open_loop {
	uint32_t first, last; /* ranks */
};

static uint32_t last_latch_of(const struct wl_code *code, const struct wl_block *header)
{
	uint32_t last = 0;
	for (uint32_t p = 0; p < header->predecessor_count; p++)
		last = MAX(last, code->blocks[header->predecessors[p]].rank);
	return last;
}

const uint8_t *wl_forecast(struct wl_arena *arena, const struct wl_code *code)
{
	struct forecaster forecaster;
	forecaster.arena = arena;
	forecaster.code = code;
	forecaster.advice = WL_NEW(arena, uint8_t, code->inst_count);
	forecaster.arriving = WL_ZEROED(arena, struct outlooks *, code->block_count);
	memset(forecaster.now.of + TRACKED, 0, LONGEST_OPERAND);
	memset(forecaster.saved_at, 0, sizeof(forecaster.saved_at));
	struct open_loop *loops = WL_NEW(arena, struct open_loop, code->block_count + 1);
	*loops = (struct open_loop){ 0, WL_NONE };
	bool goes_on = false;
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		while (loops->last < rank)
			loops--;
		uint32_t last = last_latch_of(code, block);
		if (block->predecessor_count && last >= rank)
			*++loops = (struct open_loop){ rank, last };
		forecaster.rank = rank;
		forecaster.loop_start = loops->first;
		if (!goes_on)
			enter(&forecaster, code->order[rank]);
		for (uint32_t i = block->first; i < block->end; i++) {
			pass(&forecaster, &code->insts[i], &forecaster.advice[i]);
			if (code->insts[i].classes & (WL_CLOBBERS | WL_CALL))
				forget_all(&forecaster);
		}
		/* Blocks that share their instructions would each want other advice. */
		if (wl_shares_instructions(code, block))
			memset(forecaster.advice + block->first, 0, block->end - block->first);
		goes_on = leave(&forecaster, block);
	}
	return forecaster.advice;
}
