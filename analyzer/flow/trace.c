/*
 * Only code that control flow reaches is decoded, because padding and data lie between and
 * inside functions, and zeros are a valid instruction on gfx9.
 *
 * Decoding and working out computed jumps take turns until no target is new. A call to a mere
 * label (a Tensile subroutine, or a local function of a stripped object) is part of the graph. A
 * call to another function leaves it, and that function is checked by itself.
 */
#include "analyzer/flow/trace.h"

#include <sys/param.h>

#include "analyzer/flow/blocks.h"
#include "analyzer/flow/calls.h"
#include "analyzer/flow/jumps.h"
#include "analyzer/flow/targets.h"
#include "analyzer/isa/templates.h"

enum {
	MOST_FIRST_INSTS = 1 << 20,
	BATCH_WORDS = 256,
	OPERANDS_PER_POOL = 4 * BATCH_WORDS * WL_MAX_OPERANDS,
	/* Each takes linear time. The coroutines of MIOpen's Winograd Fury take under 40. */
	MOST_ROUNDS = 128,
};

#define ENDS_BLOCK (WL_BRANCH | WL_JUMP | WL_END)

static const char no_target[] = "its target cannot be worked out";

struct trouble {
	uint32_t place;
	const char *reason;
};

/* A jump or call through a register. */
struct computed_jump {
	uint32_t place;
	uint32_t origin; /* the s_getpc of a long jump; WL_NONE if other paths may lead to it */
	WL_LIST(uint64_t) followed;
	bool stays_within;
	struct wl_targets targets;
};

struct tracer {
	struct wl_arena *arena;
	struct wl_code *code;
	struct wl_registers plain_links; /* see wl_find_targets() */

	/* The window is the function, or its section if control leaves it. */
	struct wl_traced traced;
	uint64_t window_address;
	bool window_too_small;
	struct wl_numberings numbers;

	uint32_t sweep;			/* leaders from here on are found in the bitmap */
	WL_LIST(uint32_t) behind_sweep; /* and the others here */
	uint32_t furthest;

	WL_LIST(struct trouble) troubles;
	WL_LIST(struct computed_jump) jumps;
	WL_LIST(struct wl_long_jump) long_jumps;
	size_t settled_jumps; /* so many have targets that only a new way, and no return, can change
			       */
	bool has_new_ways;    /* there are edges but returns that the graph lacks */
	bool takes_pc;	      /* so a register may hold an address in the code */
};

static uint32_t place_count(const struct tracer *tracer)
{
	return (uint32_t)(tracer->traced.window.size / 4);
}

static uint32_t place_of(const struct tracer *tracer, const uint8_t *bytes)
{
	return (uint32_t)((bytes - tracer->traced.window.data) / 4);
}

static void add_trouble(struct tracer *tracer, uint32_t place, const char *reason)
{
	*WL_APPEND(tracer->arena, &tracer->troubles) = (struct trouble){ place, reason };
}

static void add_leader(struct tracer *tracer, uint32_t place)
{
	tracer->traced.leaders[place / 64] |= UINT64_C(1) << place % 64;
	if (place < tracer->sweep && !wl_has_place(tracer->traced.decoded, place))
		*WL_APPEND(tracer->arena, &tracer->behind_sweep) = place;
}

static bool is_in_section(const struct tracer *tracer, uint64_t address)
{
	const struct wl_section *section = tracer->code->function->section;
	uint64_t offset = address - section->address;
	return offset < section->code.size && section->code.size - offset >= 4 &&
	       (address - tracer->window_address) % 4 == 0;
}

static void add_edge(struct tracer *tracer, uint32_t from, uint64_t target, enum wl_edge_kind kind)
{
	uint64_t place = (target - tracer->window_address) / 4;
	if (place >= place_count(tracer) && tracer->code->is_excerpt) {
		tracer->code->was_cut = true;
	} else if (!is_in_section(tracer, target)) {
		add_trouble(tracer, from, "it leads outside the code");
	} else if (place >= place_count(tracer)) {
		tracer->window_too_small = true;
	} else {
		add_leader(tracer, (uint32_t)place);
		tracer->has_new_ways = true;
		*WL_APPEND(tracer->arena, &tracer->traced.edges) =
			(struct wl_traced_edge){ from, (uint32_t)place, kind };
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
	if (!at_end || tracer->code->is_excerpt)
		add_edge(tracer, place_of(tracer, inst->bytes), next, WL_FLOWS_TO);
	else if (!may_not_return(inst) && !function->is_snippet)
		add_trouble(tracer, place_of(tracer, inst->bytes),
			    "it runs past the end of the function");
}

static bool is_call(const struct tracer *tracer, const struct wl_inst *inst)
{
	return inst->classes & WL_CALL && !wl_holds(&tracer->plain_links, wl_link_register(inst));
}

/* False if control passes to other code than the function's. */
static bool lead_to(struct tracer *tracer, const struct wl_inst *inst, uint64_t target)
{
	struct wl_code *code = tracer->code;
	const struct wl_function *own = code->function;
	uint32_t place = place_of(tracer, inst->bytes);
	bool calls = is_call(tracer, inst);
	if (target - own->address >= own->size || (target == own->address && calls)) {
		const struct wl_function *other =
			wl_function_at(code->object, own->section, target);
		/* Until the instructions are numbered, its place stands for it. */
		if (other)
			*WL_APPEND(tracer->arena, &code->calls_out) =
				(struct wl_call_out){ place, other };
		if (other || (calls && !is_in_section(tracer, target)))
			return false;
	}
	add_edge(tracer, place, target, calls ? WL_CALLS : WL_FLOWS_TO);
	return true;
}

/* A long jump's s_getpc was decoded a moment ago, unless a branch on the way has led far. */
static size_t first_recent_long_jump(const struct tracer *tracer)
{
	return tracer->long_jumps.count - MIN(tracer->long_jumps.count, 2);
}

static const struct wl_long_jump *long_jump_with(const struct tracer *tracer,
						 const struct wl_inst *inst)
{
	for (size_t n = tracer->long_jumps.count; n-- > first_recent_long_jump(tracer);) {
		const struct wl_long_jump *found = &tracer->long_jumps.items[n];
		if (found->jump == inst->bytes || found->branch == inst->bytes)
			return found;
	}
	return NULL;
}

static void follow_target(struct tracer *tracer, struct computed_jump *jump,
			  const struct wl_inst *inst, uint64_t target)
{
	for (size_t n = 0; n < jump->followed.count; n++)
		if (jump->followed.items[n] == target)
			return;
	*WL_APPEND(tracer->arena, &jump->followed) = target;
	jump->stays_within |= lead_to(tracer, inst, target);
}

static void end_block(struct tracer *tracer, struct wl_inst *inst)
{
	if (inst->classes & WL_END || inst->op == WL_OP_S_RFE_B64 ||
	    inst->op == WL_OP_S_RFE_RESTORE_B64)
		return;
	const struct wl_long_jump *known = long_jump_with(tracer, inst);
	bool is_conditional = inst->classes & WL_CONDITIONAL;
	tracer->takes_pc |= (inst->classes & WL_CALL) != 0;
	if (is_call(tracer, inst) || (is_conditional && !(known && known->is_taken)))
		fall_through(tracer, inst);
	if (is_conditional && known && !known->is_taken)
		return;

	uint64_t target = 0;
	uint32_t place = place_of(tracer, inst->bytes);
	if (wl_direct_target(tracer->code, inst, &target)) {
		if (!lead_to(tracer, inst, target) && !is_conditional)
			inst->classes |= WL_LEAVES;
	} else if (wl_jump_register(inst)) {
		struct computed_jump *jump = WL_APPEND(tracer->arena, &tracer->jumps);
		*jump = (struct computed_jump){ .place = place,
						.origin = known ? place_of(tracer, known->origin)
								: WL_NONE };
		if (known)
			follow_target(tracer, jump, inst, known->target);
	} else if (is_call(tracer, inst)) {
		inst->classes |= WL_LEAVES;
	} else {
		add_trouble(tracer, place,
			    inst->classes & WL_BRANCH ? "the linker has yet to fill in its target"
						      : no_target);
	}
}

/*
 * The next place after `place`, within a batch and up to `limit`, where a run has to stop. What
 * follows the branch within a long jump may not be reachable.
 */
static uint32_t next_stop(const struct tracer *tracer, uint32_t place, uint32_t limit)
{
	limit = MIN(limit, place + BATCH_WORDS);
	for (size_t n = first_recent_long_jump(tracer); n < tracer->long_jumps.count; n++) {
		const uint8_t *branch = tracer->long_jumps.items[n].branch;
		if (branch && place_of(tracer, branch) >= place && place_of(tracer, branch) < limit)
			limit = place_of(tracer, branch) + 1;
	}
	for (place++; place < limit; place = (place | 63) + 1) {
		uint64_t ahead = tracer->traced.decoded[place / 64] >> place % 64;
		if (ahead) {
			place += (uint32_t)__builtin_ctzll(ahead);
			break;
		}
	}
	return MIN(place, limit);
}

static struct wl_operand_pool *pool_for_batch(struct tracer *tracer)
{
	struct wl_arena *arena = tracer->arena;
	struct wl_code *code = tracer->code;
	struct wl_operand_pool *pool =
		code->pools.count ? &code->pools.items[code->pools.count - 1] : NULL;
	if (!pool || OPERANDS_PER_POOL - pool->count < BATCH_WORDS * WL_MAX_OPERANDS) {
		pool = WL_APPEND(arena, &code->pools);
		*pool = (struct wl_operand_pool){
			WL_NEW(arena, struct wl_operand, OPERANDS_PER_POOL), 0
		};
	}
	return pool;
}

/* Decodes from `place` up to `stop` at most, and leaves only the last instruction to be followed.
 */
static struct wl_inst *decode_batch(struct tracer *tracer, wl_inst_list *list, uint32_t place,
				    uint32_t stop)
{
	struct wl_code *code = tracer->code;
	struct wl_traced *traced = &tracer->traced;
	struct wl_operand_pool *pool = pool_for_batch(tracer);
	wl_make_room_for(tracer->arena, list, stop - place);
	struct wl_inst *first = list->items + list->count;
	struct wl_inst *branches[BATCH_WORDS];
	struct wl_stream stream = { .templates = code->templates,
				    .processor = code->processor,
				    .wave32 = code->wave32,
				    .code = traced->window,
				    .starts = traced->decoded,
				    .inst = first,
				    .operands = pool->operands + pool->count,
				    .branches = branches };
	wl_decode_stream(&stream, place, stop);
	code->classes |= stream.classes;
	pool->count = (size_t)(stream.operands - pool->operands);
	list->count += (size_t)(stream.inst - first);
	if (stream.inst == first)
		return NULL;
	struct wl_inst *last = stream.inst - 1;
	for (struct wl_inst **branch = branches; branch != stream.branches && *branch != last;
	     branch++)
		end_block(tracer, *branch);
	return last;
}

/* Decodes from `place` to where control does not go on, or into code that is decoded already. */
static void decode_run(struct tracer *tracer, uint32_t place)
{
	const struct wl_function *function = tracer->code->function;
	uint64_t function_end = (function->address + function->size - tracer->window_address) / 4;
	uint32_t limit = place < function_end ? (uint32_t)function_end : place_count(tracer);
	wl_inst_list *list =
		place < tracer->furthest ? &tracer->traced.late : &tracer->traced.insts;

	for (bool goes_on = true; goes_on;) {
		struct wl_inst *last =
			decode_batch(tracer, list, place, next_stop(tracer, place, limit));
		if (!last) {
			add_trouble(tracer, place, "its last instruction is cut short");
			break;
		}
		struct wl_long_jump found;
		tracer->takes_pc |= last->op == WL_OP_S_GETPC_B64;
		if (last->op == WL_OP_S_GETPC_B64 && wl_find_long_jump(tracer->code, last, &found))
			*WL_APPEND(tracer->arena, &tracer->long_jumps) = found;
		if (last->classes & WL_UNKNOWN)
			add_trouble(tracer, place_of(tracer, last->bytes),
				    "this is no known instruction");
		place = place_of(tracer, last->bytes) + last->size / 4;
		goes_on = false;
		if (last->classes & ENDS_BLOCK)
			end_block(tracer, last);
		else if (place >= limit || wl_has_place(tracer->traced.decoded, place))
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
			uint64_t ahead = (tracer->traced.leaders[place / 64] &
					  ~tracer->traced.decoded[place / 64]) >>
					 place % 64;
			if (!ahead) {
				tracer->sweep = (place | 63) + 1;
				continue;
			}
			place += (uint32_t)__builtin_ctzll(ahead);
			tracer->sweep = place + 1;
		} else {
			break;
		}
		if (!wl_has_place(tracer->traced.decoded, place))
			decode_run(tracer, place);
	}
}

static struct wl_inst *inst_at(const struct tracer *tracer, uint32_t place)
{
	return &tracer->code->insts[wl_number_at(&tracer->numbers.insts, place)];
}

/* Whether the only way to a long jump is from its s_getpc. */
static bool comes_from_origin(const struct tracer *tracer, const struct computed_jump *jump)
{
	if (jump->origin == WL_NONE)
		return false;
	const struct wl_block *blocks = tracer->code->blocks;
	uint32_t own = wl_block_at(&tracer->numbers, jump->place);
	uint32_t origin = wl_block_at(&tracer->numbers, jump->origin);
	return own == origin ||
	       (blocks[own].backward_count == 1 && blocks[own].backward[0] == origin);
}

/* Not so for one that lies inside another instruction, which is reported as a gap. */
static bool ends_its_block(const struct tracer *tracer, const struct computed_jump *jump)
{
	const struct wl_block *block =
		&tracer->code->blocks[wl_block_at(&tracer->numbers, jump->place)];
	return inst_at(tracer, jump->place) == &tracer->code->insts[block->end - 1];
}

static void make_graph(struct tracer *tracer)
{
	if (tracer->has_new_ways) {
		tracer->numbers = wl_cut_blocks(tracer->arena, &tracer->traced, tracer->code);
		tracer->has_new_ways = false;
		tracer->settled_jumps = 0;
	}
	if (!wl_link_calls(tracer->arena, tracer->code))
		add_trouble(tracer, WL_NONE, "its calls have too many targets to follow");
}

/* Without a better answer, a jump that only calls lead to is taken to be their return. */
static bool is_return(const struct tracer *tracer, const struct computed_jump *jump,
		      const struct wl_block *block, struct wl_targets targets)
{
	return !(inst_at(tracer, jump->place)->classes & WL_CALL) &&
	       (targets.returns || (targets.may_be_any && block->rank < tracer->code->main_rank));
}

/* A new target is a new leader, which puts wl_block_at() out until the graph is made again. */
static void follow_targets(struct tracer *tracer, struct computed_jump *jump,
			   struct wl_block *block, struct wl_targets targets)
{
	targets.returns = is_return(tracer, jump, block, targets) || jump->targets.returns;
	block->returns |= targets.returns && tracer->code->classes & WL_CALL;
	if (targets.returns && !jump->targets.returns)
		*WL_APPEND(tracer->arena, &tracer->traced.edges) =
			(struct wl_traced_edge){ jump->place, 0, WL_RETURNS };
	for (size_t n = 0; n < targets.count; n++)
		follow_target(tracer, jump, inst_at(tracer, jump->place), targets.addresses[n]);
	jump->targets = targets;
}

/* False if calls that have been traced turn out to be plain jumps. */
static bool follow_computed_jumps(struct tracer *tracer)
{
	struct computed_jump **open =
		WL_NEW(tracer->arena, struct computed_jump *, tracer->jumps.count);
	uint32_t *blocks = WL_NEW(tracer->arena, uint32_t, tracer->jumps.count);
	size_t count = 0;
	for (size_t n = 0; n < tracer->jumps.count; n++) {
		struct computed_jump *jump = &tracer->jumps.items[n];
		if (!tracer->takes_pc || !ends_its_block(tracer, jump)) {
			jump->targets.may_be_any = true;
		} else if (!comes_from_origin(tracer, jump)) {
			blocks[count] = wl_block_at(&tracer->numbers, jump->place);
			open[count++] = jump;
		}
	}
	if (count == tracer->settled_jumps)
		return true;
	struct wl_registers plain_links = tracer->plain_links;
	struct wl_found_targets targets =
		wl_find_targets(tracer->arena, tracer->code, blocks, count, &plain_links);
	if (wl_include_all(&tracer->plain_links, &plain_links))
		return false;
	for (size_t n = 0; n < count; n++)
		follow_targets(tracer, open[n], &tracer->code->blocks[blocks[n]], targets.items[n]);
	tracer->settled_jumps = targets.depend_on_returns ? 0 : count;
	return true;
}

static void add_entry(struct tracer *tracer, uint64_t entry)
{
	uint64_t place = (entry - tracer->window_address) / 4;
	if (place >= place_count(tracer) || wl_has_place(tracer->traced.decoded, (uint32_t)place))
		return;
	*WL_APPEND(tracer->arena, &tracer->traced.entries) = (uint32_t)place;
	add_leader(tracer, (uint32_t)place);
	decode_pending(tracer);
}

static void start(struct tracer *tracer, uint64_t address, uint64_t size)
{
	struct wl_code *code = tracer->code;
	const struct wl_section *section = code->function->section;
	*tracer = (struct tracer){
		.arena = tracer->arena,
		.code = code,
		.plain_links = tracer->plain_links,
		.traced.window = { section->code.data + (address - section->address), size },
		.window_address = address,
		.has_new_ways = true,
	};
	code->classes = 0;
	code->pools.count = code->calls_out.count = 0;
	struct wl_traced *traced = &tracer->traced;
	size_t words = place_count(tracer) / 64 + 1;
	traced->decoded = WL_ZEROED(tracer->arena, uint64_t, words);
	traced->leaders = WL_ZEROED(tracer->arena, uint64_t, words);
	size_t expected = code->function->size / 4 + BATCH_WORDS;
	traced->insts.capacity = expected < MOST_FIRST_INSTS ? expected : MOST_FIRST_INSTS;
	traced->insts.items = WL_NEW(tracer->arena, struct wl_inst, traced->insts.capacity);

	add_entry(tracer, code->function->address);
	for (size_t n = 0; n < code->function->entry_count; n++)
		add_entry(tracer, code->function->entries[n]);
}

/* False if it has to start again. */
static bool explore(struct tracer *tracer)
{
	for (unsigned round = 1; !tracer->window_too_small; round++) {
		make_graph(tracer);
		if (round == MOST_ROUNDS) {
			add_trouble(tracer, WL_NONE, "its computed jumps are too many to follow");
			return true;
		}
		size_t edges = tracer->traced.edges.count;
		if (!follow_computed_jumps(tracer))
			return false;
		if (tracer->traced.edges.count == edges && !tracer->window_too_small)
			return true;
		decode_pending(tracer);
	}
	return false;
}

/* A kernel has nowhere to return to, and no function to end in. */
static void close_jump(struct tracer *tracer, const struct computed_jump *jump)
{
	struct wl_code *code = tracer->code;
	struct wl_inst *inst = inst_at(tracer, jump->place);
	bool is_in_main =
		code->blocks[wl_block_at(&tracer->numbers, jump->place)].rank >= code->main_rank;
	bool is_unknown = jump->targets.may_be_any && (is_in_main || !jump->targets.returns);
	if (!jump->stays_within && (is_in_main || !jump->targets.returns))
		inst->classes |= WL_LEAVES;
	if (jump->targets.may_be_near || (code->function->kernel && !(inst->classes & WL_CALL) &&
					  is_unknown && !jump->followed.count))
		add_trouble(tracer, jump->place, no_target);
	else if (is_unknown && !wl_is_return(inst))
		code->blind_jump = (uint32_t)(inst - code->insts);
}

void wl_trace(struct wl_arena *arena, struct wl_code *code)
{
	const struct wl_function *function = code->function;
	const struct wl_section *section = function->section;
	struct tracer tracer = { .arena = arena, .code = code };
	uint64_t skew = (function->address - section->address) % 4;
	bool needs_section = false;
	do {
		needs_section |= tracer.window_too_small;
		start(&tracer, needs_section ? section->address + skew : function->address,
		      needs_section ? section->code.size - skew : function->size);
	} while (!explore(&tracer));

	code->blind_jump = WL_NONE;
	for (size_t n = 0; n < tracer.jumps.count; n++)
		close_jump(&tracer, &tracer.jumps.items[n]);
	for (size_t n = 0; n < code->calls_out.count; n++)
		code->calls_out.items[n].inst =
			wl_number_at(&tracer.numbers.insts, code->calls_out.items[n].inst);
	for (uint32_t b = 0; b < code->block_count; b++)
		code->classes |= code->insts[code->blocks[b].end - 1].classes;
	/* What a callee's own calls do is known only now. */
	if (code->classes & WL_LEAVES)
		wl_link_calls(arena, code);

	for (uint32_t b = 1; b < code->block_count; b++) {
		const struct wl_inst *before = &code->insts[code->blocks[b].first - 1];
		if (before->bytes + before->size > before[1].bytes)
			wl_add_gap(arena, code, code->blocks[b].first - 1,
				   "a branch leads into the middle of it");
	}
	for (size_t n = 0; n < tracer.troubles.count; n++) {
		struct trouble trouble = tracer.troubles.items[n];
		bool is_decoded = trouble.place != WL_NONE &&
				  wl_has_place(tracer.traced.decoded, trouble.place);
		wl_add_gap(arena, code,
			   is_decoded ? wl_number_at(&tracer.numbers.insts, trouble.place)
				      : WL_NONE,
			   trouble.reason);
	}
}
