#include "analyzer/values/paths.h"

#include "analyzer/flow/graph.h"
#include "analyzer/isa/operation.h"
#include "analyzer/values/terms.h"
#include "analyzer/values/unfold.h"

/* If the copies have not been sorted into classes after so many rounds, all of them are kept. */
enum {
	MAX_SORTING_ROUNDS = 16
};

struct pruner {
	struct wl_terms terms; /* first, as the context of the domain */
	struct wl_unfolding unfolding;

	/* The current state, beside the registers. */
	struct wl_facts facts;
	uint32_t latest_birth; /* younger terms do not cross the current edge */
};

static const struct wl_term *surviving(const struct pruner *pruner, const struct wl_term *term)
{
	return term && term->birth <= pruner->latest_birth ? term : NULL;
}

static const struct wl_term *current_term(const struct pruner *pruner, unsigned reg)
{
	return surviving(pruner, wl_live_value(&pruner->unfolding.evaluator, reg));
}

/*
 * An atom stands for a new number when its instruction runs again, which takes an edge back to
 * its rank or an earlier one. And a fact is of no use once no live register leads to it.
 */
static void prepare_to_cross(struct pruner *pruner, const struct wl_block *from, uint32_t to)
{
	const struct wl_evaluator *evaluator = &pruner->unfolding.evaluator;
	uint32_t rank = evaluator->code->blocks[to].rank;
	pruner->latest_birth = rank <= from->rank ? rank : UINT32_MAX;

	uint64_t live_atoms = 0;
	size_t count = 0;
	const struct wl_live_register *live = wl_live_registers(evaluator->slice, to, &count);
	for (size_t i = 0; i < count; i++) {
		const struct wl_term *term = current_term(pruner, live[i].reg);
		live_atoms |= term ? term->atoms : 0;
	}
	struct wl_facts *facts = &pruner->facts;
	unsigned kept = 0;
	for (unsigned i = 0; i < facts->count; i++) {
		const struct wl_term *subject = surviving(pruner, facts->items[i].subject);
		if (subject && !(subject->atoms & ~live_atoms))
			facts->items[kept++] = facts->items[i];
	}
	facts->count = kept;
	facts->presumed_set = NULL;
}

static void begin(void *context, uint32_t block)
{
	(void)block;
	struct pruner *pruner = context;
	pruner->facts = (struct wl_facts){ 0 };
	pruner->latest_birth = UINT32_MAX;
}

static void visit(void *context, struct wl_copy *copy)
{
	struct pruner *pruner = context;
	struct wl_evaluator *evaluator = &pruner->unfolding.evaluator;
	const struct wl_block *block = &evaluator->code->blocks[copy->block];
	pruner->terms.now = block->rank + 1;
	wl_evaluator_run(evaluator, block->end);
	const struct wl_term *taken = wl_evaluator_branch(evaluator, block);

	/* LLVM branches on `exec & mask` for a uniform mask, and only where some lane is active. */
	struct wl_facts facts = *(const struct wl_facts *)copy->state;
	if (wl_tested_register(evaluator->code, block) == WL_VCC) {
		const struct wl_term *any_lane = wl_evaluator_any_lane(evaluator, WL_EXEC);
		facts.presumed_set = any_lane ? any_lane->subject : NULL;
	}
	enum wl_truth truth = wl_truth_of(&facts, taken);
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		if (truth == (edge ? WL_FALSE : WL_TRUE))
			continue;
		pruner->facts = facts;
		wl_learn(&pruner->facts, taken, edge == 1);
		prepare_to_cross(pruner, block, block->successors[edge]);
		wl_flow_on(&pruner->unfolding, copy, edge);
	}
}

/* Two different unknowns are not worth a copy. */
static bool can_decide_a_branch(const struct wl_term *term)
{
	return term && (term->kind == WL_TERM_CONSTANT || term->kind == WL_TERM_CHOICE);
}

static bool fits(void *context, const struct wl_copy *copy)
{
	const struct pruner *pruner = context;
	const struct wl_facts *facts = copy->state;
	if (facts->count != pruner->facts.count)
		return false;
	for (unsigned i = 0; i < facts->count; i++)
		if (!wl_has_fact(&pruner->facts, &facts->items[i]))
			return false;
	size_t count = 0;
	const struct wl_live_register *live =
		wl_live_registers(pruner->unfolding.evaluator.slice, copy->block, &count);
	for (size_t i = 0; i < count; i++) {
		const struct wl_term *held = copy->cells[i].value;
		const struct wl_term *arriving = current_term(pruner, live[i].reg);
		if (held != arriving &&
		    (can_decide_a_branch(held) || can_decide_a_branch(arriving)))
			return false;
	}
	return true;
}

static bool merge(void *context, struct wl_copy *copy)
{
	const struct pruner *pruner = context;
	struct wl_facts *facts = copy->state;
	unsigned kept = 0;
	for (unsigned i = 0; i < facts->count; i++)
		if (wl_has_fact(&pruner->facts, &facts->items[i]))
			facts->items[kept++] = facts->items[i];
	bool changed = kept != facts->count;
	facts->count = kept;

	size_t count = 0;
	const struct wl_live_register *live =
		wl_live_registers(pruner->unfolding.evaluator.slice, copy->block, &count);
	for (size_t i = 0; i < count; i++)
		if (copy->cells[i].value &&
		    copy->cells[i].value != current_term(pruner, live[i].reg)) {
			copy->cells[i] = (struct wl_cell){ 0 };
			changed = true;
		}
	return changed;
}

static void save(void *context, struct wl_copy *copy)
{
	const struct pruner *pruner = context;
	struct wl_facts *facts = WL_NEW(pruner->terms.arena, struct wl_facts, 1);
	*facts = pruner->facts;
	copy->state = facts;
	merge(context, copy); /* drops the terms that do not cross this edge */
}

static const struct wl_unfolder unfolder = { begin, visit, fits, save, merge };

static uint32_t edge_count(const struct wl_unfolding *unfolding, const struct wl_copy *copy)
{
	return unfolding->evaluator.code->blocks[copy->block].successor_count;
}

static bool drops_an_edge(const struct wl_unfolding *unfolding)
{
	for (uint32_t i = 0; i < unfolding->copy_count; i++)
		for (uint32_t edge = 0; edge < edge_count(unfolding, unfolding->copies[i]); edge++)
			if (!unfolding->copies[i]->successors[edge])
				return true;
	return false;
}

static bool lead_the_same_way(const struct wl_unfolding *unfolding, const uint32_t *leaders,
			      const struct wl_copy *a, const struct wl_copy *b)
{
	for (uint32_t edge = 0; edge < edge_count(unfolding, a); edge++) {
		const struct wl_copy *after_a = a->successors[edge];
		const struct wl_copy *after_b = b->successors[edge];
		if (after_a != after_b &&
		    (!after_a || !after_b || leaders[after_a->index] != leaders[after_b->index]))
			return false;
	}
	return leaders[a->index] == leaders[b->index];
}

/* Splits the classes among the copies [first, end) of one block. */
static bool split_classes(const struct wl_unfolding *unfolding, uint32_t *leaders, uint32_t first,
			  uint32_t end)
{
	uint32_t chosen[WL_MAX_COPIES];
	for (uint32_t i = first; i < end; i++) {
		uint32_t like = first;
		while (!lead_the_same_way(unfolding, leaders, unfolding->copies[like],
					  unfolding->copies[i]))
			like++;
		chosen[i - first] = like;
	}
	bool changed = false;
	for (uint32_t i = first; i < end; i++) {
		changed |= leaders[i] != chosen[i - first];
		leaders[i] = chosen[i - first];
	}
	return changed;
}

/* For each copy, the first one from which the same paths lead on. Only those need be kept. */
static const uint32_t *find_leaders(const struct wl_unfolding *unfolding)
{
	struct wl_copy *const *copies = unfolding->copies;
	uint32_t *leaders = WL_NEW(unfolding->arena, uint32_t, unfolding->copy_count);
	for (uint32_t i = 0; i < unfolding->copy_count; i++)
		leaders[i] = i && copies[i - 1]->block == copies[i]->block ? leaders[i - 1] : i;

	for (unsigned round = 0; round < MAX_SORTING_ROUNDS; round++) {
		bool changed = false;
		for (uint32_t first = unfolding->copy_count, end = first; first--;)
			if (!first || copies[first - 1]->block != copies[first]->block) {
				changed |= split_classes(unfolding, leaders, first, end);
				end = first;
			}
		if (!changed)
			return leaders;
	}
	for (uint32_t i = 0; i < unfolding->copy_count; i++)
		leaders[i] = i;
	return leaders;
}

static const struct wl_code *build_graph(const struct wl_unfolding *unfolding,
					 const uint32_t *leaders)
{
	struct wl_arena *arena = unfolding->arena;
	const struct wl_code *code = unfolding->evaluator.code;
	struct wl_code *pruned = WL_NEW(arena, struct wl_code, 1);
	*pruned = *code;
	pruned->unpruned = code;
	pruned->blocks = WL_ZEROED(arena, struct wl_block, unfolding->copy_count);
	pruned->block_count = 0;

	uint32_t *numbers = WL_NEW(arena, uint32_t, unfolding->copy_count);
	for (uint32_t block = 0; block < code->block_count; block++)
		for (const struct wl_copy *copy = unfolding->copies_of_block[block]; copy;
		     copy = copy->sibling)
			if (copy->index != WL_NONE && leaders[copy->index] == copy->index)
				numbers[copy->index] = pruned->block_count++;

	for (uint32_t i = 0; i < unfolding->copy_count; i++) {
		const struct wl_copy *copy = unfolding->copies[i];
		struct wl_block *block = &pruned->blocks[numbers[leaders[i]]];
		block->is_entry |= copy->is_entry;
		if (leaders[i] != i)
			continue;
		block->first = code->blocks[copy->block].first;
		block->end = code->blocks[copy->block].end;
		uint32_t *successors = WL_NEW(arena, uint32_t, edge_count(unfolding, copy));
		for (uint32_t edge = 0; edge < edge_count(unfolding, copy); edge++)
			if (copy->successors[edge])
				successors[block->successor_count++] =
					numbers[leaders[copy->successors[edge]->index]];
		block->successors = successors;
	}
	wl_link_blocks(arena, pruned);
	return pruned;
}

const struct wl_code *wl_prune_paths(struct wl_arena *arena, const struct wl_code *code)
{
	if (!(code->classes & WL_CONDITIONAL))
		return NULL;
	struct wl_slice *slice = wl_slice_new(arena, code, wl_is_logic);
	wl_slice_demand_branches(slice);

	struct pruner *pruner = WL_NEW(arena, struct pruner, 1);
	pruner->terms = wl_terms_new(arena, 4 * (size_t)code->block_count + code->inst_count / 16);
	wl_evaluator_init(&pruner->unfolding.evaluator, slice, &wl_term_domain, pruner);
	wl_unfold(&pruner->unfolding, arena, &unfolder);
	if (!drops_an_edge(&pruner->unfolding))
		return NULL;
	return build_graph(&pruner->unfolding, find_leaders(&pruner->unfolding));
}
