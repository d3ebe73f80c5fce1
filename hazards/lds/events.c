#include "hazards/lds/events.h"

#include <string.h>

#include "analyzer/isa/decode.h"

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

unsigned wl_sync_of(const struct wl_inst *inst)
{
	/* The workgroup's own barrier has the number -1. */
	uint64_t number = 0;
	switch (inst->op) {
	case WL_OP_S_BARRIER:
		return WL_SIGNALS | WL_AWAITS;
	case WL_OP_S_BARRIER_SIGNAL:
	case WL_OP_S_BARRIER_SIGNAL_ISFIRST:
		return wl_constant(inst, WL_SRC0, &number) && (int16_t)number == -1 ? WL_SIGNALS
										    : 0;
	case WL_OP_S_BARRIER_WAIT:
		return (int16_t)wl_field(inst, WL_FIELD_SIMM16, 0) == -1 ? WL_AWAITS
									 : WL_OTHER_BARRIER;
	default:
		return 0;
	}
}

bool wl_has_lds_barriers(const struct wl_code *code)
{
	for (uint32_t i = 0; wl_is(code->processor, WL_GFX12_5) && i < code->inst_count; i++)
		if (code->insts[i].op == WL_OP_DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 ||
		    code->insts[i].op == WL_OP_DS_ATOMIC_BARRIER_ARRIVE_RTN_B64)
			return true;
	return false;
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

static void describe(const struct wl_timeline *timeline, const struct wl_inst *inst,
		     struct wl_event *event)
{
	if (inst->classes & WL_WAIT) {
		struct wl_waits waits = wl_waits_of(timeline->code->processor, inst);
		if (waits.count[WL_VM_VSRC] == 0 && runs_in_cu_mode(timeline->code))
			waits.count[WL_DSCNT] = 0;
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

static bool same_sample(const struct wl_lds_sample *a, const struct wl_lds_sample *b)
{
	return a->address == b->address && a->exec[0] == b->exec[0] && a->exec[1] == b->exec[1] &&
	       a->tile_bytes == b->tile_bytes;
}

/* `like` is null, or the footprints of another copy of the block, which mostly are the same. */
static void find_footprints(struct wl_timeline *timeline, uint32_t index,
			    const struct wl_footprint *like, struct wl_footprints *footprints)
{
	const struct wl_values *values = footprints->values;
	const struct wl_stretch *stretch = &timeline->stretches[index];
	const struct wl_copy_values *state = values->copies[index]->state;
	const struct wl_lds_access *access = &values->accesses[state->first_access];
	const struct wl_lds_sample *sample = state->samples;
	const struct wl_event *events = &timeline->events[stretch->first];
	for (uint32_t i = 0, count = stretch->end - stretch->first; i < count; i++) {
		if (!events[i].effect)
			continue;
		if (like && same_sample(like[i].sample, sample))
			stretch->footprints[i] = like[i];
		else
			wl_find_footprint(footprints, access, sample, stretch->waves,
					  &stretch->footprints[i]);
		access++;
		sample++;
	}
}

/*
 * A kernel that does not state its workgroup size shows it by the size of its LDS. But if not even
 * one wave stays within that, more is given at launch. And a barrier is there for at least two.
 */
static unsigned count_likely_waves(const struct wl_timeline *timeline,
				   const struct wl_stretch *stretch,
				   const struct wl_footprints *footprints)
{
	const struct wl_kernel *kernel = timeline->code->function->kernel;
	unsigned likely = footprints->waves;
	if (footprints->values->launch.size_is_stated || !kernel || !kernel->lds_bytes)
		return likely;
	for (uint32_t i = stretch->first; i < stretch->end; i++) {
		const struct wl_footprint *footprint = &stretch->footprints[i - stretch->first];
		if (!timeline->events[i].effect ||
		    footprint->extent.high <= (int64_t)kernel->lds_bytes)
			continue;
		unsigned fit = wl_waves_that_fit(footprints, footprint, kernel->lds_bytes);
		likely = fit && fit < likely ? fit : likely;
	}
	return likely > 2 ? likely : 2;
}

/* Of the first `end` stretches. Gives how many of them were found for too many waves. */
static uint32_t find_footprints_before(struct wl_timeline *timeline, uint32_t end,
				       struct wl_footprints *footprints)
{
	uint32_t outdated = 0;
	for (uint32_t s = 0; s < end; s++) {
		const struct wl_stretch *stretch = &timeline->stretches[s];
		bool has_like = s > outdated && stretch[-1].first == stretch->first &&
				stretch[-1].end == stretch->end &&
				stretch[-1].waves == stretch->waves;
		find_footprints(timeline, s, has_like ? stretch[-1].footprints : NULL, footprints);
		unsigned likely = count_likely_waves(timeline, stretch, footprints);
		if (likely < footprints->waves) {
			*footprints = (struct wl_footprints){ .values = footprints->values,
							      .waves = likely };
			outdated = s + 1;
		}
	}
	return outdated;
}

void wl_add_addresses(struct wl_timeline *timeline, const struct wl_values *values,
		      struct wl_footprints *footprints)
{
	struct wl_arena *arena = values->launch.group.arena;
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
		stretch->footprints =
			WL_NEW(arena, struct wl_footprint, stretch->end - stretch->first);
		stretch->waves = state->waves;
		stretch->is_entry = copy->is_entry;
	}
	timeline->stretches = stretches;
	timeline->stretch_count = values->copy_count;

	*footprints =
		(struct wl_footprints){ .values = values, .waves = values->launch.group.waves };
	for (uint32_t left = timeline->stretch_count; left;)
		left = find_footprints_before(timeline, left, footprints);
}
