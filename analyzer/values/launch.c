#include "analyzer/values/launch.h"

#include "analyzer/values/memory.h"

enum {
	ID_BITS = 10,	    /* of each id, where all three share v0 */
	WAVE_ID_SHIFT = 25, /* gfx12 has the wave's number in bits 25 to 29 of ttmp8 */
};

static unsigned id_dimensions(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	return kernel ? kernel->workitem_id_dimensions : 1;
}

struct wl_launch wl_launch_of(struct wl_arena *arena, const struct wl_code *code)
{
	struct wl_stated_launch stated = wl_launch_stated(code->object, code->function);
	struct wl_launch launch = {
		.stated = stated,
		.work_items = stated.max_size,
		.size_is_stated = stated.max_size_from != WL_LAUNCH_UNSTATED,
		.size = { stated.size[0], stated.size[1], stated.size[2] },
	};
	if (!launch.size[0]) {
		launch.size[0] = launch.work_items;
		launch.size[1] = launch.size[2] = 1;
		launch.shape_is_assumed = id_dimensions(code) > 1;
	}
	unsigned lanes = code->wave32 ? 32 : 64;
	launch.group = (struct wl_workgroup){ arena, lanes, (launch.work_items + lanes - 1) / lanes,
					      NULL };
	return launch;
}

uint64_t wl_launched_lanes(const struct wl_launch *launch, unsigned wave)
{
	unsigned left = launch->work_items - wave * launch->group.lanes;
	return UINT64_MAX >> (64 - (left < launch->group.lanes ? left : launch->group.lanes));
}

static const struct wl_value *number_work_items(const struct wl_workgroup *group, uint32_t detail,
						const struct wl_value *a, const struct wl_value *b)
{
	(void)a;
	(void)b;
	unsigned period = detail >> 16;
	unsigned size = detail & UINT16_MAX;
	uint32_t ids[WL_MOST_WORK_ITEMS];
	for (unsigned item = 0; item < group->waves * group->lanes; item++)
		ids[item] = size ? item / period % size : item / period;
	return wl_table_value(group, WL_BY_WAVE | WL_BY_LANE, ids);
}

const struct wl_value *wl_work_item_numbers(const struct wl_workgroup *group, unsigned period,
					    unsigned size)
{
	return wl_recall(group, number_work_items, period << 16 | size, NULL, NULL);
}

static const struct wl_value *work_item_id(const struct wl_launch *launch, unsigned dimension)
{
	const struct wl_workgroup *group = &launch->group;
	if (dimension && launch->shape_is_assumed)
		return wl_range_value(group, launch->work_items - 1);
	if (launch->size[dimension] == 1)
		return wl_constant_value(group, 0);
	unsigned period = 1;
	for (unsigned below = 0; below < dimension; below++)
		period *= launch->size[below];
	bool is_one_row = launch->size[dimension] == launch->work_items;
	return wl_work_item_numbers(group, period, is_one_row ? 0 : launch->size[dimension]);
}

static const struct wl_value *shifted(const struct wl_workgroup *group,
				      const struct wl_value *value, unsigned by)
{
	return wl_combine(group, WL_SHIFT_LEFT, value, wl_constant_value(group, by));
}

static const struct wl_value *packed_ids(const struct wl_launch *launch, unsigned dimensions)
{
	const struct wl_workgroup *group = &launch->group;
	const struct wl_value *ids = work_item_id(launch, 0);
	for (unsigned dimension = 1; dimension < dimensions && dimension < 3; dimension++)
		if (launch->size[dimension] != 1 || launch->shape_is_assumed)
			ids = wl_combine(group, WL_OR, ids,
					 shifted(group, work_item_id(launch, dimension),
						 ID_BITS * dimension));
	return ids;
}

static const struct wl_value *initial_exec(const struct wl_launch *launch, unsigned word)
{
	uint32_t masks[WL_MAX_WAVES];
	for (unsigned wave = 0; wave < launch->group.waves; wave++)
		masks[wave] = (uint32_t)(wl_launched_lanes(launch, wave) >> 32 * word);
	return wl_table_value(&launch->group, WL_BY_WAVE, masks);
}

static const struct wl_value *initial_ttmp8(const struct wl_workgroup *group)
{
	uint32_t numbers[WL_MAX_WAVES];
	for (unsigned wave = 0; wave < group->waves; wave++)
		numbers[wave] = wave << WAVE_ID_SHIFT;
	const struct wl_value *other_bits = wl_combine(
		group, WL_AND_NOT, NULL, wl_constant_value(group, UINT32_C(31) << WAVE_ID_SHIFT));
	return wl_combine(group, WL_OR, other_bits, wl_table_value(group, WL_BY_WAVE, numbers));
}

bool wl_holds_ids(const struct wl_code *code, const struct wl_registers *registers)
{
	return wl_holds_any(registers, WL_VGPR0, 3) ||
	       (wl_is(code->processor, WL_GFX12) && wl_holds(registers, WL_TTMP8));
}

const struct wl_value *wl_initial_value(const struct wl_launch *launch, const struct wl_code *code,
					unsigned reg)
{
	if (!code->is_kernel || code->function->is_shader)
		return NULL;
	if (reg == WL_EXEC || reg == WL_EXEC_HI)
		return initial_exec(launch, reg - WL_EXEC);
	if (reg == WL_TTMP8 && wl_is(code->processor, WL_GFX12))
		return initial_ttmp8(&launch->group);
	if (wl_is(code->processor, WL_GFX90A_UP | WL_GFX11 | WL_GFX12))
		return reg == WL_VGPR0 ? packed_ids(launch, id_dimensions(code)) : NULL;
	unsigned dimension = reg - WL_VGPR0;
	return dimension < id_dimensions(code) && dimension < 3 ? work_item_id(launch, dimension)
								: NULL;
}
