#include "hazards/lds/events.h"

#include <string.h>

#include "analyzer/values/expansion.h"

static const enum wl_queue route_queues[WL_ROUTE_COUNT] = {
	[WL_ROUTE_DS] = WL_QUEUE_LDS,
	[WL_ROUTE_VMEM] = WL_QUEUE_VMEM,
	[WL_ROUTE_ASYNC_LOAD] = WL_QUEUE_ASYNC_LOAD,
	[WL_ROUTE_ASYNC_STORE] = WL_QUEUE_ASYNC_STORE,
	[WL_ROUTE_TENSOR] = WL_QUEUE_TENSOR,
};

static enum wl_lds_route route_of(const struct wl_code *code, const struct wl_inst *inst)
{
	if ((inst->classes & (WL_DS | WL_GDS | WL_ASYNC)) == WL_DS)
		return WL_ROUTE_DS;
	unsigned queues = wl_queues_of(code->processor, inst);
	enum wl_lds_route route = WL_ROUTE_DS;
	while (route < WL_ROUTE_COUNT && !(queues >> route_queues[route] & 1))
		route++;
	return route;
}

/* All waves of the workgroup then share one queue into LDS, which keeps their order (Mesa ACO). */
static bool runs_in_cu_mode(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	return kernel && !kernel->workgroup_processor_mode &&
	       wl_is(code->processor, WL_GFX10 | WL_GFX11 | WL_GFX12_0);
}

static void set_wait(struct wl_event *event, enum wl_lds_route route, unsigned count)
{
	event->waits[route] = (uint8_t)count;
	event->traits |= count == WL_NO_WAIT ? 0 : WL_WAITS_FOR(route);
}

void wl_add_wait(struct wl_timeline *timeline, uint32_t event, enum wl_lds_route route,
		 unsigned count)
{
	set_wait(&timeline->events[event], route, count);
	for (uint32_t back = 0; back <= event && timeline->events[event - back].ds_run > back;
	     back++)
		timeline->events[event - back].ds_run = (uint8_t)back;
}

static struct wl_waits waits_of(const struct wl_code *code, const struct wl_inst *inst)
{
	struct wl_waits waits = wl_waits_of(code->processor, inst);
	if (waits.count[WL_VM_VSRC] == 0 && runs_in_cu_mode(code))
		waits.count[WL_DSCNT] = 0;
	return waits;
}

static void describe(const struct wl_timeline *timeline, const struct wl_inst *inst,
		     struct wl_event *event)
{
	if (inst->classes & WL_WAIT) {
		struct wl_waits waits = waits_of(timeline->code, inst);
		for (unsigned route = 0; route < WL_ROUTE_COUNT; route++)
			set_wait(event, route, waits.count[timeline->counters[route]]);
	} else if (inst->classes & WL_BARRIER) {
		event->sync = (uint8_t)wl_sync_of(inst);
		event->traits = event->sync ? WL_SYNCS : 0;
	} else if (inst->classes & WL_LEAVES) {
		/* By convention a callee drains these two on entry. It may also hold a barrier. */
		event->sync = WL_OTHER_BARRIER;
		event->traits = WL_SYNCS;
		set_wait(event, WL_ROUTE_DS, 0);
		set_wait(event, WL_ROUTE_VMEM, 0);
	} else {
		enum wl_lds_route route = route_of(timeline->code, inst);
		enum wl_lds_effect effect = inst->classes & WL_MAY_TOUCH_LDS
						    ? wl_lds_effect_of(inst)
						    : WL_LEAVES_LDS_ALONE;
		event->route = (uint8_t)route;
		event->effect = (uint8_t)effect;
		event->traits = (route != WL_NO_ROUTE || effect ? WL_QUEUES_ON(route) : 0) |
				(route != WL_NO_ROUTE && effect ? WL_ACCESS_BY(route, effect) : 0);
	}
}

/* A walk back from all signals, along the paths on which no wait has drained the LDS. */
struct backtrack {
	struct wl_arena *arena;
	const struct wl_code *code;
	bool *is_entered; /* for each block, from its end */
	WL_LIST(uint32_t) blocks;
};

/* From before instruction `end` of the block. An earlier signal has a walk of its own. */
static bool leads_back_to_access(struct backtrack *walk, const struct wl_block *block, uint32_t end)
{
	const struct wl_inst *insts = walk->code->insts;
	for (uint32_t i = end; i-- != block->first;) {
		const struct wl_inst *inst = &insts[i];
		if (!(inst->classes & (WL_DS | WL_WAIT | WL_BARRIER | WL_LEAVES)))
			continue;
		if (inst->classes & WL_DS && wl_lds_effect_of(inst))
			return true;
		if (inst->classes & WL_WAIT
			    ? !waits_of(walk->code, inst).count[WL_DSCNT]
			    : inst->classes & WL_LEAVES || wl_sync_of(inst) & WL_SIGNALS)
			return false;
	}
	for (uint32_t p = 0; p < block->predecessor_count; p++)
		if (!walk->is_entered[block->predecessors[p]]) {
			walk->is_entered[block->predecessors[p]] = true;
			*WL_APPEND(walk->arena, &walk->blocks) = block->predecessors[p];
		}
	return false;
}

bool wl_may_cross_barrier(struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	const struct wl_syncs *syncs = wl_syncs_of(analysis);
	const struct wl_sync_point *points = syncs->points.items;
	struct backtrack walk = { .arena = analysis->arena,
				  .code = code,
				  .is_entered =
					  WL_ZEROED(analysis->arena, bool, code->block_count) };
	size_t passed = 0;
	for (const struct wl_block *block = code->blocks; block < code->blocks + code->block_count;
	     block++) {
		while (passed < syncs->points.count && points[passed].inst < block->first)
			passed++;
		for (size_t n = passed; n < syncs->points.count && points[n].inst < block->end; n++)
			if (points[n].sync & WL_SIGNALS &&
			    leads_back_to_access(&walk, block, points[n].inst))
				return true;
	}
	while (walk.blocks.count) {
		const struct wl_block *block =
			&code->blocks[walk.blocks.items[--walk.blocks.count]];
		if (leads_back_to_access(&walk, block, block->end))
			return true;
	}
	return false;
}

static void list_events(struct wl_arena *arena, struct wl_timeline *timeline)
{
	const struct wl_code *code = timeline->code;
	uint64_t classes = WL_MAY_TOUCH_LDS | WL_FLAT | WL_WAIT | WL_BARRIER | WL_LEAVES;
	if (code->classes & WL_LDS_DMA)
		classes |= WL_VMEM;
	struct wl_event *events = WL_NEW(arena, struct wl_event, code->inst_count);
	uint32_t count = 0;
	/* They are first listed without a branch, which could not be predicted. */
	uint32_t listed = 0;
	for (uint32_t i = 0, end = code->inst_count; i < end; i++) {
		events[listed].inst = i;
		listed += (code->insts[i].classes & classes) != 0;
	}
	for (uint32_t n = 0; n < listed; n++) {
		struct wl_event *event = &events[count];
		*event = (struct wl_event){ .inst = events[n].inst, .route = WL_NO_ROUTE };
		memset(event->waits, WL_NO_WAIT, sizeof(event->waits));
		describe(timeline, &code->insts[event->inst], event);
		count += event->traits != 0;
	}
	unsigned run = 0;
	for (uint32_t i = count; i--;) {
		run = events[i].traits & ~WL_DS_TRAITS ? 0 : run + (run < UINT8_MAX);
		events[i].ds_run = (uint8_t)run;
		timeline->traits |= events[i].traits;
	}
	timeline->events = events;
	timeline->event_count = count;
}

static uint32_t events_before(const struct wl_timeline *timeline, uint32_t inst)
{
	return (uint32_t)wl_count_below(timeline->events, timeline->event_count,
					sizeof(struct wl_event), inst);
}

struct wl_timeline wl_timeline_of(struct wl_arena *arena, const struct wl_code *code)
{
	struct wl_timeline timeline = { .code = code, .stretch_count = code->block_count };
	for (unsigned route = 0; route < WL_ROUTE_COUNT; route++)
		timeline.counters[route] = wl_counter_of(code->processor, route_queues[route]);
	list_events(arena, &timeline);

	size_t edge_count = 0;
	for (uint32_t block = 0; block < code->block_count; block++)
		edge_count += code->blocks[block].successor_count;
	uint32_t *edges = WL_NEW(arena, uint32_t, edge_count);
	timeline.stretches = WL_NEW(arena, struct wl_stretch, code->block_count);
	uint32_t events_passed = 0;
	for (const struct wl_block *block = code->blocks; block < code->blocks + code->block_count;
	     block++) {
		if (block == code->blocks || block[-1].end != block->first)
			events_passed = events_before(&timeline, block->first);
		struct wl_stretch *stretch = &timeline.stretches[block->rank];
		*stretch = (struct wl_stretch){ .block = block,
						.first = events_passed,
						.successors = edges,
						.waves = UINT32_MAX };
		while (events_passed < timeline.event_count &&
		       timeline.events[events_passed].inst < block->end)
			events_passed++;
		stretch->end = events_passed;
		for (uint32_t edge = 0; edge < block->successor_count; edge++)
			*edges++ = code->blocks[block->successors[edge]].rank;
	}
	return timeline;
}

/* Takes a footprint for each access of the stretch, and gives the next. */
static const struct wl_footprint *add_reaches(const struct wl_timeline *timeline,
					      struct wl_stretch *stretch,
					      const struct wl_footprint *footprint)
{
	for (uint32_t i = stretch->first; i < stretch->end; i++) {
		if (!timeline->events[i].effect)
			continue;
		struct wl_reach *reach = &stretch->reaches[i - stretch->first];
		reach->extent = footprint->extent;
		reach->footprint = footprint++;
		reach->spares_transfers = false;
	}
	return footprint;
}

void wl_add_addresses(struct wl_timeline *timeline, const struct wl_lds_map *map)
{
	const struct wl_values *values = map->finder.values;
	const struct wl_footprint *footprint = map->footprints;
	struct wl_arena *arena = values->launch.group.arena;
	values = wl_expand_values(values);
	struct wl_stretch *stretches = WL_NEW(arena, struct wl_stretch, values->copy_count);
	for (uint32_t i = 0; i < values->copy_count; i++) {
		const struct wl_copy *copy = values->copies[i];
		const struct wl_copy_values *state = copy->state;
		const struct wl_block *block = &timeline->code->blocks[copy->block];
		uint32_t *successors = WL_NEW(arena, uint32_t, block->successor_count);
		for (uint32_t edge = 0; edge < block->successor_count; edge++)
			successors[edge] =
				copy->successors[edge] ? copy->successors[edge]->index : WL_NONE;

		struct wl_stretch *stretch = &stretches[i];
		*stretch = timeline->stretches[block->rank];
		stretch->successors = successors;
		stretch->reaches = WL_NEW(arena, struct wl_reach, stretch->end - stretch->first);
		footprint = add_reaches(timeline, stretch, footprint);
		stretch->waves = state->waves;
		stretch->is_entry = copy->is_entry;
	}
	timeline->stretches = stretches;
	timeline->stretch_count = values->copy_count;
}
