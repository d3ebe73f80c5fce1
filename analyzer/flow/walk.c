#include "analyzer/flow/walk.h"

#include <sys/param.h>

#include "analyzer/flow/calls.h"

enum {
	CALL_BITS = 21,
	CALL_MASK = (1 << CALL_BITS) - 1,
	/* Going backward, each new edge is tried with so many of those that follow it. */
	MOST_EDGES_TRIED = 32,
	FIRST_BUCKETS = 256,
};

void wl_start_walk(struct wl_path_walk *walk, uint32_t block, uint32_t inst)
{
	const struct wl_code *code = walk->code;
	struct wl_visit visit = { .span = { block, code->blocks[block].first, inst, WL_NONE, 0 },
				  .earlier = WL_NONE,
				  .way = WL_NONE };
	if (walk->is_forward) {
		visit.span.first = inst + 1;
		visit.span.end = code->blocks[block].end;
		visit.way = wl_facts_at(code, block);
	}
	walk->count = walk->next = 0;
	if (wl_facts_at(code, block) != WL_CANNOT_RUN)
		*WL_APPEND(walk->arena, walk) = visit;
}

static uint32_t bucket_of(const struct wl_path_walk *walk, const struct wl_visit *visit)
{
	uint32_t hash = (uint32_t)wl_hash(visit->calls * 31 + visit->span.state, 32);
	return (visit->span.block + hash) & walk->bucket_mask;
}

/* Visit 0 covers only a part of its block, so it never counts. */
static uint32_t latest_in(const struct wl_path_walk *walk, uint32_t bucket)
{
	uint32_t visit = walk->buckets[bucket];
	return visit && visit < walk->count && bucket_of(walk, &walk->items[visit]) == bucket
		       ? visit
		       : WL_NONE;
}

/* Sized by the visits and not by the blocks: a walk may see few, or each in many states. */
__attribute__((cold)) static void add_buckets(struct wl_path_walk *walk)
{
	size_t count = MAX(FIRST_BUCKETS, 4 * ((size_t)walk->bucket_mask + 1));
	walk->buckets = WL_ZEROED(walk->arena, uint32_t, count);
	walk->bucket_mask = (uint32_t)(count - 1);
	for (uint32_t visit = 1; visit < walk->count; visit++) {
		uint32_t *latest = &walk->buckets[bucket_of(walk, &walk->items[visit])];
		walk->items[visit].earlier = *latest ? *latest : WL_NONE;
		*latest = visit;
	}
}

/* Where two paths meet in one state, only what holds on both is kept. */
static void add_visit(struct wl_path_walk *walk, struct wl_visit visit)
{
	uint32_t bucket = bucket_of(walk, &visit);
	visit.earlier = latest_in(walk, bucket);
	for (uint32_t n = visit.earlier; n != WL_NONE; n = walk->items[n].earlier) {
		struct wl_visit *same = &walk->items[n];
		if (same->span.block != visit.span.block || same->span.state != visit.span.state ||
		    same->calls != visit.calls)
			continue;
		if (!walk->code->paths)
			return;
		visit.way = walk->is_forward ? wl_common_facts(walk->code, same->way, visit.way)
					     : WL_NONE;
		bool adds_nothing = visit.way == same->way || n >= walk->next;
		same->way = visit.way;
		if (adds_nothing)
			return;
		break;
	}
	walk->buckets[bucket] = (uint32_t)walk->count;
	*WL_APPEND(walk->arena, walk) = visit;
}

static bool can_lead_on(const struct wl_path_walk *walk, uint32_t block, uint32_t visit)
{
	uint32_t facts = wl_facts_at(walk->code, block);
	for (unsigned n = 0; n < MOST_EDGES_TRIED && visit != WL_NONE && facts != WL_CANNOT_RUN;
	     n++) {
		uint32_t next = walk->items[visit].span.block;
		facts = wl_facts_across(walk->code, facts, block, next);
		block = next;
		visit = walk->items[visit].way;
	}
	return facts != WL_CANNOT_RUN;
}

static void go_to(struct wl_path_walk *walk, const struct wl_span *span, uint32_t block,
		  wl_call_stack calls)
{
	const struct wl_code *code = walk->code;
	uint32_t current = (uint32_t)walk->next - 1;
	struct wl_visit visit = {
		.span = { block, code->blocks[block].first, code->blocks[block].end, span->via,
			  span->state },
		.calls = calls,
		.way = walk->is_forward
			       ? wl_facts_across(code, walk->items[current].way, span->block, block)
			       : current,
	};
	if (walk->is_forward ? visit.way == WL_CANNOT_RUN
			     : code->paths && !can_lead_on(walk, block, current))
		return;
	const struct wl_block *from = &code->blocks[walk->is_forward ? span->block : block];
	const struct wl_block *to = &code->blocks[walk->is_forward ? block : span->block];
	if (visit.span.via == WL_NONE && from->end != to->first)
		visit.span.via = from->end - 1;
	add_visit(walk, visit);
}

static wl_call_stack push(wl_call_stack calls, uint32_t call)
{
	return call < CALL_MASK ? (calls << CALL_BITS | (call + 1)) & (UINT64_MAX >> 1) : 0;
}

static uint32_t innermost(wl_call_stack calls)
{
	return (uint32_t)(calls & CALL_MASK) - 1;
}

/* Goes into the callee of `call`, if it has one of interest. False if the path is to step over. */
static bool enter_callee(struct wl_path_walk *walk, const struct wl_span *span, uint32_t call,
			 wl_call_stack calls)
{
	const struct wl_block *block = &walk->code->blocks[call];
	const struct wl_callee *callee = block->callee;
	if (!callee || (walk->callee_classes && !(walk->callee_classes & callee->classes)))
		return false;
	const uint32_t *ends = walk->is_forward ? callee->entries : callee->returns;
	uint32_t count = walk->is_forward ? callee->entry_count : callee->return_count;
	for (uint32_t n = 0; n < count; n++)
		go_to(walk, span, ends[n], push(calls, call));
	return wl_calls_within(walk->code, block);
}

static void walk_forward(struct wl_path_walk *walk, const struct wl_span *span, wl_call_stack calls)
{
	const struct wl_block *blocks = walk->code->blocks;
	const struct wl_block *block = &blocks[span->block];
	if (!enter_callee(walk, span, span->block, calls))
		for (uint32_t n = 0; n < block->successor_count; n++)
			go_to(walk, span, block->successors[n], calls);
	if (block->returns && !calls)
		for (uint32_t n = 0; n < block->onward_count; n++)
			go_to(walk, span, block->onward[n], 0);
	else if (block->returns && wl_return_site(&blocks[innermost(calls)]) != WL_NONE)
		go_to(walk, span, wl_return_site(&blocks[innermost(calls)]), calls >> CALL_BITS);
}

static void walk_backward(struct wl_path_walk *walk, const struct wl_span *span,
			  wl_call_stack calls)
{
	const struct wl_block *blocks = walk->code->blocks;
	const struct wl_block *block = &blocks[span->block];
	for (uint32_t n = 0; n < block->predecessor_count; n++)
		if (!enter_callee(walk, span, block->predecessors[n], calls))
			go_to(walk, span, block->predecessors[n], calls);
	if (block->is_called && calls)
		go_to(walk, span, innermost(calls), calls >> CALL_BITS);
	else if (block->is_called)
		for (uint32_t n = 0; n < block->backward_count; n++)
			if (blocks[block->backward[n]].callee)
				go_to(walk, span, block->backward[n], 0);
}

void wl_walk_on(struct wl_path_walk *walk, const struct wl_span *span)
{
	if (walk->count > walk->bucket_mask)
		add_buckets(walk);
	wl_call_stack calls = walk->items[walk->next - 1].calls;
	if (walk->is_forward)
		walk_forward(walk, span, calls);
	else
		walk_backward(walk, span, calls);
}
