#include "hazards/ordering/polls.h"

#include "analyzer/flow/loops.h"
#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
#include "analyzer/isa/operation.h"
#include "analyzer/values/slice.h"
#include "hazards/ordering/caches.h"

/* A loop that does more than this is at work, and not waiting. */
enum {
	MOST_BLOCKS = 16,
	MOST_INSTRUCTIONS = 96,
	MOST_AROUND_CACHED_LOAD = 24,
	LONGEST_BRANCH = 256, /* in instructions; other code may lie among the blocks */
};
#define WORK (WL_MFMA | WL_WMMA | WL_LDS_DMA | WL_TENSOR | WL_CALL | WL_JUMP)

struct body {
	const struct wl_code *code;
	uint32_t blocks[MOST_BLOCKS]; /* by rank */
	uint32_t block_count, inst_count;
	bool is_at_work;
	struct wl_registers changing; /* from one trip to the next, as a block starts */
};

static bool reads_any(const struct wl_inst *inst, const struct wl_registers *set)
{
	WL_FOR_USES(use, inst)
		if (use->role != WL_OLD && use->reg != WL_EXEC && wl_holds_operand(set, *use))
			return true;
	return false;
}

static void put_results(struct wl_registers *set, const struct wl_inst *inst, bool held)
{
	WL_FOR_DEFS(def, inst)
		wl_put_operand(set, *def, held);
}

static bool result_changes(const struct wl_inst *inst, const struct wl_registers *changing)
{
	return !(inst->classes & (WL_VALU | WL_SALU)) || reads_any(inst, changing);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `inst` is a name that it declares. */
#define FOR_BODY(inst, body)                                                                       \
	for (uint32_t b_ = 0; b_ < (body)->block_count; b_++)                                      \
		for (const struct wl_inst *inst =                                                  \
			     (body)->code->insts + (body)->code->blocks[(body)->blocks[b_]].first; \
		     inst != (body)->code->insts + (body)->code->blocks[(body)->blocks[b_]].end;   \
		     inst++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool may_be_flag_read(const struct wl_inst *inst)
{
	return wl_is_global_access(inst) && inst->defs && !(inst->classes & WL_FLOAT_ATOMIC) &&
	       4 * inst->operands->count <= WL_WIDEST_FLAG;
}

/* Lane masks gather the lanes that are done, and so change on each trip of any poll. */
static bool combines_conditions(const struct wl_inst *inst)
{
	struct wl_operation operation;
	return inst->classes & WL_SALU && wl_operation_of(inst, false, &operation) &&
	       (operation.shape == WL_SAVES_EXEC || operation.shape == WL_SELECTS ||
		(operation.first >= WL_AND && operation.first <= WL_OR_NOT));
}

static bool follows_from(const struct wl_inst *inst, const struct wl_registers *derived,
			 const struct wl_registers *changing)
{
	bool has_derived = false;
	bool has_other = false;
	WL_FOR_USES(use, inst) {
		if (wl_holds_operand(derived, *use))
			has_derived = true;
		else if (use->role != WL_OLD && use->reg != WL_EXEC)
			has_other |= wl_holds_operand(changing, *use);
	}
	return has_derived && (!has_other || combines_conditions(inst));
}

static bool leaves(const struct body *body, const struct wl_block *block)
{
	unsigned inside = 0;
	for (uint32_t s = 0; s < block->successor_count; s++)
		for (uint32_t b = 0; b < body->block_count; b++)
			inside += body->blocks[b] == block->successors[s];
	return inside < block->successor_count;
}

/* Goes once round the loop from `read`, which is in the block at `place`. */
static bool decides_exit(const struct body *body, uint32_t place, const struct wl_inst *read)
{
	const struct wl_code *code = body->code;
	/* A compiler may turn the exit into a mask, which a branch on the value then sets. */
	bool any_branch = !wl_caches_read(code->processor, read);
	struct wl_registers derived = { 0 };
	for (uint32_t n = 0; n <= body->block_count; n++) {
		const struct wl_block *block =
			&code->blocks[body->blocks[(place + n) % body->block_count]];
		struct wl_registers changing = body->changing;
		for (uint32_t i = block->first; i < block->end; i++) {
			const struct wl_inst *inst = &code->insts[i];
			if (inst == read && reads_any(inst, &changing))
				return false;
			put_results(&derived, inst,
				    inst == read || (!(inst->classes & (WL_LOAD | WL_ATOMIC)) &&
						     follows_from(inst, &derived, &changing)));
			put_results(&changing, inst, result_changes(inst, &changing));
		}
		unsigned tested = wl_tested_register(code, block);
		if (tested && wl_holds(&derived, tested) && (any_branch || leaves(body, block)))
			return true;
	}
	return false;
}

static inline bool is_arithmetic(const struct wl_inst *inst)
{
	return inst->classes & WORK || (inst->classes & (WL_READS_MODE | WL_COMPARE | WL_VALU)) ==
					       (WL_READS_MODE | WL_VALU);
}

/* Whether it may give a loop of that size the look of a poll. This is the quick test. */
static inline bool suggests_poll(const struct wl_code *code, const struct wl_inst *inst,
				 uint32_t size)
{
	if (!(inst->classes & (WL_LOAD | WL_ATOMIC | WL_CACHE_CONTROL)) || inst->classes & WL_DS)
		return false;
	return inst->classes & WL_CACHE_CONTROL ||
	       (may_be_flag_read(inst) &&
		(size <= MOST_AROUND_CACHED_LOAD || !wl_caches_read(code->processor, inst)));
}

/* Some backward branch spans each instruction of a loop. Most functions end their search here. */
static bool may_have_poll(const struct wl_code *code)
{
	for (const struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++)
		for (uint32_t s = 0; s < block->successor_count; s++) {
			if (code->blocks + block->successors[s] > block)
				continue;
			uint32_t first = code->blocks[block->successors[s]].first;
			uint32_t size = block->end - first;
			bool suggests = false;
			/* In a loop of one block, all that is spanned belongs to it. */
			bool is_whole = first == block->first;
			uint32_t i = first;
			for (; size <= LONGEST_BRANCH && i < block->end &&
			       !(is_whole && is_arithmetic(&code->insts[i]));
			     i++)
				suggests |= suggests_poll(code, &code->insts[i], size);
			if (suggests && i == block->end)
				return true;
		}
	return false;
}

static bool only_waits(const struct body *body)
{
	bool reads = false;
	FOR_BODY(inst, body)
	{
		if (is_arithmetic(inst) || (wl_is_global_write(inst) && !may_be_flag_read(inst)))
			return false;
		reads |= suggests_poll(body->code, inst, body->inst_count);
	}
	return reads;
}

/*
 * A load with no scope is usually just one that a compiler has left in a search. It is taken for a
 * poll only if every trip runs it, and loads nothing but flags.
 */
static bool is_whole_purpose(const struct body *body, uint32_t place, size_t polls_in_loop)
{
	size_t loads = 0;
	FOR_BODY(inst, body)
	loads += (inst->classes & (WL_LOAD | WL_ATOMIC)) != 0;
	bool forks = false;
	for (uint32_t b = 0; b < place; b++) {
		const struct wl_block *block = &body->code->blocks[body->blocks[b]];
		forks |= block->successor_count > 1 && !leaves(body, block);
	}
	return loads == polls_in_loop && (!forks || place + 1 == body->block_count);
}

static void find_in_loop(struct wl_arena *arena, struct body *body, struct wl_polls *polls)
{
	const struct wl_code *code = body->code;
	struct wl_registers written = { 0 };
	unsigned invalidated = 0;
	FOR_BODY(inst, body)
	{
		put_results(&written, inst, true);
		if (inst->classes & WL_CACHE_CONTROL)
			invalidated |= wl_caches_invalidated(code->processor, inst);
	}
	FOR_BODY(inst, body)
	if (result_changes(inst, &written))
		put_results(&body->changing, inst, true);
	size_t first = polls->count;
	uint32_t last_cached = WL_NONE;
	for (uint32_t place = 0; place < body->block_count; place++) {
		const struct wl_block *block = &code->blocks[body->blocks[place]];
		for (uint32_t i = block->first; i < block->end; i++)
			if (may_be_flag_read(&code->insts[i]) &&
			    decides_exit(body, place, &code->insts[i])) {
				*WL_APPEND(arena, polls) = (struct wl_poll){ i, invalidated };
				if (wl_caches_read(code->processor, &code->insts[i]) & ~invalidated)
					last_cached = place;
			}
	}
	if (last_cached != WL_NONE && !is_whole_purpose(body, last_cached, polls->count - first))
		polls->count = first;
}

static void take_in(struct body *body, uint32_t block)
{
	body->inst_count += body->code->blocks[block].end - body->code->blocks[block].first;
	body->is_at_work |=
		body->block_count == MOST_BLOCKS || body->inst_count > MOST_INSTRUCTIONS;
	if (!body->is_at_work)
		body->blocks[body->block_count++] = block;
}

struct wl_polls wl_find_polls(struct wl_arena *arena, const struct wl_code *code)
{
	struct wl_polls polls = { 0 };
	if (!code->has_cycle || !may_have_poll(code))
		return polls;
	struct wl_loops loops = wl_find_loops(arena, code);
	struct body *bodies = WL_NEW(arena, struct body, loops.count);
	for (uint32_t n = 0; n < loops.count; n++)
		bodies[n] = (struct body){ .code = code };
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		uint32_t block = code->order[rank];
		/* A poll may pause in a loop of its own, but nests no deeper. */
		uint32_t loop = loops.innermost[block];
		for (unsigned depth = 0; depth < 3 && loop != WL_NONE; depth++) {
			bodies[loop].is_at_work |= depth == 2;
			take_in(&bodies[loop], block);
			loop = loops.loops[loop].parent;
		}
	}
	for (uint32_t n = 0; n < loops.count; n++)
		if (!bodies[n].is_at_work && only_waits(&bodies[n]))
			find_in_loop(arena, &bodies[n], &polls);
	return polls;
}

static bool tests_equality(const struct wl_inst *inst)
{
	struct wl_operation operation;
	return wl_operation_of(inst, false, &operation) && operation.shape == WL_COMPARES &&
	       (operation.first == WL_EQUAL || operation.first == WL_UNEQUAL);
}

static bool addresses_by(const struct wl_inst *inst, const struct wl_registers *set)
{
	WL_FOR_USES(use, inst)
		if (use->role >= WL_ADDRESS && use->role <= WL_RESOURCE &&
		    wl_holds_operand(set, *use))
			return true;
	return false;
}

bool wl_counts_arrivals(const struct wl_code *code, uint32_t atomic)
{
	const struct wl_inst *inst = &code->insts[atomic];
	const struct wl_operand *data = wl_operand(inst, WL_DATA);
	/* A compare-and-swap has twice as much data as result. */
	if (!may_be_flag_read(inst) || !data || data->count != inst->operands->count)
		return false;
	/* The number, and what follows from testing it; and whether each was put into LDS. */
	struct wl_registers count = { 0 };
	struct wl_registers answer = { 0 };
	bool shared_count = false;
	bool shared_answer = false;
	bool branches = false;
	put_results(&count, inst, true);
	struct wl_registers followed = count; /* both sets together */
	for (uint32_t i = atomic + 1; i < code->inst_count && i < atomic + MOST_INSTRUCTIONS; i++) {
		inst = &code->insts[i];
		if (!(inst->classes & WL_DS) && !wl_holds_any_operand(&followed, inst))
			continue;
		bool has_count = reads_any(inst, &count);
		bool has_answer = reads_any(inst, &answer);
		if (wl_is_global_access(inst) && addresses_by(inst, &count))
			return false;
		if (inst->classes & WL_DS && inst->classes & WL_STORE) {
			shared_count |= has_count;
			shared_answer |= has_answer;
		} else if (inst->classes & WL_DS && inst->classes & WL_LOAD && !branches) {
			has_count |= shared_count;
			has_answer |= shared_answer;
		} else if (has_count && tests_equality(inst)) {
			has_count = false;
			has_answer = true;
		}
		put_results(&count, inst, has_count);
		put_results(&answer, inst, has_answer);
		put_results(&followed, inst, has_count || has_answer);
		branches |= (inst->classes & WL_CONDITIONAL && has_answer) ||
			    wl_holds(&answer, WL_EXEC);
	}
	return branches;
}
