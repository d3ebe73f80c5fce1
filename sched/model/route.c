/*
 * Scopes are taken from the inside out. A finished loop becomes one node of its parent, named by
 * its header, so every block is visited once however deep the loops nest.
 */
#include "sched/model/route.h"

#include <sys/param.h>

struct node {
	uint32_t owner;	   /* union-find: towards the header of the outermost finished loop */
	uint32_t scope;	   /* that it is a node of */
	uint32_t loop;	   /* the finished loop that it stands for, or WL_NONE */
	uint32_t weight;   /* instructions */
	uint32_t distance; /* of the longest path that ends with it; 0 if there is none */
	uint32_t previous; /* on that path */
	uint32_t barriers, barriers_before; /* in it, and on that path; none of inner loops */
	bool on_route;
};

struct finder {
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_loops *loops;
	const bool *reaches;
	struct node *nodes;	 /* by block */
	struct wl_leg *next_leg; /* of one pool for all routes */
};

/* Items sorted by a small key: those of `key` are items[starts[key]] to items[starts[key + 1]]. */
struct buckets {
	uint32_t *starts, *items;
};

struct keyed {
	uint32_t key, item;
};

static struct buckets sort_by_key(struct wl_arena *arena, const struct keyed *input, uint32_t count,
				  uint32_t keys)
{
	struct buckets sorted = { WL_ZEROED(arena, uint32_t, keys + 2),
				  WL_NEW(arena, uint32_t, count) };
	for (uint32_t i = 0; i < count; i++)
		sorted.starts[input[i].key + 2]++;
	for (uint32_t key = 2; key < keys + 2; key++)
		sorted.starts[key] += sorted.starts[key - 1];
	for (uint32_t i = 0; i < count; i++)
		sorted.items[sorted.starts[input[i].key + 1]++] = input[i].item;
	return sorted;
}

static uint32_t scope_of(const struct wl_loops *loops, uint32_t loop)
{
	return loop == WL_NONE ? loops->count : loop;
}

/* Each scope's blocks and inner headers, in reverse postorder. */
static struct buckets group_members(const struct finder *finder)
{
	const struct wl_loops *loops = finder->loops;
	struct keyed *members =
		WL_NEW(finder->arena, struct keyed, finder->code->block_count + loops->count);
	uint32_t count = 0;
	for (uint32_t rank = 0; rank < finder->code->block_count; rank++) {
		uint32_t block = finder->code->order[rank];
		uint32_t loop = loops->innermost[block];
		members[count++] = (struct keyed){ scope_of(loops, loop), block };
		if (loop != WL_NONE && loops->loops[loop].header == block)
			members[count++] =
				(struct keyed){ scope_of(loops, loops->loops[loop].parent), block };
	}
	return sort_by_key(finder->arena, members, count, loops->count + 1);
}

static const uint32_t *order_inside_out(struct wl_arena *arena, const struct wl_loops *loops)
{
	struct keyed *scopes = WL_NEW(arena, struct keyed, loops->count + 1);
	for (uint32_t loop = 0; loop < loops->count; loop++)
		scopes[loop] = (struct keyed){ loops->count - loops->loops[loop].depth, loop };
	scopes[loops->count] = (struct keyed){ loops->count, loops->count };
	return sort_by_key(arena, scopes, loops->count + 1, loops->count + 1).items;
}

static uint32_t node_of(struct node *nodes, uint32_t block)
{
	while (nodes[block].owner != block)
		block = nodes[block].owner = nodes[nodes[block].owner].owner;
	return block;
}

/* Of the nodes in `scope` that lead to `block`, the one at the end of the longest path so far. */
static uint32_t best_predecessor(const struct finder *finder, uint32_t scope, uint32_t block)
{
	const struct wl_block *to = &finder->code->blocks[block];
	uint32_t best = WL_NONE;
	uint32_t longest = 0;
	for (uint32_t i = 0; i < to->predecessor_count; i++) {
		uint32_t from = node_of(finder->nodes, to->predecessors[i]);
		if (finder->nodes[from].scope == scope && finder->nodes[from].distance > longest) {
			longest = finder->nodes[from].distance;
			best = from;
		}
	}
	return best;
}

static void extend_path(const struct finder *finder, uint32_t scope, uint32_t block, bool may_start)
{
	struct node *node = &finder->nodes[block];
	node->previous = best_predecessor(finder, scope, block);
	if (node->previous != WL_NONE) {
		const struct node *previous = &finder->nodes[node->previous];
		node->distance = previous->distance + node->weight;
		node->barriers_before = previous->barriers_before + previous->barriers;
	} else if (may_start) {
		node->distance = node->weight;
	}
}

/* Returns the last node of the scope's longest path. */
static uint32_t find_longest_path(const struct finder *finder, uint32_t scope,
				  const uint32_t *members, uint32_t count)
{
	bool is_loop = scope < finder->loops->count;
	struct node *nodes = finder->nodes;
	uint32_t farthest = members[0];
	/* A loop that the wave never runs is routed as for any wave. */
	bool runs_scope = finder->reaches && finder->reaches[members[0]];
	for (uint32_t i = 0; i < count; i++) {
		struct node *node = &nodes[members[i]];
		node->previous = WL_NONE;
		if (!runs_scope || finder->reaches[members[i]])
			extend_path(finder, scope, members[i],
				    is_loop ? i == 0 : !finder->code->blocks[members[i]].is_called);
		if (node->distance > nodes[farthest].distance)
			farthest = members[i];
	}
	uint32_t latch = is_loop ? best_predecessor(finder, scope, members[0]) : WL_NONE;
	return latch != WL_NONE ? latch : farthest;
}

static struct wl_leg leg_of(const struct finder *finder, uint32_t block, uint32_t next)
{
	const struct wl_block *blocks = finder->code->blocks;
	if (finder->nodes[block].loop != WL_NONE)
		return (struct wl_leg){ .loop = finder->nodes[block].loop };

	uint64_t last = finder->code->insts[blocks[block].end - 1].classes;
	bool falls_through = last & WL_CONDITIONAL &&
			     (next == WL_NONE || blocks[next].first == blocks[block].end);
	return (struct wl_leg){
		.first = blocks[block].first,
		.end = blocks[block].end,
		.loop = WL_NONE,
		.jumps = last & (WL_BRANCH | WL_JUMP) && !falls_through,
	};
}

/* `after` is where control goes from the last node, or WL_NONE. */
static struct wl_route main_route(struct finder *finder, uint32_t last, uint32_t after)
{
	struct node *nodes = finder->nodes;
	uint32_t count = 0;
	for (uint32_t block = last; block != WL_NONE; block = nodes[block].previous)
		count++;

	struct wl_route route = { finder->next_leg, count,
				  nodes[last].barriers_before + nodes[last].barriers };
	finder->next_leg += count;
	struct wl_leg *leg = finder->next_leg;
	for (uint32_t block = last; block != WL_NONE; block = nodes[block].previous) {
		*--leg = leg_of(finder, block, after);
		nodes[block].on_route = true;
		after = block;
	}
	return route;
}

static struct wl_route side_route(struct finder *finder, const uint32_t *members, uint32_t count)
{
	struct wl_route route = { .legs = finder->next_leg };
	uint32_t before = WL_NONE;
	for (uint32_t i = 0; i < count; i++) {
		const struct node *node = &finder->nodes[members[i]];
		if (node->on_route || node->loop != WL_NONE)
			continue;
		struct wl_leg *leg = finder->next_leg++;
		*leg = leg_of(finder, members[i], WL_NONE);
		leg->detached = node->previous != before;
		before = members[i];
		route.count++;
	}
	return route;
}

static void route_scope(struct finder *finder, struct wl_scope_routes *scopes, uint32_t scope,
			const uint32_t *members, uint32_t count)
{
	const struct wl_loops *loops = finder->loops;
	struct node *nodes = finder->nodes;
	uint32_t header = scope < loops->count ? loops->loops[scope].header : WL_NONE;
	uint32_t last = find_longest_path(finder, scope, members, count);

	scopes[scope].main = main_route(finder, last, header);
	scopes[scope].length = nodes[last].distance;
	scopes[scope].aside = side_route(finder, members, count);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t inner = nodes[members[i]].loop;
		uint32_t end =
			inner != WL_NONE ? scopes[inner].end : finder->code->blocks[members[i]].end;
		scopes[scope].end = MAX(scopes[scope].end, end);
		if (inner != WL_NONE)
			scopes[inner].barriers_before = nodes[members[i]].barriers_before;
	}
	if (header == WL_NONE)
		return;

	for (uint32_t i = 0; i < count; i++)
		nodes[members[i]].owner = header;
	nodes[header] = (struct node){
		.owner = header,
		.scope = scope_of(loops, loops->loops[scope].parent),
		.loop = scope,
		.weight = nodes[last].distance,
	};
}

static uint32_t barriers_in(const struct wl_code *code, const struct wl_block *block)
{
	uint32_t count = 0;
	for (uint32_t inst = block->first; inst < block->end && code->classes & WL_BARRIER; inst++)
		count += wl_arrives_at_barrier(&code->insts[inst]);
	return count;
}

struct wl_routes wl_find_routes(struct wl_arena *arena, const struct wl_code *code,
				const struct wl_loops *loops, const bool *reaches)
{
	struct finder finder = {
		.arena = arena,
		.code = code,
		.loops = loops,
		.reaches = reaches,
		.nodes = WL_NEW(arena, struct node, code->block_count),
		.next_leg = WL_NEW(arena, struct wl_leg, code->block_count + loops->count),
	};
	for (uint32_t block = 0; block < code->block_count; block++)
		finder.nodes[block] = (struct node){
			.owner = block,
			.scope = scope_of(loops, loops->innermost[block]),
			.loop = WL_NONE,
			.weight = code->blocks[block].end - code->blocks[block].first,
			.barriers = barriers_in(code, &code->blocks[block]),
		};

	struct buckets members = group_members(&finder);
	struct wl_routes routes = {
		.scopes = WL_ZEROED(arena, struct wl_scope_routes, loops->count + 1),
		.inside_out = order_inside_out(arena, loops),
	};
	for (uint32_t i = 0; i <= loops->count; i++) {
		uint32_t scope = routes.inside_out[i];
		uint32_t start = members.starts[scope];
		route_scope(&finder, routes.scopes, scope, members.items + start,
			    members.starts[scope + 1] - start);
	}
	for (uint32_t i = loops->count; i--;) {
		uint32_t loop = routes.inside_out[i];
		routes.scopes[loop].barriers_before +=
			routes.scopes[scope_of(loops, loops->loops[loop].parent)].barriers_before;
	}
	return routes;
}
