/*
 * Only code that control flow reaches is decoded, because padding and data lie between and
 * inside functions, and zeros are a valid instruction on gfx9.
 *
 * A call to another function leaves the graph, and that function is checked by itself. A call to
 * a mere label (a Tensile subroutine, or a local function of a stripped object) is followed, and
 * a jump through the link register then leads back behind every such call.
 */
#include "analyzer/flow/trace.h"

#include <stdlib.h>

#include "analyzer/flow/graph.h"
#include "analyzer/flow/jumps.h"
#include "analyzer/isa/decode.h"

enum {
	MOST_FIRST_INSTS = 1 << 20,
	BATCH_WORDS = 256,
	OPERANDS_PER_POOL = 4 * BATCH_WORDS * WL_MAX_OPERANDS,
	/* Unresolved jumps times their possible targets. Tensile has a few hundred. */
	MOST_GUESSED_EDGES = 1 << 20,
};

#define ENDS_BLOCK (WL_BRANCH | WL_JUMP | WL_END)

/* Places are counted in words from the start of the window. */
struct edge {
	uint32_t from, to; /* `from` is the last instruction of a block */
};

struct trouble {
	uint32_t place;
	const char *reason;
};

/* A jump whose target is not computed just before it. */
struct open_jump {
	uint32_t place;
	unsigned pair;
	bool is_call;
	bool has_target;
	size_t addresses_tried;
	struct wl_computed_address link; /* of a call: where it would return to */
};

struct tracer {
	struct wl_arena *arena;
	struct wl_code *code;
	struct wl_callees *callees;

	/* What the bitmaps cover: the function, or its section if control leaves it. */
	struct wl_bytes window;
	uint64_t window_address;
	bool window_too_small;
	uint64_t *decoded, *leaders;

	uint32_t sweep;			/* leaders from here on are found in the bitmap */
	WL_LIST(uint32_t) behind_sweep; /* and the others here */
	uint32_t furthest;
	bool out_of_order;

	WL_LIST(struct wl_inst) insts;

	WL_LIST(uint32_t) entries;
	WL_LIST(struct edge) edges;
	WL_LIST(struct trouble) troubles;
	WL_LIST(struct open_jump) open_jumps;
	size_t guesses;
	struct wl_pc_facts pc;
};

static bool test_bit(const uint64_t *bits, uint32_t n)
{
	return bits[n / 64] >> n % 64 & 1;
}

static void set_bit(uint64_t *bits, uint32_t n)
{
	bits[n / 64] |= UINT64_C(1) << n % 64;
}

static uint32_t place_count(const struct tracer *tracer)
{
	return (uint32_t)(tracer->window.size / 4);
}

static uint32_t place_of(const struct tracer *tracer, const struct wl_inst *inst)
{
	return (uint32_t)((inst->bytes - tracer->window.data) / 4);
}

static uint64_t address_of(const struct tracer *tracer, uint32_t place)
{
	return tracer->window_address + 4 * (uint64_t)place;
}

static void add_trouble(struct tracer *tracer, uint32_t place, const char *reason)
{
	*WL_APPEND(tracer->arena, &tracer->troubles) = (struct trouble){ place, reason };
}

static void add_leader(struct tracer *tracer, uint32_t place)
{
	set_bit(tracer->leaders, place);
	if (place < tracer->sweep && !test_bit(tracer->decoded, place))
		*WL_APPEND(tracer->arena, &tracer->behind_sweep) = place;
}

static bool is_in_section(const struct tracer *tracer, uint64_t address)
{
	const struct wl_section *section = tracer->code->function->section;
	return address - section->address < (section->code.size & ~(size_t)3) &&
	       (address - tracer->window_address) % 4 == 0;
}

static void add_edge(struct tracer *tracer, uint32_t from, uint64_t target)
{
	uint64_t place = (target - tracer->window_address) / 4;
	if (!is_in_section(tracer, target)) {
		add_trouble(tracer, from, "it leads outside the code");
	} else if (place >= place_count(tracer)) {
		tracer->window_too_small = true;
	} else {
		add_leader(tracer, (uint32_t)place);
		*WL_APPEND(tracer->arena, &tracer->edges) = (struct edge){ from, (uint32_t)place };
	}
}

/* Compilers end a function so where they hold the end to be unreachable. */
static bool may_not_return(const struct wl_inst *inst)
{
	return inst->classes & WL_CALL || inst->op == WL_OP_S_TRAP;
}

static void fall_through(struct tracer *tracer, const struct wl_inst *inst)
{
	const struct wl_function *function = tracer->code->function;
	uint64_t next = wl_address(tracer->code, inst) + inst->size;
	bool at_end = next == function->address + function->size || !is_in_section(tracer, next);
	if (!at_end)
		add_edge(tracer, place_of(tracer, inst), next);
	else if (!may_not_return(inst) && !function->is_snippet)
		add_trouble(tracer, place_of(tracer, inst), "it runs past the end of the function");
}

/* Whether control that goes to `target` passes to a function that is checked by itself. */
static bool passes_to_function(struct tracer *tracer, uint64_t target, bool is_call)
{
	const struct wl_function *own = tracer->code->function;
	if (target - own->address < own->size && (target != own->address || !is_call))
		return false;
	const struct wl_function *callee =
		wl_function_at(tracer->code->object, own->section, target);
	if (callee)
		*WL_APPEND(tracer->arena, tracer->callees) = callee;
	return callee || (is_call && !is_in_section(tracer, target));
}

static struct wl_computed_address return_address(const struct tracer *tracer,
						 const struct wl_inst *call)
{
	const struct wl_operand *link = wl_operand(call, WL_DST);
	return (struct wl_computed_address){ .target = wl_address(tracer->code, call) + call->size,
					     .pair = link ? link->reg : WL_NONE };
}

static void transfer(struct tracer *tracer, struct wl_inst *inst, uint64_t target)
{
	bool is_call = inst->classes & WL_CALL;
	bool leaves = passes_to_function(tracer, target, is_call);
	bool conditional = inst->classes & WL_CONDITIONAL;
	bool decided = inst->bytes == tracer->pc.decided_branch;
	if ((conditional && !(decided && tracer->pc.branch_taken)) || (is_call && leaves))
		fall_through(tracer, inst);
	if (decided && !tracer->pc.branch_taken)
		return;
	if (leaves && !conditional)
		inst->classes |= WL_LEAVES;
	if (leaves)
		return;
	add_edge(tracer, place_of(tracer, inst), target);
	if (is_call)
		*WL_APPEND(tracer->arena, &tracer->pc.addresses) = return_address(tracer, inst);
}

static bool computed_target(const struct tracer *tracer, const struct wl_inst *inst,
			    uint64_t *target)
{
	/* Its s_getpc was decoded a moment ago, so the address is among the newest. */
	size_t count = tracer->pc.addresses.count;
	for (size_t n = count; n-- && count - n <= WL_SGPR_END / 2;) {
		if (tracer->pc.addresses.items[n].jump == inst->bytes) {
			*target = tracer->pc.addresses.items[n].target;
			return true;
		}
	}
	return false;
}

static void end_block(struct tracer *tracer, struct wl_inst *inst)
{
	uint64_t target = 0;
	if (inst->classes & WL_END || inst->op == WL_OP_S_RFE_B64 ||
	    inst->op == WL_OP_S_RFE_RESTORE_B64)
		return;
	if (wl_direct_target(tracer->code, inst, &target) ||
	    computed_target(tracer, inst, &target)) {
		transfer(tracer, inst, target);
		return;
	}
	const struct wl_operand *through = wl_operand(inst, WL_SRC0);
	bool is_call = inst->classes & WL_CALL;
	if (is_call || (inst->op == WL_OP_S_SETPC_B64 && through)) {
		*WL_APPEND(tracer->arena, &tracer->open_jumps) =
			(struct open_jump){ .place = place_of(tracer, inst),
					    .pair = through ? through->reg : WL_SGPR_END,
					    .is_call = is_call,
					    .link = return_address(tracer, inst) };
	} else {
		add_trouble(tracer, place_of(tracer, inst),
			    inst->classes & WL_BRANCH ? "the linker has yet to fill in its target"
						      : "its target cannot be worked out");
	}
	if (is_call || inst->classes & WL_CONDITIONAL)
		fall_through(tracer, inst);
}

/* The next place after `place`, within a batch and up to `limit`, where a run has to stop. */
static uint32_t next_stop(const struct tracer *tracer, uint32_t place, uint32_t limit)
{
	if (limit > place + BATCH_WORDS)
		limit = place + BATCH_WORDS;
	for (place++; place < limit; place = (place | 63) + 1) {
		uint64_t ahead =
			(tracer->leaders[place / 64] | tracer->decoded[place / 64]) >> place % 64;
		if (ahead) {
			place += (uint32_t)__builtin_ctzll(ahead);
			break;
		}
	}
	return place < limit ? place : limit;
}

static struct wl_operand *room_for_batch(struct tracer *tracer)
{
	struct wl_arena *arena = tracer->arena;
	struct wl_code *code = tracer->code;
	while (tracer->insts.capacity - tracer->insts.count < BATCH_WORDS)
		tracer->insts.items =
			wl_arena_grow(arena, tracer->insts.items, &tracer->insts.capacity,
				      sizeof(*tracer->insts.items));
	struct wl_operand_pool *pool =
		code->pools.count ? &code->pools.items[code->pools.count - 1] : NULL;
	if (!pool || OPERANDS_PER_POOL - pool->count < BATCH_WORDS * WL_MAX_OPERANDS) {
		pool = WL_APPEND(arena, &code->pools);
		*pool = (struct wl_operand_pool){
			WL_NEW(arena, struct wl_operand, OPERANDS_PER_POOL), 0
		};
	}
	return pool->operands + pool->count;
}

/* Decodes from `place` up to `stop`, and no further than the first instruction that needs care. */
static struct wl_inst *decode_batch(struct tracer *tracer, uint32_t place, uint32_t stop)
{
	struct wl_code *code = tracer->code;
	struct wl_operand *operands = room_for_batch(tracer);
	struct wl_inst *insts = tracer->insts.items + tracer->insts.count;
	struct wl_bytes bytes = { tracer->window.data + 4 * (size_t)place,
				  4 * (size_t)(stop - place) };
	size_t count = wl_decode_run(code->processor, code->wave32, bytes,
				     ENDS_BLOCK | WL_SETS_CONTEXT | WL_UNKNOWN, insts, BATCH_WORDS,
				     operands);
	/* This one reaches across the stop. */
	if (!count &&
	    !wl_decode(code->processor, code->wave32, bytes.data,
		       tracer->window.size - 4 * (size_t)place, &insts[count++], operands))
		return NULL;

	uint64_t classes = 0;
	uint64_t *word = &tracer->decoded[place / 64];
	uint64_t starts = 0;
	unsigned bit = place % 64;
	for (size_t n = 0; n < count; bit += insts[n++].size / 4) {
		if (bit >= 64) {
			*word++ |= starts;
			starts = 0;
			bit -= 64;
		}
		classes |= insts[n].classes;
		starts |= UINT64_C(1) << bit;
	}
	*word |= starts;
	struct wl_inst *last = &insts[count - 1];
	code->classes |= classes;
	code->pools.items[code->pools.count - 1].count +=
		(size_t)(wl_end_of_padding(last) - operands);
	tracer->insts.count += count;
	return last;
}

/* Decodes from `place` to the end of a block, or into code that is decoded already. */
static void decode_run(struct tracer *tracer, uint32_t place)
{
	const struct wl_function *function = tracer->code->function;
	uint64_t function_end = (function->address + function->size - tracer->window_address) / 4;
	uint32_t limit = place < function_end ? (uint32_t)function_end : place_count(tracer);
	tracer->out_of_order |= place < tracer->furthest;

	for (bool goes_on = true; goes_on;) {
		struct wl_inst *last = decode_batch(tracer, place, next_stop(tracer, place, limit));
		if (!last) {
			add_trouble(tracer, place, "its last instruction is cut short");
			break;
		}
		if (last->op == WL_OP_S_GETPC_B64)
			wl_compute_addresses(tracer->arena, tracer->code, last, &tracer->pc);
		if (last->classes & WL_UNKNOWN)
			add_trouble(tracer, place_of(tracer, last), "this is no known instruction");
		place = place_of(tracer, last) + last->size / 4;
		goes_on = false;
		if (last->classes & ENDS_BLOCK)
			end_block(tracer, last);
		else if (place >= limit || test_bit(tracer->leaders, place) ||
			 test_bit(tracer->decoded, place))
			fall_through(tracer, last);
		else
			goes_on = true;
	}
	if (place > tracer->furthest)
		tracer->furthest = place;
}

static void decode_pending(struct tracer *tracer)
{
	while (!tracer->window_too_small) {
		uint32_t place = tracer->sweep;
		if (tracer->behind_sweep.count) {
			place = tracer->behind_sweep.items[--tracer->behind_sweep.count];
		} else if (place < place_count(tracer)) {
			uint64_t ahead = tracer->leaders[place / 64] >> place % 64;
			if (!ahead) {
				tracer->sweep = (place | 63) + 1;
				continue;
			}
			place += (uint32_t)__builtin_ctzll(ahead);
			tracer->sweep = place + 1;
		} else {
			break;
		}
		if (!test_bit(tracer->decoded, place))
			decode_run(tracer, place);
	}
}

/* Sends each open jump to every address that its registers are given anywhere in the function. */
static bool widen_open_jumps(struct tracer *tracer)
{
	size_t edges_before = tracer->edges.count;
	for (size_t j = 0; j < tracer->open_jumps.count; j++) {
		struct open_jump *jump = &tracer->open_jumps.items[j];
		for (; jump->addresses_tried < tracer->pc.addresses.count;
		     jump->addresses_tried++) {
			struct wl_computed_address held =
				tracer->pc.addresses.items[jump->addresses_tried];
			if (tracer->guesses++ == MOST_GUESSED_EDGES)
				add_trouble(tracer, jump->place,
					    "it has too many possible targets");
			if (tracer->guesses > MOST_GUESSED_EDGES)
				return false;
			if (held.pair != jump->pair || (held.jump && !jump->is_call) ||
			    !is_in_section(tracer, held.target) ||
			    passes_to_function(tracer, held.target, jump->is_call))
				continue;
			add_edge(tracer, jump->place, held.target);
			/* After a call that leaves, a jump through the same pair is the function's
			 * own return. */
			if (jump->is_call && !jump->has_target)
				*WL_APPEND(tracer->arena, &tracer->pc.addresses) = jump->link;
			jump->has_target = true;
		}
	}
	return tracer->edges.count > edges_before;
}

static void explore(struct tracer *tracer, uint64_t entry)
{
	uint64_t place = (entry - tracer->window_address) / 4;
	if (place >= place_count(tracer) || test_bit(tracer->decoded, (uint32_t)place))
		return;
	*WL_APPEND(tracer->arena, &tracer->entries) = (uint32_t)place;
	add_leader(tracer, (uint32_t)place);
	do
		decode_pending(tracer);
	while (!tracer->window_too_small && widen_open_jumps(tracer));
}

static void explore_window(struct tracer *tracer, uint64_t address, uint64_t size)
{
	const struct wl_function *function = tracer->code->function;
	const struct wl_section *section = function->section;
	*tracer = (struct tracer){ .arena = tracer->arena,
				   .code = tracer->code,
				   .callees = tracer->callees,
				   .window = { section->code.data + (address - section->address),
					       size },
				   .window_address = address };
	size_t words = place_count(tracer) / 64 + 1;
	tracer->decoded = WL_ZEROED(tracer->arena, uint64_t, words);
	tracer->leaders = WL_ZEROED(tracer->arena, uint64_t, words);
	size_t expected = function->size / 4 + BATCH_WORDS;
	tracer->insts.capacity = expected < MOST_FIRST_INSTS ? expected : MOST_FIRST_INSTS;
	tracer->insts.items = WL_NEW(tracer->arena, struct wl_inst, tracer->insts.capacity);

	explore(tracer, function->address);
	for (size_t n = 0; n < function->entry_count; n++)
		explore(tracer, function->entries[n]);
}

/* Counts the set bits below a place, which turns places into instruction and block numbers. */
struct ranking {
	const uint64_t *bits;
	uint32_t *before_word;
	uint32_t total;
};

static struct ranking rank_bits(const struct tracer *tracer, const uint64_t *bits)
{
	size_t words = place_count(tracer) / 64 + 1;
	struct ranking ranking = { bits, WL_NEW(tracer->arena, uint32_t, words), 0 };
	for (size_t w = 0; w < words; w++) {
		ranking.before_word[w] = ranking.total;
		if (bits[w])
			ranking.total += (uint32_t)__builtin_popcountll(bits[w]);
	}
	return ranking;
}

static uint32_t rank_of(const struct ranking *ranking, uint32_t place)
{
	uint64_t below = ranking->bits[place / 64] & ((UINT64_C(1) << place % 64) - 1);
	return ranking->before_word[place / 64] + (uint32_t)__builtin_popcountll(below);
}

static void sort_insts(struct tracer *tracer, const struct ranking *insts)
{
	struct wl_inst *sorted = WL_NEW(tracer->arena, struct wl_inst, tracer->insts.count);
	for (size_t n = 0; n < tracer->insts.count; n++)
		sorted[rank_of(insts, place_of(tracer, &tracer->insts.items[n]))] =
			tracer->insts.items[n];
	tracer->insts.items = sorted;
	for (size_t n = 1; n < tracer->insts.count; n++)
		if (sorted[n - 1].bytes + sorted[n - 1].size > sorted[n].bytes)
			add_trouble(tracer, place_of(tracer, &sorted[n - 1]),
				    "a branch leads into the middle of it");
}

static struct ranking cut_blocks(struct tracer *tracer, const struct ranking *insts)
{
	size_t words = place_count(tracer) / 64 + 1;
	for (size_t w = 0; w < words; w++)
		tracer->leaders[w] &= tracer->decoded[w];
	struct ranking leaders = rank_bits(tracer, tracer->leaders);

	struct wl_code *code = tracer->code;
	code->blocks = WL_ZEROED(tracer->arena, struct wl_block, leaders.total);
	for (size_t w = 0; w < words; w++)
		for (uint64_t bits = tracer->leaders[w]; bits; bits &= bits - 1)
			code->blocks[code->block_count++].first =
				rank_of(insts, (uint32_t)(w * 64 + (size_t)__builtin_ctzll(bits)));
	for (uint32_t b = 0; b < code->block_count; b++)
		code->blocks[b].end =
			b + 1 < code->block_count ? code->blocks[b + 1].first : code->inst_count;
	for (size_t n = 0; n < tracer->entries.count; n++)
		if (test_bit(tracer->leaders, tracer->entries.items[n]))
			code->blocks[rank_of(&leaders, tracer->entries.items[n])].is_entry = true;
	return leaders;
}

static void connect_blocks(struct tracer *tracer, const struct ranking *leaders)
{
	struct wl_code *code = tracer->code;
	size_t count = 0;
	for (size_t n = 0; n < tracer->edges.count; n++) {
		struct edge edge = tracer->edges.items[n];
		if (!test_bit(tracer->leaders, edge.to))
			continue;
		edge = (struct edge){ rank_of(leaders, edge.from + 1) - 1,
				      rank_of(leaders, edge.to) };
		code->blocks[edge.from].successor_count++;
		tracer->edges.items[count++] = edge;
	}
	/* A backward branch can split a run that was decoded as one. */
	for (uint32_t b = 0; b + 1 < code->block_count; b++) {
		const struct wl_inst *last = &code->insts[code->blocks[b].end - 1];
		if (!code->blocks[b].successor_count && !(last->classes & ENDS_BLOCK) &&
		    last->bytes + last->size == last[1].bytes) {
			code->blocks[b].successor_count++;
			tracer->edges.count = count++;
			*WL_APPEND(tracer->arena, &tracer->edges) = (struct edge){ b, b + 1 };
		}
	}

	uint32_t *pool = WL_NEW(tracer->arena, uint32_t, count);
	uint32_t *next = pool;
	for (uint32_t b = 0; b < code->block_count; b++) {
		code->blocks[b].successors = next;
		next += code->blocks[b].successor_count;
		code->blocks[b].successor_count = 0;
	}
	for (size_t n = 0; n < count; n++) {
		struct wl_block *from = &code->blocks[tracer->edges.items[n].from];
		pool[from->successors - pool + from->successor_count++] = tracer->edges.items[n].to;
	}
}

/* An open jump with no target here is a call or a return, which a kernel cannot make. */
static void close_open_jumps(struct tracer *tracer, const struct ranking *insts)
{
	const struct wl_function *function = tracer->code->function;
	for (size_t j = 0; j < tracer->open_jumps.count; j++) {
		const struct open_jump *jump = &tracer->open_jumps.items[j];
		bool in_label = function->entry_count &&
				address_of(tracer, jump->place) >= function->entries[0];
		if (jump->has_target)
			continue;
		if (function->kernel && !jump->is_call && !in_label)
			add_trouble(tracer, jump->place, "its target cannot be worked out");
		tracer->insts.items[rank_of(insts, jump->place)].classes |= WL_LEAVES;
	}
}

void wl_add_gap(struct wl_arena *arena, struct wl_code *code, uint32_t inst, const char *reason)
{
	*WL_APPEND(arena, &code->gaps) = (struct wl_gap){ inst, reason };
}

void wl_trace(struct wl_arena *arena, struct wl_code *code, struct wl_callees *callees)
{
	const struct wl_function *function = code->function;
	const struct wl_section *section = function->section;
	struct tracer tracer = { .arena = arena, .code = code, .callees = callees };
	explore_window(&tracer, function->address, function->size);
	if (tracer.window_too_small) {
		uint64_t skew = (function->address - section->address) % 4;
		explore_window(&tracer, section->address + skew, section->code.size - skew);
	}

	struct ranking insts = rank_bits(&tracer, tracer.decoded);
	if (tracer.out_of_order)
		sort_insts(&tracer, &insts);
	close_open_jumps(&tracer, &insts);
	code->insts = tracer.insts.items;
	code->inst_count = (uint32_t)tracer.insts.count;
	if (code->classes & (WL_JUMP | WL_CALL) || callees->count)
		code->classes |= WL_LEAVES;
	struct ranking leaders = cut_blocks(&tracer, &insts);
	connect_blocks(&tracer, &leaders);
	wl_link_blocks(arena, code);

	for (size_t n = 0; n < tracer.troubles.count; n++) {
		struct trouble trouble = tracer.troubles.items[n];
		bool decoded = test_bit(tracer.decoded, trouble.place);
		wl_add_gap(arena, code, decoded ? rank_of(&insts, trouble.place) : WL_NONE,
			   trouble.reason);
	}
}
