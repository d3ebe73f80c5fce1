#include "analyzer/values/paths.h"

#include "analyzer/values/trip_counts.h"

/* A set of facts, kept once. */
struct stored {
	const struct wl_fact *items;
	uint32_t count, hash;
	uint32_t next_in_bucket;
	uint32_t birth; /* the latest of the subjects' */
	uint64_t atoms; /* of all the subjects */
};

/* The answers to recent questions: across an edge, or with `to` WL_NONE, of two sets in common. */
struct answer {
	uint32_t facts, from, to, result;
};

struct finder {
	struct wl_paths paths; /* first, as the context of its functions */
	struct wl_arena *arena;
	const struct wl_code *code;
	struct wl_conditions *conditions;
	struct wl_loop_knowledge loops;
	WL_LIST(struct stored) sets;
	uint32_t *buckets;
	struct answer *answers;
	uint32_t mask; /* of both */
	bool knows_all_blocks;
};

static bool is_same(const struct stored *set, const struct wl_facts *facts)
{
	bool same = set->count == facts->count;
	for (unsigned i = 0; same && i < facts->count; i++)
		same = wl_same_fact(&set->items[i], &facts->items[i]);
	return same;
}

static uint32_t store(struct finder *finder, const struct wl_facts *facts)
{
	if (!facts->count)
		return WL_NO_FACTS;
	uint64_t mixed = 0;
	for (unsigned i = 0; i < facts->count; i++)
		mixed = wl_mix(mixed,
			       (uintptr_t)facts->items[i].subject + facts->items[i].interval.low);
	uint32_t hash = (uint32_t)(mixed >> 32);
	uint32_t *bucket = &finder->buckets[hash & finder->mask];
	for (uint32_t n = *bucket; n; n = finder->sets.items[n].next_in_bucket)
		if (finder->sets.items[n].hash == hash && is_same(&finder->sets.items[n], facts))
			return n;
	struct wl_fact *items = WL_NEW(finder->arena, struct wl_fact, facts->count);
	memcpy(items, facts->items, facts->count * sizeof(*items));
	struct stored set = { items, facts->count, hash, *bucket, 0, 0 };
	for (unsigned i = 0; i < facts->count; i++) {
		set.birth = wl_fold(WL_MAX, set.birth, items[i].subject->birth);
		set.atoms |= items[i].subject->atoms;
	}
	*WL_APPEND(finder->arena, &finder->sets) = set;
	return *bucket = (uint32_t)finder->sets.count - 1;
}

static void load(const struct finder *finder, uint32_t number, struct wl_facts *facts)
{
	const struct stored *set = &finder->sets.items[number];
	facts->count = set->count;
	facts->presumed_set = NULL;
	if (set->count)
		memcpy(facts->items, set->items, set->count * sizeof(*set->items));
}

static struct wl_interval address_of(const struct wl_code *code, uint32_t block)
{
	return (struct wl_interval){
		(uint32_t)wl_address(code, &code->insts[code->blocks[block].first]), 0
	};
}

/* False if the branch at the end of `from` cannot go to `to`. */
static bool take_branch(struct finder *finder, struct wl_facts *facts, uint32_t from, uint32_t to)
{
	const struct wl_block *block = &finder->code->blocks[from];
	const struct wl_condition *condition = &finder->conditions->blocks[from];
	const struct wl_term *tested = condition->destination;
	struct wl_interval outcome;
	if (tested) {
		outcome = address_of(finder->code, to);
	} else if (condition->tested && block->successors[0] != block->successors[1]) {
		tested = condition->tested;
		outcome = block->successors[1] == to ? WL_NOT_ZERO : WL_ZERO;
	} else {
		return true;
	}
	const struct wl_term *on_path = wl_on_this_path(&finder->conditions->terms, facts, tested);
	/* LLVM branches on `exec & mask` for a uniform mask, and only where some lane is active. */
	facts->presumed_set = condition->any_lane;
	enum wl_truth truth = wl_lies_in(facts, tested, outcome);
	if (truth == WL_FALSE ||
	    (on_path != tested && wl_lies_in(facts, on_path, outcome) == WL_FALSE))
		return false;
	if (truth == WL_EITHER)
		wl_learn_news(facts, tested, outcome);
	if (on_path != tested)
		wl_learn(facts, on_path, outcome);
	facts->presumed_set = NULL;
	return true;
}

static bool facts_on_edge(void *context, uint32_t from, uint32_t to, struct wl_facts *facts)
{
	struct finder *finder = context;
	load(finder, finder->paths.facts_at[from], facts);
	return finder->paths.facts_at[from] != WL_CANNOT_RUN &&
	       take_branch(finder, facts, from, to);
}

/* Adds to `learned` what `facts` say of the value that comes to a phi. */
static void pass_to_phi(struct finder *finder, const struct wl_facts *facts,
			const struct wl_term *atom, const struct wl_term *incoming, bool goes_back,
			struct wl_facts *learned)
{
	/* Round a loop only constants pass, or a counter would have new facts on every trip. */
	if (!incoming || (goes_back && incoming->kind != WL_TERM_CONSTANT))
		return;
	struct wl_interval bounds = wl_bounds_of(facts, incoming);
	if (bounds.span != UINT32_MAX)
		wl_add_bounds(learned, atom, bounds);
	const struct wl_term *equal =
		bounds.span ? wl_on_this_path(&finder->conditions->terms, facts, incoming) : NULL;
	if (equal)
		*wl_new_fact(learned) =
			(struct wl_fact){ .kind = WL_STANDS_FOR, .subject = atom, .equal = equal };
}

/*
 * An atom stands for a new number when its instruction runs again, which takes an edge back to
 * its rank or an earlier one. And a fact is of no use once no later branch depends on it.
 */
static void enter_block(struct finder *finder, struct wl_facts *facts, uint32_t from, uint32_t to)
{
	const struct wl_block *block = &finder->code->blocks[to];
	const struct wl_condition *condition = &finder->conditions->blocks[to];
	bool goes_back = block->rank <= finder->code->blocks[from].rank;
	if (condition->gate)
		wl_learn(facts, condition->gate,
			 (from == block->predecessors[0]) == condition->is_gate_set_by_first
				 ? WL_NOT_ZERO
				 : WL_ZERO);
	struct wl_facts learned;
	learned.count = 0;
	if (condition->phi_count) {
		size_t place = wl_count_below(block->predecessors, block->predecessor_count,
					      sizeof(uint32_t), from);
		for (const struct wl_phi *phi = condition->phis;
		     phi != condition->phis + condition->phi_count; phi++)
			pass_to_phi(finder, facts, phi->atom, phi->incoming[place], goes_back,
				    &learned);
	}
	uint64_t live = condition->live_atoms;
	for (unsigned i = 0; i < learned.count; i++)
		live |= learned.items[i].equal ? learned.items[i].equal->atoms : 0;
	for (unsigned i = 0; i < facts->count; i++)
		if (facts->items[i].equal && facts->items[i].subject->atoms & condition->live_atoms)
			live |= facts->items[i].equal->atoms;
	unsigned kept = 0;
	for (unsigned i = 0; i < facts->count; i++) {
		const struct wl_term *subject = facts->items[i].subject;
		if (kept != i)
			facts->items[kept] = facts->items[i];
		kept += (subject->birth <= block->rank) & !(subject->atoms & ~live);
	}
	facts->count = kept;
	for (const struct wl_fact *fact = learned.items; fact != learned.items + learned.count;
	     fact++) {
		if (fact->kind == WL_LIES_IN)
			wl_add_bounds(facts, fact->subject, fact->interval);
		else
			*wl_new_fact(facts) = *fact;
	}
}

static bool is_successor(const struct wl_block *block, uint32_t from)
{
	size_t place = wl_count_below(block->predecessors, block->predecessor_count,
				      sizeof(uint32_t), from);
	return place < block->predecessor_count && block->predecessors[place] == from;
}

/* Whether an edge surely adds no fact, and takes none away. */
static bool changes_nothing(const struct finder *finder, uint32_t number, uint32_t from,
			    uint32_t to)
{
	const struct stored *set = &finder->sets.items[number];
	const struct wl_condition *left = &finder->conditions->blocks[from];
	const struct wl_condition *entered = &finder->conditions->blocks[to];
	return !left->tested && !left->destination && !entered->gate && !entered->phi_count &&
	       set->birth <= finder->code->blocks[to].rank && !(set->atoms & ~entered->live_atoms);
}

static bool tests_counter(struct finder *finder, uint32_t block)
{
	return wl_tests_counter(&finder->loops, finder->conditions->blocks[block].tested);
}

static uint32_t cross(struct finder *finder, uint32_t number, uint32_t from, uint32_t to)
{
	/* A callee has atoms of its own, which are new at each call. */
	if (!is_successor(&finder->code->blocks[to], from))
		return finder->paths.facts_at[to];
	if (changes_nothing(finder, number, from, to))
		return number;
	struct wl_facts facts;
	load(finder, number, &facts);
	if (!take_branch(finder, &facts, from, to))
		return WL_CANNOT_RUN;
	if (finder->knows_all_blocks && tests_counter(finder, from))
		wl_learn_trip_count(&finder->loops, finder->conditions->blocks[from].tested,
				    &facts);
	enter_block(finder, &facts, from, to);
	return store(finder, &facts);
}

static uint32_t intersect(struct finder *finder, uint32_t a, uint32_t b)
{
	struct wl_facts each[2];
	struct wl_facts both;
	both.count = 0;
	load(finder, a, &each[0]);
	load(finder, b, &each[1]);
	for (unsigned i = 0; i < each[0].count; i++)
		if (wl_implies(&each[1], &each[0].items[i]))
			both.items[both.count++] = each[0].items[i];
	if (both.count == each[0].count)
		return a;
	for (unsigned i = 0; i < each[1].count && both.count < each[0].count; i++)
		if (wl_implies(&each[0], &each[1].items[i]) &&
		    !wl_implies(&both, &each[1].items[i]))
			both.items[both.count++] = each[1].items[i];
	return store(finder, &both);
}

static uint32_t answer(struct finder *finder, uint32_t facts, uint32_t from, uint32_t to)
{
	struct answer *slot =
		&finder->answers[wl_mix(wl_mix(0, (uint64_t)from << 32 | to), facts) >> 32 &
				 finder->mask];
	if (slot->facts != facts || slot->from != from || slot->to != to)
		*slot = (struct answer){ facts, from, to,
					 to == WL_NONE ? intersect(finder, facts, from)
						       : cross(finder, facts, from, to) };
	return slot->result;
}

static uint32_t across(struct wl_paths *paths, uint32_t facts, uint32_t from, uint32_t to)
{
	return facts == WL_CANNOT_RUN ? facts : answer((struct finder *)paths, facts, from, to);
}

static uint32_t common(struct wl_paths *paths, uint32_t a, uint32_t b)
{
	if (a == b || a == WL_NO_FACTS || b == WL_CANNOT_RUN)
		return a;
	return a == WL_CANNOT_RUN || b == WL_NO_FACTS
		       ? b
		       : answer((struct finder *)paths, a, b, WL_NONE);
}

/* The answer is kept, unless it may change once all blocks are known. */
static uint32_t cross_with_all_facts(struct finder *finder, uint32_t from, uint32_t to)
{
	uint32_t facts = finder->paths.facts_at[from];
	return tests_counter(finder, from) ? cross(finder, facts, from, to)
					   : answer(finder, facts, from, to);
}

/* What is known of atoms from before a loop stays true in it, so back edges need no visit. */
static uint32_t facts_on_every_path(struct finder *finder, uint32_t index)
{
	const struct wl_block *blocks = finder->code->blocks;
	const struct wl_block *block = &blocks[index];
	if (block->is_entry || block->rank < finder->code->main_rank || block->is_called)
		return WL_NO_FACTS;
	uint32_t number = WL_CANNOT_RUN;
	bool is_header = false;
	for (uint32_t p = 0; p < block->predecessor_count; p++) {
		uint32_t from = block->predecessors[p];
		if (blocks[from].rank >= block->rank)
			is_header = true;
		else if (finder->paths.facts_at[from] != WL_CANNOT_RUN)
			number = common(&finder->paths, number,
					cross_with_all_facts(finder, from, index));
	}
	if (!is_header || number == WL_CANNOT_RUN)
		return number;
	struct wl_facts facts;
	load(finder, number, &facts);
	unsigned kept = 0;
	for (unsigned i = 0; i < facts.count; i++)
		if (facts.items[i].subject->birth <= block->rank)
			facts.items[kept++] = facts.items[i];
	facts.count = kept;
	return store(finder, &facts);
}

/* A loop that is entered at its side may bring less to its header than was taken to hold there. */
static bool weaken_headers(struct finder *finder, uint32_t *facts_at, bool *is_weak)
{
	const struct wl_code *code = finder->code;
	bool any = false;
	for (uint32_t b = 0; code->has_cycle && b < code->block_count; b++) {
		for (uint32_t p = 0; p < code->blocks[b].predecessor_count; p++) {
			uint32_t from = code->blocks[b].predecessors[p];
			if (code->blocks[from].rank < code->blocks[b].rank ||
			    facts_at[from] == WL_CANNOT_RUN)
				continue;
			struct wl_facts held;
			struct wl_facts arriving;
			load(finder, facts_at[b], &held);
			load(finder, facts_at[from], &arriving);
			bool holds = facts_at[b] != WL_CANNOT_RUN;
			for (unsigned i = 0; i < held.count; i++)
				holds &= wl_implies(&arriving, &held.items[i]) ||
					 held.items[i].subject->atoms &
						 ~finder->conditions->blocks[from].live_atoms;
			any |= !holds;
			is_weak[b] |= !holds;
		}
	}
	return any;
}

static void find_facts_at(struct finder *finder, uint32_t *facts_at)
{
	enum {
		MOST_PASSES = 3
	};
	const struct wl_code *code = finder->code;
	bool *is_weak = WL_ZEROED(finder->arena, bool, code->block_count);
	for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
		for (uint32_t rank = 0; rank < code->block_count; rank++) {
			uint32_t b = code->order[rank];
			facts_at[b] = is_weak[b] ? WL_NO_FACTS : facts_on_every_path(finder, b);
		}
		if (!weaken_headers(finder, facts_at, is_weak))
			return;
	}
	memset(facts_at, WL_NO_FACTS, code->block_count * sizeof(*facts_at));
}

static const struct wl_code *copy_with(struct wl_arena *arena, const struct wl_code *code,
				       struct wl_paths *paths)
{
	struct wl_code *copy = WL_NEW(arena, struct wl_code, 1);
	*copy = *code;
	copy->paths = paths;
	return copy;
}

const struct wl_code *wl_with_paths(struct wl_arena *arena, const struct wl_code *code,
				    struct wl_value_memory *memory)
{
	uint32_t *facts_at = WL_ZEROED(arena, uint32_t, code->block_count);
	struct finder *finder = WL_NEW(arena, struct finder, 1);
	*finder = (struct finder){
		.paths = { facts_at, across, common },
		.arena = arena,
		.code = code,
		.conditions = wl_find_conditions(arena, code, memory),
		.mask = UINT32_MAX >> __builtin_clz(2 * code->block_count + 64),
	};
	finder->loops =
		(struct wl_loop_knowledge){ code, finder->conditions, facts_on_edge, finder };
	finder->buckets = WL_ZEROED(arena, uint32_t, (size_t)finder->mask + 1);
	finder->answers = WL_NEW(arena, struct answer, (size_t)finder->mask + 1);
	memset(finder->answers, 0xff, ((size_t)finder->mask + 1) * sizeof(*finder->answers));
	while (finder->sets.count <= WL_CANNOT_RUN)
		*WL_APPEND(arena, &finder->sets) = (struct stored){ 0 };
	find_facts_at(finder, facts_at);
	finder->knows_all_blocks = true;
	return copy_with(arena, code, &finder->paths);
}

/* The same paths, but for those on which a computed jump may go elsewhere. */
struct sure_paths {
	struct wl_paths paths; /* first, as the context of its functions */
	struct finder *finder;
};

static uint32_t surely_across(struct wl_paths *paths, uint32_t number, uint32_t from, uint32_t to)
{
	struct finder *finder = ((struct sure_paths *)paths)->finder;
	const struct wl_term *destination = finder->conditions->blocks[from].destination;
	if (destination && is_successor(&finder->code->blocks[to], from)) {
		struct wl_facts facts;
		load(finder, number, &facts);
		destination = wl_on_this_path(&finder->conditions->terms, &facts, destination);
		if (wl_lies_in(&facts, destination, address_of(finder->code, to)) != WL_TRUE)
			return WL_CANNOT_RUN;
	}
	return across(&finder->paths, number, from, to);
}

static uint32_t surely_common(struct wl_paths *paths, uint32_t a, uint32_t b)
{
	return common(&((struct sure_paths *)paths)->finder->paths, a, b);
}

const struct wl_code *wl_with_sure_jumps(struct wl_arena *arena, const struct wl_code *code)
{
	for (uint32_t b = 0; b < code->block_count; b++) {
		if (!wl_choosing_register(code, &code->blocks[b]))
			continue;
		struct sure_paths *sure = WL_NEW(arena, struct sure_paths, 1);
		*sure = (struct sure_paths){ { code->paths->facts_at, surely_across,
					       surely_common },
					     (struct finder *)code->paths };
		return copy_with(arena, code, &sure->paths);
	}
	return NULL;
}
