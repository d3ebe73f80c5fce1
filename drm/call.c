#include "drm/call.h"

#include "analyzer/load/descriptor.h"
#include "drm/pm4.h"
#include "drm/rounding.h"

enum {
	/* On gfx12 the second and third workgroup IDs share one register. */
	MAX_PACKED_GROUPS = 65536,
};

static bool check_block(const struct wl_call_plan *plan, uint64_t items, struct wl_error *error)
{
	const struct wl_metadata *metadata = plan->metadata;
	const uint32_t *block = plan->call->block;
	uint32_t most = WL_MOST_WORK_ITEMS;
	if (metadata && metadata->max_workgroup_size && metadata->max_workgroup_size < most)
		most = metadata->max_workgroup_size;
	if (metadata && metadata->required_workgroup_size[0]) {
		const uint32_t *required = metadata->required_workgroup_size;
		if (memcmp(required, block, sizeof(plan->call->block)) != 0)
			return wl_fail(error, "the kernel requires a block of %u,%u,%u",
				       required[0], required[1], required[2]);
	}
	return (items && items <= most) ||
	       wl_fail(error, "the kernel takes a block of 1 to %u work-items, not %u,%u,%u", most,
		       block[0], block[1], block[2]);
}

/* A workgroup that no compute unit has room for never starts, which hangs the ring. */
static bool check_registers(const struct wl_call_plan *plan, struct wl_error *error)
{
	const struct wl_processor *processor = plan->object->target.processor;
	const struct wl_kernel *kernel = plan->function->kernel;
	bool rdna = wl_is(processor, WL_GFX10_UP);
	uint32_t simds = rdna && !kernel->workgroup_processor_mode ? 2 : 4;
	uint32_t file = processor->vgpr_file / (rdna && plan->wave_size == 64 ? 2U : 1U);
	if (wl_units_for(plan->waves_per_group, simds) * kernel->vgprs <= file)
		return true;
	return wl_fail(error, "with %u VGPRs, a block of at most %u work-items fits", kernel->vgprs,
		       file / kernel->vgprs * simds * plan->wave_size);
}

static uint64_t saturating_product(uint64_t a, uint64_t b)
{
	uint64_t product;
	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static bool plan_geometry(struct wl_call_plan *plan, struct wl_error *error)
{
	const struct wl_call *call = plan->call;
	const struct wl_processor *processor = plan->object->target.processor;
	uint64_t items =
		saturating_product((uint64_t)call->block[0] * call->block[1], call->block[2]);
	if (!check_block(plan, items, error))
		return false;
	plan->wave_size = plan->function->wave_size;
	plan->waves_per_group = (uint32_t)wl_units_for(items, plan->wave_size);
	plan->waves = plan->waves_per_group;
	for (unsigned axis = 0; axis < 3; axis++) {
		uint32_t most = UINT32_MAX / call->block[axis];
		if (axis > 0 && wl_is(processor, WL_GFX12))
			most = MAX_PACKED_GROUPS;
		if (!call->grid[axis] || call->grid[axis] > most)
			return wl_fail(error, "the grid can have 1 to %u workgroups in %c, not %u",
				       most, 'x' + axis, call->grid[axis]);
		plan->waves = saturating_product(plan->waves, call->grid[axis]);
	}
	return check_registers(plan, error);
}

static void plan_scratch(struct wl_call_plan *plan)
{
	const struct wl_kernel *kernel = plan->function->kernel;
	if (!kernel->enables_scratch)
		return;
	uint64_t bytes = kernel->scratch_bytes;
	if (kernel->has_dynamic_stack || (plan->metadata && plan->metadata->uses_dynamic_stack))
		bytes += plan->call->stack_bytes;
	/* A wave that enables scratch is given a slot, even if it declares no size. */
	bytes = wl_round_up(bytes ? bytes : 1, 4);
	plan->scratch_bytes = bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX;
}

static bool check_user_sgprs(const struct wl_kernel *kernel, struct wl_error *error)
{
	if (kernel->wanted_user_sgprs <= kernel->user_sgprs &&
	    kernel->user_sgprs <= WL_MAX_USER_SGPRS)
		return true;
	return wl_fail(error,
		       "the descriptor asks for %u user SGPRs and counts %u; the hardware has %d",
		       kernel->wanted_user_sgprs, kernel->user_sgprs, WL_MAX_USER_SGPRS);
}

bool wl_plan_call(const struct wl_object *object, const struct wl_function *function,
		  struct wl_call *call, struct wl_call_plan *plan, struct wl_error *error)
{
	*plan = (struct wl_call_plan){
		.object = object,
		.function = function,
		.metadata = wl_metadata_with_arguments(object, function),
		.call = call,
	};
	if (function->kernel->initial[WL_SGPRS_PRELOAD].count && function->size <= WL_PRELOAD_ENTRY)
		return wl_fail(error,
			       "the kernel preloads arguments, so it is entered 256 bytes past "
			       "its label, but it ends before that");
	plan_scratch(plan);
	return wl_place_arguments(plan, call->values, error) && plan_geometry(plan, error) &&
	       check_user_sgprs(function->kernel, error);
}
