/* Sources: ROCR-Runtime's amd_aql_queue.cpp, and Mesa's ac_get_scratch_tmpring_size(). */
#include "drm/scratch.h"

#include <sys/param.h>

#include "drm/rounding.h"

enum {
	SLOTS_PER_UNIT = 32,
	WAVES_BITS = 12,
	MAX_WAVES = (1 << WAVES_BITS) - 1,
	MEMORY_SHARE = 4, /* scratch takes at most one part in so many */
};

static unsigned wave_size_bits(const struct wl_processor *processor)
{
	if (wl_is(processor, WL_GFX12))
		return 18;
	return wl_is(processor, WL_GFX11) ? 15 : 13;
}

bool wl_size_scratch(const struct wl_device *device, const struct wl_call_plan *plan,
		     struct wl_scratch *scratch, struct wl_error *error)
{
	*scratch = (struct wl_scratch){ 0 };
	if (!plan->scratch_bytes)
		return true;
	/* From gfx11 the unit is smaller, and the register counts one engine's waves. */
	bool per_engine = wl_is(device->processor, WL_GFX11 | WL_GFX12);
	uint64_t unit = per_engine ? 256 : 1024;
	uint64_t wave_units = wl_units_for((uint64_t)plan->scratch_bytes * plan->wave_size, unit);
	uint64_t engines = device->shader_engines;

	/* Slots are dealt evenly to the engines, and any one may get the whole of a small grid. */
	uint64_t wanted = wl_units_for(device->reached_units, engines) * SLOTS_PER_UNIT;
	wanted = MIN(wanted, plan->waves);
	wanted = MIN(wanted, per_engine ? MAX_WAVES : MAX_WAVES / engines);
	uint64_t affordable = device->memory_bytes / MEMORY_SHARE / (wave_units * unit * engines);
	uint64_t slots = MIN(wanted, affordable);
	if (wave_units >> wave_size_bits(device->processor) || slots < plan->waves_per_group)
		return wl_fail(error,
			       "%u bytes of scratch for each work-item are too many for this GPU",
			       plan->scratch_bytes);

	scratch->bytes = slots * engines * wave_units * unit;
	scratch->ring_size =
		(uint32_t)((per_engine ? slots : slots * engines) | wave_units << WAVES_BITS);
	scratch->limits_waves = slots < wanted;
	return true;
}

void wl_scratch_resource(const struct wl_call_plan *plan, uint64_t address, uint32_t words[4])
{
	enum {
		IDENTITY_SELECT = 0xfac,
		ADD_LANE_TO_INDEX = 1 << 23,
		/* Unsigned 32-bit data, in elements of 4 bytes. */
		GFX9_FORMAT = 4 << 12 | 4 << 15 | 1 << 19,
		/* The same data; the resource level that gfx10 demands; no bounds in this mode. */
		GFX10_FORMAT = 20 << 12 | 1 << 24 | 2 << 28,
	};
	const uint32_t swizzled = 1U << 31;
	uint32_t index_stride = plan->wave_size == 32 ? 2 : 3;
	words[0] = (uint32_t)address;
	words[1] = (uint32_t)(address >> 32 & 0xffff) | swizzled;
	words[2] = UINT32_MAX;
	words[3] = IDENTITY_SELECT | ADD_LANE_TO_INDEX | index_stride << 21 |
		   (wl_is(plan->object->target.processor, WL_GFX9) ? GFX9_FORMAT : GFX10_FORMAT);
}
