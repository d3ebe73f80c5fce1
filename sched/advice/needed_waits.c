/*
 * Each memory operation is followed forward to the first instruction that depends on it. The last
 * wait on the way that completes it is then held to that. Earlier ones owe it nothing, so all
 * waits can be relaxed at once.
 */
#include "sched/advice/needed_waits.h"

#include "analyzer/isa/operands.h"

/* Instructions that may be looked at, for each one in the function. */
enum {
	STEPS_PER_INST = 100,
	SPARE_STEPS = 1 << 16
};

#define MEMORY (WL_VMEM | WL_DS | WL_SMEM | WL_TENSOR | WL_EXPORT)

struct position {
	uint32_t block, first;
	uint32_t wait;		 /* the last one that completes the operation, or WL_NONE */
	uint8_t younger, allows; /* now, and at that wait */
	uint32_t earlier;	 /* position in the same block, or WL_NONE */
};

struct search {
	struct wl_arena *arena;
	const struct wl_code *code;
	uint32_t *queues;      /* for each instruction */
	struct wl_waits *asks; /* likewise, but only set where it waits */
	struct wl_waits *demands;
	uint8_t highest_ask[WL_COUNTER_COUNT];
	size_t steps_left;

	const struct wl_inst *operation;
	enum wl_queue queue;
	enum wl_counter counter;
	unsigned most_younger;
	WL_LIST(struct position) positions;
	uint32_t *latest; /* position, for each block; stale unless that position is in the block */
};

static bool is_plain_load(const struct wl_inst *inst)
{
	return (inst->classes & (WL_LOAD | WL_LDS_DMA | WL_CACHE_CONTROL)) == WL_LOAD;
}

static bool depends_on(const struct search *search, uint32_t index)
{
	const struct wl_inst *inst = &search->code->insts[index];
	const struct wl_inst *operation = search->operation;
	if ((inst->classes & (MEMORY | WL_BARRIER) || search->queues[index]) &&
	    !(is_plain_load(inst) && is_plain_load(operation)))
		return true;
	WL_FOR_DEFS(result, operation)
		WL_FOR_OPERANDS(operand, inst)
			if (wl_overlaps(operand, result->reg, result->count))
				return true;
	if (!wl_is(search->code->processor, WL_GFX12))
		return false;
	/* There, completion also shows that the sources were read and will not be replayed. */
	WL_FOR_USES(source, operation)
		if (wl_writes(inst, source->reg, source->count))
			return true;
	return wl_writes(inst, WL_EXEC, 2);
}

static void enter(struct search *search, struct position position)
{
	uint32_t at = search->latest[position.block];
	bool valid =
		at < search->positions.count && search->positions.items[at].block == position.block;
	position.earlier = valid ? at : WL_NONE;
	for (at = position.earlier; at != WL_NONE; at = search->positions.items[at].earlier) {
		const struct position *seen = &search->positions.items[at];
		/* Once every wait completes it, further operations only make it ask for less. */
		bool covers = seen->younger == position.younger ||
			      (seen->younger < position.younger &&
			       seen->younger >= search->highest_ask[search->counter]);
		if (covers && seen->wait == position.wait && seen->allows <= position.allows)
			return;
	}
	search->latest[position.block] = (uint32_t)search->positions.count;
	*WL_APPEND(search->arena, &search->positions) = position;
}

static void advance(struct search *search, struct position at)
{
	const struct wl_block *block = &search->code->blocks[at.block];
	for (uint32_t i = at.first; i < block->end && search->steps_left; i++) {
		search->steps_left--;
		if (search->code->insts[i].classes & WL_WAIT) {
			/* It completes the operation even when relaxed, so later waits need not. */
			if (search->demands[i].count[search->counter] <= at.younger)
				return;
			if (search->asks[i].count[search->counter] <= at.younger) {
				at.wait = i;
				at.allows = at.younger;
			}
		} else if (at.wait != WL_NONE && depends_on(search, i)) {
			uint8_t *demand = &search->demands[at.wait].count[search->counter];
			*demand = at.allows < *demand ? at.allows : *demand;
			return;
		} else if (search->queues[i] >> search->queue & 1 &&
			   at.younger < search->most_younger) {
			at.younger++;
		}
	}
	for (uint32_t s = 0; s < block->successor_count; s++) {
		at.block = block->successors[s];
		at.first = search->code->blocks[at.block].first;
		enter(search, at);
	}
}

static void follow_operation(struct search *search, uint32_t block, uint32_t index,
			     enum wl_queue queue)
{
	const struct wl_processor *processor = search->code->processor;
	search->operation = &search->code->insts[index];
	search->queue = queue;
	search->counter = wl_counter_of(processor, queue);
	search->most_younger = WL_UNORDERED_QUEUES >> queue & 1
				       ? 0
				       : wl_counter_limit(processor, search->counter) - 1;
	size_t n = search->positions.count;
	advance(search, (struct position){ block, index + 1, WL_NONE, 0, 0, WL_NONE });
	for (; n < search->positions.count && search->steps_left; n++)
		advance(search, search->positions.items[n]);
}

/* The same instructions depend on all of these, so what one search has seen the next can skip. */
static bool is_anonymous(const struct wl_code *code, const struct wl_inst *inst)
{
	return !inst->defs && !is_plain_load(inst) && !wl_is(code->processor, WL_GFX12);
}

/* Backwards, so that a position is first reached with the fewest younger operations. */
static void follow_queue(struct search *search, enum wl_queue queue, bool anonymous)
{
	const struct wl_code *code = search->code;
	search->positions.count = 0;
	for (uint32_t b = code->block_count; b--;)
		for (uint32_t i = code->blocks[b].end; i-- > code->blocks[b].first;) {
			if (!(search->queues[i] >> queue & 1) ||
			    is_anonymous(code, &code->insts[i]) != anonymous)
				continue;
			if (!anonymous)
				search->positions.count = 0;
			follow_operation(search, b, i, queue);
		}
}

/* On these, a wait also ends hazards that have nothing to do with what it completes. */
static bool waits_end_events(const struct wl_code *code)
{
	return wl_is(code->processor, WL_GFX10_1) ||
	       code->classes & (WL_GDS | WL_LDSDIR | WL_EXPORT) ||
	       (wl_is(code->processor, WL_GFX10) && code->classes & WL_FLOAT_ATOMIC);
}

/* Returns the queues in use, as bits. */
static uint32_t read_waits(struct search *search)
{
	uint32_t used = 0;
	const struct wl_code *code = search->code;
	for (uint32_t i = 0; i < code->inst_count; i++) {
		const struct wl_inst *inst = &code->insts[i];
		search->queues[i] =
			inst->classes & WL_VALU ? 0 : wl_queues_of(code->processor, inst);
		used |= search->queues[i];
		if (!(inst->classes & WL_WAIT))
			continue;
		search->asks[i] = wl_waits_of(code->processor, inst);
		search->demands[i] = search->asks[i];
		bool drains_all = search->asks[i].count[WL_SA_SDST] == 0;
		for (unsigned counter = 0; counter <= WL_KMCNT && !drains_all; counter++)
			search->demands[i].count[counter] = WL_NO_WAIT;
		for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++) {
			uint8_t ask = search->asks[i].count[counter];
			if (ask != WL_NO_WAIT && ask > search->highest_ask[counter])
				search->highest_ask[counter] = ask;
		}
	}
	return used;
}

const struct wl_waits *wl_wait_demands(struct wl_arena *arena, const struct wl_code *code)
{
	if (!(code->classes & WL_WAIT) || waits_end_events(code))
		return NULL;
	struct search search = {
		.arena = arena,
		.code = code,
		.queues = WL_NEW(arena, uint32_t, code->inst_count),
		.asks = WL_NEW(arena, struct wl_waits, code->inst_count),
		.demands = WL_NEW(arena, struct wl_waits, code->inst_count),
		.steps_left = (size_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS,
		.latest = WL_ZEROED(arena, uint32_t, code->block_count),
	};
	for (uint32_t left = read_waits(&search); left; left &= left - 1) {
		follow_queue(&search, (enum wl_queue)__builtin_ctz(left), false);
		follow_queue(&search, (enum wl_queue)__builtin_ctz(left), true);
	}
	return search.steps_left ? search.demands : NULL;
}
