/*
 * Each memory operation is followed forward to the first instruction that depends on it. The last
 * wait on the way that completes it is then held to that. Earlier ones owe it nothing, so all
 * waits can be relaxed at once.
 *
 * Any later memory operation counts as dependent. An acquire is only a load, a wait and more
 * loads, and nothing in the code tells it from a wait that came too early.
 */
#include "sched/advice/needed_waits.h"

#include <sys/param.h>

#include "analyzer/flow/walk.h"
#include "analyzer/isa/operands.h"

/* Instructions that may be looked at, for each one in the function. */
enum {
	STEPS_PER_INST = 100,
	SPARE_STEPS = 1 << 16
};

#define MEMORY (WL_VMEM | WL_DS | WL_SMEM | WL_TENSOR | WL_EXPORT)

/* What has happened to the operation along one path. All zeros is how it starts. */
union progress {
	struct {
		uint32_t wait; /* the last one that completes it */
		bool is_complete;
		uint8_t younger, younger_at_wait; /* operations in its queue */
		uint8_t unused;
	};
	uint64_t state;
};

enum {
	CHUNK_SIZE = 64,
	GROUP_SIZE = 8, /* registers */
};

/* Sets of instructions, as bits. With these a walk jumps over what has no bearing on it. */
struct chunk {
	uint64_t guards_and_barriers;
	uint64_t in_queue[WL_QUEUE_COUNT];
	uint64_t touching[howmany(WL_REGISTER_END, GROUP_SIZE)];
};

/* One chunk, as it bears on the operation. */
struct view {
	uint32_t chunk;
	uint64_t near_result; /* they may name its registers */
	uint64_t matter;
};

struct guard {
	uint32_t inst;
	uint32_t rank; /* of its block */
};

/* Guards that the operation has passed while in flight. */
struct passed {
	struct guard *items;
	size_t count, capacity;
	uint32_t kept_below; /* a rank: those below it may lead to where a wait is missing */
};

struct search {
	const struct wl_code *code;
	uint32_t *queues;	/* for each instruction */
	struct wl_waits *asked; /* likewise, but only set where it waits */
	struct chunk *chunks;
	uint32_t *reached_below; /* by rank: the blocks that lead there rank below this */
	struct wl_needed_waits needed;
	uint8_t loosest[WL_COUNTER_COUNT]; /* one more than the highest count that any wait names */
	bool has_guards;
	size_t steps_left;
	struct wl_path_walk walk;

	const struct wl_inst *operation;
	enum wl_queue queue;
	enum wl_counter counter;
	unsigned limit; /* of the counter */
	struct view view;
	uint32_t rank; /* of the block that the walk is in */
	struct passed waits, nops;
};

static bool is_ordered_after(const struct search *search, uint32_t index)
{
	const struct wl_inst *inst = &search->code->insts[index];
	return inst->classes & (MEMORY | WL_BARRIER) || search->queues[index] ||
	       inst->op == WL_OP_S_TRAP || inst->op == WL_OP_S_ICACHE_INV;
}

static bool touches_result(const struct search *search, uint32_t index)
{
	/* Results of one queue arrive in order, so a later load may overwrite or complete one. */
	bool follows = search->queues[index] >> search->queue & 1 &&
		       !(WL_UNORDERED_QUEUES >> search->queue & 1);
	WL_FOR_DEFS(result, search->operation)
		WL_FOR_OPERANDS(operand, &search->code->insts[index])
			if (wl_overlaps(operand, result->reg, result->count) &&
			    !(follows && (operand->role == WL_DST || operand->role == WL_OLD)))
				return true;
	return false;
}

/* On gfx12, completion also shows that the sources were read and will not be replayed. */
static bool overwrites_source(const struct search *search, const struct wl_inst *inst)
{
	if (!wl_is(search->code->processor, WL_GFX12))
		return false;
	WL_FOR_USES(source, search->operation)
		if (wl_writes(inst, source->reg, source->count))
			return true;
	return wl_writes(inst, WL_EXEC, 2);
}

static bool has_registers_at_stake(const struct search *search)
{
	return search->operation->defs ||
	       (wl_is(search->code->processor, WL_GFX12) && search->loosest[search->counter]);
}

/* Whether another wave can tell that the operation was still in flight at a barrier. */
static bool is_shared(const struct wl_inst *operation)
{
	return operation->classes &
	       (WL_DS | WL_FLAT | WL_LDS_DMA | WL_TENSOR | WL_STORE | WL_ATOMIC);
}

/*
 * A wait that is too loose looks needless, but it is the one to tighten. And where no wait
 * protects a result, only the time that the guards take may be keeping the code right.
 */
static void keep(struct search *search, struct passed *guards)
{
	while (guards->count)
		search->needed.must_stay[guards->items[--guards->count].inst] = true;
	guards->kept_below = MAX(guards->kept_below, search->reached_below[search->rank]);
}

/* A path that joins an earlier one ends there, and so does not see what that one has met. */
static void keep_on_joined_paths(struct search *search, struct passed *guards)
{
	for (size_t n = 0; n < guards->count && guards->kept_below; n++)
		if (guards->items[n].rank < guards->kept_below)
			search->needed.must_stay[guards->items[n].inst] = true;
	guards->count = guards->kept_below = 0;
}

/* These two return whether the path is still of interest. */
static bool pass_guard(struct search *search, uint32_t index, union progress *at)
{
	bool is_wait = search->code->insts[index].classes & WL_WAIT;
	if (is_wait) {
		/* It completes the operation even when relaxed, so later waits need not. */
		if (search->needed.counts[index].count[search->counter] <= at->younger)
			return false;
		if (search->asked[index].count[search->counter] <= at->younger) {
			at->is_complete = true;
			at->wait = index;
			at->younger_at_wait = at->younger;
		}
	}
	struct passed *passed = is_wait ? &search->waits : &search->nops;
	if (!at->is_complete)
		*WL_APPEND(search->walk.arena, passed) = (struct guard){ index, search->rank };
	return true;
}

static bool pass_instruction(struct search *search, uint32_t index, union progress *at)
{
	const struct wl_inst *inst = &search->code->insts[index];
	if (at->is_complete) {
		if (!is_ordered_after(search, index) && !touches_result(search, index) &&
		    !overwrites_source(search, inst))
			return true;
		uint8_t *count = &search->needed.counts[at->wait].count[search->counter];
		*count = MIN(*count, at->younger_at_wait);
		return false;
	}
	if (search->view.near_result >> index % CHUNK_SIZE & 1 && touches_result(search, index)) {
		keep(search, &search->waits);
		keep(search, &search->nops);
	} else if (inst->classes & WL_BARRIER && is_shared(search->operation)) {
		keep(search, &search->waits);
	}

	if (!(search->queues[index] >> search->queue & 1) ||
	    WL_UNORDERED_QUEUES >> search->queue & 1)
		return true;
	/* Whatever wait completes it now completes a younger one too, and is held for that. */
	if (at->younger >= search->loosest[search->counter] && !has_registers_at_stake(search))
		return false;
	if (at->younger + 1U < search->limit)
		at->younger++;
	return true;
}

static unsigned end_of_groups(const struct wl_operand *operand)
{
	return howmany((unsigned)operand->reg + operand->count, GROUP_SIZE);
}

static void view_chunk(struct search *search, uint32_t number)
{
	const struct chunk *chunk = &search->chunks[number];
	uint64_t near = 0;
	WL_FOR_DEFS(result, search->operation)
		for (unsigned n = result->reg / GROUP_SIZE; n < end_of_groups(result); n++)
			near |= chunk->touching[n];
	search->view =
		(struct view){ number, near,
			       near | chunk->guards_and_barriers | chunk->in_queue[search->queue] };
}

/*
 * The first instruction from `index` that may matter to an operation in flight, or else `last`.
 * The view is left on its chunk.
 */
static uint32_t skip_bystanders(struct search *search, uint32_t index, uint32_t last)
{
	for (;; index = roundup(index + 1, CHUNK_SIZE)) {
		if (search->view.chunk != index / CHUNK_SIZE)
			view_chunk(search, index / CHUNK_SIZE);
		uint64_t matter = search->view.matter >> index % CHUNK_SIZE;
		if (matter)
			return MIN(index + (uint32_t)__builtin_ctzll(matter), last);
		if (index / CHUNK_SIZE == last / CHUNK_SIZE)
			return last;
	}
}

static void follow_operation(struct search *search, uint32_t block, uint32_t index,
			     enum wl_queue queue)
{
	const struct wl_inst *insts = search->code->insts;
	search->operation = &insts[index];
	search->queue = queue;
	search->counter = wl_counter_of(search->code->processor, queue);
	search->limit = wl_counter_limit(search->code->processor, search->counter);
	search->view.chunk = WL_NONE;
	if (!search->loosest[search->counter] && !insts[index].defs &&
	    !(search->code->classes & WL_BARRIER))
		return;

	wl_start_walk(&search->walk, block, index);
	for (struct wl_span span; search->steps_left && wl_next_span(&search->walk, &span);) {
		union progress at = { .state = span.state };
		search->rank = search->code->blocks[span.block].rank;
		bool goes_on = true;
		uint32_t i = span.first;
		for (; i < span.end && goes_on; i++) {
			if (!at.is_complete)
				i = skip_bystanders(search, i, span.end - 1);
			goes_on = wl_is_guard(&insts[i]) ? pass_guard(search, i, &at)
							 : pass_instruction(search, i, &at);
		}
		search->steps_left -= MIN(search->steps_left, i - span.first + 1U);
		span.state = at.state;
		if (goes_on)
			wl_walk_on(&search->walk, &span);
	}
	keep_on_joined_paths(search, &search->waits);
	keep_on_joined_paths(search, &search->nops);
}

/* On these, a wait also ends hazards that have nothing to do with what it completes. */
static bool waits_end_events(const struct wl_code *code)
{
	return wl_is(code->processor, WL_GFX10_1) ||
	       code->classes & (WL_GDS | WL_LDSDIR | WL_EXPORT) ||
	       (wl_is(code->processor, WL_GFX10) && code->classes & WL_FLOAT_ATOMIC);
}

static void add_to_chunk(struct search *search, uint32_t index)
{
	const struct wl_inst *inst = &search->code->insts[index];
	struct chunk *chunk = &search->chunks[index / CHUNK_SIZE];
	uint64_t bit = UINT64_C(1) << index % CHUNK_SIZE;
	if (wl_is_guard(inst) || inst->classes & WL_BARRIER)
		chunk->guards_and_barriers |= bit;
	for (uint32_t left = search->queues[index]; left; left &= left - 1)
		chunk->in_queue[__builtin_ctz(left)] |= bit;
	WL_FOR_OPERANDS(operand, inst)
		for (unsigned n = operand->reg / GROUP_SIZE; n < end_of_groups(operand); n++)
			chunk->touching[n] |= bit;
}

static void read_code(struct search *search)
{
	const struct wl_code *code = search->code;
	for (uint32_t i = 0; i < code->inst_count; i++) {
		const struct wl_inst *inst = &code->insts[i];
		search->queues[i] =
			inst->classes & WL_VALU ? 0 : wl_queues_of(code->processor, inst);
		add_to_chunk(search, i);
		search->has_guards |= wl_is_guard(inst);
		if (!(inst->classes & WL_WAIT))
			continue;
		struct wl_waits *needed = &search->needed.counts[i];
		*needed = search->asked[i] = wl_waits_of(code->processor, inst);
		bool stays = needed->count[WL_SA_SDST] == 0 || waits_end_events(code);
		for (unsigned counter = 0; counter <= WL_KMCNT && !stays; counter++) {
			uint8_t above = (uint8_t)(needed->count[counter] + 1); /* 0 for no wait */
			search->loosest[counter] = MAX(search->loosest[counter], above);
			needed->count[counter] = WL_NO_WAIT;
		}
	}
}

/* Only within loops does a path lead from a rank to the same or a lower one. */
static uint32_t *find_reaching_ranks(struct wl_arena *arena, const struct wl_code *code)
{
	uint32_t *below = WL_NEW(arena, uint32_t, code->block_count);
	for (uint32_t rank = 0, end = 0; rank < code->block_count; rank++) {
		if (rank >= end)
			end = wl_end_of_loops(code, rank);
		below[rank] = end;
	}
	return below;
}

struct wl_needed_waits wl_find_needed_waits(struct wl_arena *arena, const struct wl_code *code)
{
	struct search search = {
		.code = code,
		.queues = WL_NEW(arena, uint32_t, code->inst_count),
		.asked = WL_NEW(arena, struct wl_waits, code->inst_count),
		.chunks = WL_ZEROED(arena, struct chunk, howmany(code->inst_count, CHUNK_SIZE)),
		.needed = { WL_NEW(arena, struct wl_waits, code->inst_count),
			    WL_ZEROED(arena, bool, code->inst_count) },
		.steps_left = (size_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS,
		.walk = { .arena = arena, .code = code, .is_forward = true },
	};
	read_code(&search);
	if (!search.has_guards)
		return search.needed;
	search.reached_below = find_reaching_ranks(arena, code);
	/* Backwards, so that a wait is first held to its strictest count, and ends later walks. */
	for (uint32_t b = code->block_count; b--;)
		for (uint32_t i = code->blocks[b].end; i-- > code->blocks[b].first;)
			for (uint32_t left = search.queues[i]; left; left &= left - 1)
				follow_operation(&search, b, i, (enum wl_queue)__builtin_ctz(left));
	return search.steps_left ? search.needed : (struct wl_needed_waits){ 0 };
}
