/*
 * One pass in reverse postorder, which leaves out back edges. To be wrong about a value costs only
 * time or precision, as the slice then follows too much or takes a number to be unknown.
 */
#include "analyzer/values/forecast.h"

#include <string.h>

#include "analyzer/isa/operands.h"
#include "analyzer/isa/operation.h"

/* Bits. Each of the first three comes with those before it. */
enum outlook {
	INEXACT = 1 << 0,
	UNBOUNDED = 1 << 1,
	NAMELESS = 1 << 2, /* not even a known distance from some scalar */
	DATA = 1 << 3,	   /* see WL_TAKES_DATA */
	BY_ID = 1 << 4,	   /* it comes from a work-item id */
	UNKNOWN_SCALAR = INEXACT | UNBOUNDED,
	UNKNOWN_VECTOR = INEXACT | UNBOUNDED | NAMELESS,
};

enum {
	/* The accumulators and the upper banks seldom hold an index, and get no forecast. */
	TRACKED = WL_VGPR0 + 256,
};

struct outlooks {
	uint8_t of[TRACKED];
};

struct effect {
	uint8_t passing; /* the outlooks of a source that the result has too */
	uint8_t given;	 /* those that it has in any case */
	uint8_t idle;	 /* the one that makes a source of no help, and then `also_idle` too */
	uint8_t also_idle;
};

enum {
	ALL_USES = (1 << WL_FORECAST_USES) - 1,
};

static const struct effect effects[] = {
	[WL_GIVES_UNKNOWN] = { DATA, UNKNOWN_VECTOR, 0, 0 },
	[WL_MOVES] = { UNKNOWN_VECTOR | DATA, 0, NAMELESS, ALL_USES },
	[WL_PICKS] = { UNKNOWN_VECTOR | DATA, 0, NAMELESS, ALL_USES },
	[WL_ADDS] = { UNKNOWN_VECTOR | DATA, 0, NAMELESS, ALL_USES },
	[WL_SUBTRACTS] = { UNKNOWN_VECTOR | DATA, 0, NAMELESS, ALL_USES },
	[WL_NEEDS_BOUNDS] = { UNKNOWN_VECTOR | DATA, 0, UNBOUNDED, ALL_USES },
	[WL_SETS_BOUNDS] = { INEXACT | DATA, 0, UNBOUNDED, 0 },
	[WL_TAKES_PART] = { DATA, 0, 0, 0 },
	[WL_NEEDS_NUMBERS] = { INEXACT | DATA, 0, INEXACT, ALL_USES },
};

struct forecaster {
	struct wl_arena *arena;
	const struct wl_code *code;
	uint8_t *advice;
	struct wl_scalars *lost_in_loop;
	struct outlooks **arriving; /* for each block; null until an edge leads there */
	union {
		struct outlooks tracked;
		uint8_t of[WL_REGISTER_END];
	} now;
	bool widens_exec;
};

static unsigned outlook_of(const struct forecaster *forecaster, struct wl_operand use)
{
	return forecaster->now.of[use.reg];
}

static inline void set_outlook(struct forecaster *forecaster, struct wl_operand def,
			       unsigned outlook)
{
	unsigned reg = def.reg;
	unsigned count = def.count;
	if (reg + count > TRACKED)
		return;
	uint8_t *of = &forecaster->now.of[reg];
	uint8_t bits = (uint8_t)(reg >= WL_VGPR0 ? outlook
				 : reg == WL_SCC ? outlook & (INEXACT | DATA)
						 : outlook & ~NAMELESS);
	of[0] = of[count > 1] = bits;
	if (count > 2)
		of[2] = of[count - 1] = bits;
	if (count > 4)
		memset(of, bits, count);
}

/* Gives the outlook of the result. */
static inline unsigned weigh_uses(const struct forecaster *forecaster, const struct wl_inst *inst,
				  uint8_t *advice)
{
	const struct wl_operand *uses = inst->operands + inst->defs;
	unsigned first = inst->uses > 0 ? outlook_of(forecaster, uses[0]) : 0;
	unsigned second = inst->uses > 1 ? outlook_of(forecaster, uses[1]) : 0;
	unsigned third = inst->uses > 2 ? outlook_of(forecaster, uses[2]) : 0;
	unsigned in_any = first | second | third;
	enum wl_dependence dependence = wl_dependence_of(inst, false);
	struct effect effect = effects[dependence];
	unsigned bits = in_any & DATA ? WL_TAKES_DATA : 0;
	if (in_any & effect.idle)
		bits |= effect.also_idle | ((first & effect.idle) != 0) |
			((second & effect.idle) != 0) << 1 | ((third & effect.idle) != 0) << 2;
	else if (dependence == WL_SUBTRACTS && first & second & UNBOUNDED && in_any & BY_ID)
		in_any &=
			DATA | BY_ID; /* such as a global index less that of the first work-item */
	else if ((dependence == WL_SUBTRACTS || dependence == WL_ADDS) &&
		 first & second & UNBOUNDED)
		bits |= ALL_USES;
	*advice = (uint8_t)bits;
	return (in_any & (effect.passing | BY_ID)) | effect.given;
}

static void pass_pair(struct forecaster *forecaster, const struct wl_inst *inst, uint8_t *advice)
{
	unsigned results[2];
	for (unsigned half = 0; half < 2; half++) {
		struct effect effect = effects[wl_dependence_of(inst, half)];
		unsigned in_any = 0;
		for (unsigned n = 0; n < inst->uses; n++) {
			struct wl_operand use = inst->operands[inst->defs + n];
			if (((use.flags & WL_SECOND_HALF) != 0) != half)
				continue;
			unsigned outlook = outlook_of(forecaster, use);
			in_any |= outlook;
			*advice |=
				(uint8_t)((unsigned)((outlook & effect.idle) != 0) << n & ALL_USES);
		}
		*advice |= in_any & DATA ? WL_TAKES_DATA : 0;
		results[half] = (in_any & (effect.passing | BY_ID)) | effect.given;
	}
	WL_FOR_DEFS(def, inst)
		set_outlook(forecaster, *def, results[(def->flags & WL_SECOND_HALF) != 0]);
}

static inline void pass(struct forecaster *forecaster, const struct wl_inst *inst, uint8_t *advice)
{
	if (!inst->defs) {
		if (inst->classes & WL_DS && inst->uses > 1 &&
		    outlook_of(forecaster, inst->operands[1]) & INEXACT)
			*advice = WL_STORES_UNKNOWN;
		return;
	}
	if (inst->classes & WL_VOPD) {
		pass_pair(forecaster, inst, advice);
		return;
	}
	unsigned outlook = wl_varies_by_sources(inst) ? weigh_uses(forecaster, inst, advice)
						      : UNKNOWN_VECTOR | DATA;
	WL_FOR_DEFS(def, inst)
		set_outlook(forecaster, *def, outlook);
	if (inst->classes & WL_WRITES_SGPR) {
		/* A condition that is masked with EXEC may still be known for each wave. */
		forecaster->now.of[WL_EXEC] = forecaster->now.of[WL_EXEC_HI] = 0;
		forecaster->widens_exec |=
			inst->operands[0].reg == WL_EXEC && wl_widens_exec(forecaster->code, inst);
		if (wl_is_and_saveexec(inst))
			set_outlook(forecaster, inst->operands[0], 0);
	}
}

static void forget_all(struct forecaster *forecaster)
{
	forecaster->now.tracked = (struct outlooks){ 0 };
}

static void pass_block(struct forecaster *forecaster, const struct wl_block *block)
{
	uint8_t *advice = &forecaster->advice[block->first];
	const struct wl_inst *end = &forecaster->code->insts[block->end];
	for (const struct wl_inst *inst = &forecaster->code->insts[block->first]; inst != end;
	     inst++, advice++) {
		pass(forecaster, inst, advice);
		if (inst->classes & (WL_CLOBBERS | WL_CALL))
			forget_all(forecaster);
	}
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
		forecaster->now.of[WL_TTMP8] = 0;
		memset(forecaster->now.of + WL_VGPR0, BY_ID, 3);
	}
}

static inline void keep_common(uint8_t *restrict outlooks, const uint8_t *restrict others,
			       unsigned count)
{
	for (unsigned reg = 0; reg < count; reg++)
		outlooks[reg] &= others[reg];
}

/* Where no lane is active, what is skipped would have been written in no lane. */
static void send_to(struct forecaster *forecaster, uint32_t index, bool has_no_lane)
{
	struct outlooks *there = forecaster->arriving[index];
	const uint8_t *now = forecaster->now.of;
	bool sends_vectors = !has_no_lane || forecaster->code->blocks[index].predecessor_count == 1;
	if (!there) {
		there = forecaster->arriving[index] = WL_NEW(forecaster->arena, struct outlooks, 1);
		*there = forecaster->now.tracked;
		if (!sends_vectors)
			memset(there->of + WL_VGPR0, UNKNOWN_VECTOR | DATA | BY_ID,
			       TRACKED - WL_VGPR0);
		return;
	}
	keep_common(there->of, now, WL_SCC + 16);
	if (sends_vectors)
		keep_common(there->of + WL_VGPR0, now + WL_VGPR0, TRACKED - WL_VGPR0);
}

static void go_back(struct forecaster *forecaster, uint32_t header)
{
	for (unsigned reg = 0; reg < WL_EXEC; reg++)
		forecaster->lost_in_loop[header].words[reg / 64] |=
			(uint64_t)(forecaster->now.of[reg] & INEXACT) << reg % 64;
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
		else
			go_back(forecaster, block->successors[edge]);
	}
	return goes_on;
}

static void mark_restores(struct forecaster *forecaster)
{
	const struct wl_code *code = forecaster->code;
	const bool *is_restore = wl_find_restores(forecaster->arena, code);
	for (const bool *at = is_restore, *end = at + code->inst_count;
	     (at = memchr(at, true, (size_t)(end - at))); at++) {
		const struct wl_inst *inst = &code->insts[at - is_restore];
		forecaster->advice[at - is_restore] =
			WL_RESTORES_EXEC | 1U << (inst->operands[inst->defs].reg != WL_EXEC);
	}
}

struct wl_forecast wl_forecast_of(struct wl_arena *arena, const struct wl_code *code)
{
	struct forecaster forecaster;
	forecaster.arena = arena;
	forecaster.code = code;
	forecaster.advice = WL_ZEROED(arena, uint8_t, code->inst_count);
	forecaster.lost_in_loop = WL_ZEROED(arena, struct wl_scalars, code->block_count);
	forecaster.arriving = WL_ZEROED(arena, struct outlooks *, code->block_count);
	forecaster.widens_exec = false;
	memset(forecaster.now.of + TRACKED, DATA, WL_REGISTER_END - TRACKED);
	bool goes_on = false;
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		if (!goes_on)
			enter(&forecaster, code->order[rank]);
		pass_block(&forecaster, block);
		goes_on = leave(&forecaster, block);
	}
	if (forecaster.widens_exec)
		mark_restores(&forecaster);
	/* Blocks that share their instructions would each want other advice. */
	for (const struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++)
		if (wl_repeats_block(code, block))
			memset(forecaster.advice + block->first, 0, block->end - block->first);
	return (struct wl_forecast){ forecaster.advice, forecaster.lost_in_loop };
}
