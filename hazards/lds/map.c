#include "hazards/lds/map.h"

#include "analyzer/isa/decode.h"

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

const struct wl_syncs *wl_syncs_of(struct wl_analysis *analysis)
{
	if (analysis->syncs)
		return analysis->syncs;
	const struct wl_code *code = analysis->code;
	struct wl_syncs *syncs = WL_ZEROED(analysis->arena, struct wl_syncs, 1);
	const struct wl_inst *insts = code->insts;
	/* Barriers in LDS are atomics. */
	const uint64_t classes =
		WL_BARRIER | WL_LEAVES | (wl_is(code->processor, WL_GFX12_5) ? WL_DS : 0);
	for (uint32_t i = 0, end = code->classes & classes ? code->inst_count : 0; i < end; i++) {
		const struct wl_inst *inst = &insts[i];
		if (!(inst->classes & classes))
			continue;
		syncs->has_lds_barriers |= inst->op == WL_OP_DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 ||
					   inst->op == WL_OP_DS_ATOMIC_BARRIER_ARRIVE_RTN_B64;
		unsigned sync = inst->classes & WL_LEAVES ? WL_OTHER_BARRIER : wl_sync_of(inst);
		if (sync)
			*WL_APPEND(analysis->arena, &syncs->points) =
				(struct wl_sync_point){ i, sync };
	}
	return analysis->syncs = syncs;
}

/*
 * A kernel that does not state its workgroup size shows it by the size of its LDS. But if not even
 * one wave stays within that, more is given at launch. And a barrier is there for at least two.
 */
static unsigned count_likely_waves(const struct wl_footprints *finder,
				   const struct wl_footprint *footprints, uint32_t count)
{
	const struct wl_kernel *kernel = finder->values->code->function->kernel;
	unsigned likely = finder->waves;
	if (finder->values->launch.size_is_stated || !kernel || !kernel->lds_bytes)
		return likely;
	for (uint32_t i = 0; i < count; i++) {
		if (footprints[i].extent.high <= (int64_t)kernel->lds_bytes)
			continue;
		unsigned fit = wl_waves_that_fit(finder, &footprints[i], kernel->lds_bytes);
		likely = fit && fit < likely ? fit : likely;
	}
	return likely > 2 ? likely : 2;
}

/* Of the first `end` copies. Gives how many of them were found for too many waves. */
static uint32_t find_footprints(struct wl_footprints *finder, uint32_t end,
				struct wl_footprint *footprints)
{
	const struct wl_values *values = finder->values;
	uint32_t outdated = 0;
	for (uint32_t c = 0; c < end; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		if (!state->access_count)
			continue;
		for (uint32_t i = 0; i < state->access_count; i++)
			wl_find_footprint(finder, &values->accesses[state->first_access + i],
					  &state->samples[i], state->waves, &footprints[i]);
		unsigned likely = count_likely_waves(finder, footprints, state->access_count);
		if (likely < finder->waves) {
			finder->waves = likely;
			outdated = c + 1;
		}
		footprints += state->access_count;
	}
	return outdated;
}

const struct wl_lds_map *wl_lds_map_of(struct wl_analysis *analysis)
{
	if (analysis->lds_map)
		return analysis->lds_map;
	const struct wl_values *values = wl_values_of(analysis);
	uint32_t *firsts = WL_NEW(analysis->arena, uint32_t, values->copy_count);
	uint32_t count = 0;
	for (uint32_t c = 0; c < values->copy_count; c++) {
		firsts[c] = count;
		count += ((const struct wl_copy_values *)values->copies[c]->state)->access_count;
	}
	struct wl_footprint *footprints = WL_NEW(analysis->arena, struct wl_footprint, count);
	struct wl_lds_map *map = WL_NEW(analysis->arena, struct wl_lds_map, 1);
	*map = (struct wl_lds_map){
		.finder = { .values = values,
			    .patterns = wl_lane_patterns_new(values),
			    .waves = values->launch.group.waves },
		.footprints = footprints,
		.first_of_copy = firsts,
	};
	for (uint32_t left = values->copy_count; left;)
		left = find_footprints(&map->finder, left, footprints);
	return analysis->lds_map = map;
}
