/* The limits are those of LLVM 22's AMDGPUBaseInfo.cpp and AMDGPUSubtarget.cpp. */
#include "sched/model/occupancy.h"

#include <limits.h>
#include <sys/param.h>

#include "analyzer/load/launch.h"
#include "analyzer/load/metadata.h"

enum {
	USUAL_WORKGROUP_SIZE = 256
};

/* The most SGPRs that each of `waves` waves can have. They never limit gfx10 and later. */
static unsigned sgpr_budget(const struct wl_processor *processor, unsigned waves)
{
	if (wl_is(processor, WL_GFX10_UP) || waves <= 7)
		return UINT_MAX;
	return waves == 8 ? 100 : waves == 9 ? 88 : 80;
}

static unsigned vgpr_budget(const struct wl_processor *processor, bool wave32, unsigned waves)
{
	unsigned halves = wl_is(processor, WL_GFX10_UP) && !wave32 ? 2 : 1;
	unsigned granule = processor->vgpr_granule / halves;
	return processor->vgpr_file / halves / waves / granule * granule;
}

/* RDNA has two SIMDs to a CU, and pools two CUs in workgroup processor mode. */
static bool has_paired_simds(const struct wl_processor *processor)
{
	return wl_is(processor, WL_GFX10_UP & ~WL_GFX12_5);
}

unsigned wl_simds_of_workgroup(const struct wl_processor *processor,
			       const struct wl_resources *resources)
{
	return has_paired_simds(processor) && !resources->workgroup_processor_mode ? 2 : 4;
}

unsigned wl_waves_of_workgroup(const struct wl_resources *resources)
{
	uint64_t size =
		resources->workgroup_size ? resources->workgroup_size : USUAL_WORKGROUP_SIZE;
	return (unsigned)howmany(size, resources->wave32 ? 32 : 64);
}

static unsigned waves_by_lds(const struct wl_processor *processor,
			     const struct wl_resources *resources)
{
	if (!resources->lds_bytes)
		return UINT_MAX;
	bool pooled = has_paired_simds(processor) && resources->workgroup_processor_mode;
	uint64_t pool = (uint64_t)processor->max_lds_bytes * (pooled ? 2 : 1);
	uint64_t granules = howmany((uint64_t)resources->lds_bytes, processor->lds_granule);
	uint64_t groups = MAX(1, pool / (granules * processor->lds_granule));
	return (unsigned)MIN(UINT_MAX, howmany(groups * wl_waves_of_workgroup(resources),
					       wl_simds_of_workgroup(processor, resources)));
}

static unsigned excess(unsigned used, unsigned budget)
{
	return used > budget ? used - budget : 0;
}

struct wl_occupancy wl_occupancy(const struct wl_processor *processor,
				 const struct wl_resources *resources)
{
	unsigned by_lds = waves_by_lds(processor, resources);
	/* A workgroup is resident whole or not at all, unless it is too large ever to start. */
	unsigned step =
		wl_waves_of_workgroup(resources) / wl_simds_of_workgroup(processor, resources);
	if (!resources->workgroup_size || !step || step > processor->max_waves_per_simd ||
	    resources->vgprs > vgpr_budget(processor, resources->wave32, step))
		step = 1;
	struct wl_occupancy result = { .waves = step, .resources = *resources };

	for (; result.waves + step <= processor->max_waves_per_simd; result.waves += step) {
		unsigned next = result.next_waves = result.waves + step;
		if (next > by_lds) {
			result.limit = WL_LIMIT_LDS;
			break;
		}
		result.excess_vgprs =
			excess(resources->vgprs, vgpr_budget(processor, resources->wave32, next));
		result.excess_sgprs = excess(resources->sgprs, sgpr_budget(processor, next));
		if (result.excess_vgprs || result.excess_sgprs) {
			result.limit = result.excess_vgprs ? WL_LIMIT_VGPRS : WL_LIMIT_SGPRS;
			break;
		}
	}
	return result;
}

/* The descriptor rounds counts up; the metadata has them exactly, if it can be believed. */
static uint32_t exact_count(uint32_t allocated, uint32_t stated, unsigned granule)
{
	return stated && stated <= allocated && allocated - stated < granule ? stated : allocated;
}

struct wl_occupancy wl_occupancy_of(const struct wl_object *object,
				    const struct wl_function *function)
{
	const struct wl_kernel *kernel = function->kernel;
	if (!kernel)
		return (struct wl_occupancy){ 0 };

	const struct wl_processor *processor = object->target.processor;
	struct wl_stated_launch launch = wl_launch_stated(object, function);
	struct wl_resources resources = {
		.vgprs = kernel->vgprs,
		.sgprs = kernel->sgprs,
		.lds_bytes = wl_launch_lds_bytes(&launch),
		.workgroup_size = launch.max_size_from ? launch.max_size : 0,
		.wave32 = function->wave_size == 32,
		.workgroup_processor_mode = kernel->workgroup_processor_mode,
	};
	const struct wl_metadata *metadata = wl_metadata_of(object, function);
	if (metadata) {
		resources.vgprs =
			exact_count(kernel->vgprs, metadata->vgprs, processor->vgpr_granule);
		resources.sgprs = exact_count(kernel->sgprs, metadata->sgprs, 16);
	}
	struct wl_occupancy occupancy = wl_occupancy(processor, &resources);
	occupancy.lacks_launch_lds = launch.takes_dynamic_lds && !launch.added_lds_from;
	return occupancy;
}

const char *wl_occupancy_limit_name(enum wl_occupancy_limit limit)
{
	static const char *const names[] = {
		[WL_LIMIT_WAVE_SLOTS] = "wave slots",
		[WL_LIMIT_VGPRS] = "vgprs",
		[WL_LIMIT_SGPRS] = "sgprs",
		[WL_LIMIT_LDS] = "lds",
	};
	return names[limit];
}
