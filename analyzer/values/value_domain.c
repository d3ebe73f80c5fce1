#include "analyzer/values/value_domain.h"

#include "analyzer/values/memory.h"

static const struct wl_workgroup *group_of(const struct wl_value_context *state)
{
	return &state->launch->group;
}

static const void *constant(void *context, uint32_t bits)
{
	struct wl_value_context *state = context;
	if (bits >= WL_SMALL_CONSTANTS)
		return wl_constant_value(group_of(state), bits);
	if (!state->small[bits])
		state->small[bits] = wl_constant_value(group_of(state), bits);
	return state->small[bits];
}

/* In a loop, one name would stand for a different number on each trip. */
static const void *name(void *context, uint64_t id)
{
	const struct wl_value_context *state = context;
	return state->in_cycle ? NULL : wl_symbol_value(group_of(state), id);
}

static const void *apply(void *context, enum wl_operator op, const void *a, const void *b)
{
	return wl_combine(group_of(context), op, a, b);
}

static const void *choose(void *context, const void *condition, const void *a, const void *b)
{
	return wl_choose(group_of(context), condition, a, b);
}

static const struct wl_value *gather_bits(const struct wl_workgroup *group, uint32_t word,
					  const struct wl_value *value,
					  const struct wl_value *unused)
{
	(void)unused;
	uint32_t masks[WL_MAX_WAVES] = { 0 };
	unsigned shape = value->shape & WL_BY_WAVE;
	for (unsigned wave = 0; wave < (shape ? group->waves : 1); wave++)
		for (unsigned bit = 0; bit < 32; bit++)
			masks[wave] |= wl_value_at(group, value, wave, 32 * word + bit) << bit;
	return wl_table_value(group, shape, masks);
}

static const void *to_mask(void *context, const void *condition, unsigned word)
{
	return wl_is_exact(condition)
		       ? wl_recall(group_of(context), gather_bits, word, condition, NULL)
		       : NULL;
}

static const struct wl_value *spread_bits(const struct wl_workgroup *group, uint32_t unused,
					  const struct wl_value *low, const struct wl_value *high)
{
	(void)unused;
	uint32_t bits[WL_MOST_WORK_ITEMS];
	for (unsigned wave = 0; wave < group->waves; wave++) {
		uint64_t lanes = wl_mask_in_wave(group, (const void *[]){ low, high }, wave);
		for (unsigned lane = 0; lane < group->lanes; lane++)
			bits[wave * group->lanes + lane] = lanes >> lane & 1;
	}
	return wl_table_value(group, WL_BY_WAVE | WL_BY_LANE, bits);
}

static const void *from_mask(void *context, const void *const mask[2])
{
	const struct wl_workgroup *group = group_of(context);
	if (!wl_is_exact_mask(group, mask))
		return NULL;
	return wl_recall(group, spread_bits, 0, mask[0], group->lanes == 32 ? NULL : mask[1]);
}

static const void *lane_number(void *context)
{
	const struct wl_workgroup *group = group_of(context);
	return wl_combine(group, WL_AND, wl_work_item_numbers(group, 1, 0),
			  constant(context, group->lanes - 1));
}

static const void *first_lane(void *context, const void *source, const void *const exec[2])
{
	const struct wl_workgroup *group = group_of(context);
	const struct wl_value *value = source;
	if (!value || !(value->shape & WL_BY_LANE))
		return value;
	if (!wl_is_exact(value) || !wl_is_exact_mask(group, exec))
		return NULL;
	uint32_t firsts[WL_MAX_WAVES];
	for (unsigned wave = 0; wave < group->waves; wave++) {
		uint64_t lanes = wl_mask_in_wave(group, exec, wave);
		firsts[wave] = wl_value_at(group, value, wave,
					   lanes ? (unsigned)__builtin_ctzll(lanes) : 0);
	}
	return wl_table_value(group, WL_BY_WAVE, firsts);
}

static const struct wl_value *permute(const struct wl_workgroup *group, uint32_t selectors,
				      const struct wl_value *value, const struct wl_value *unused)
{
	(void)unused;
	uint32_t entries[WL_MOST_WORK_ITEMS];
	for (unsigned wave = 0; wave < group->waves; wave++)
		for (unsigned lane = 0; lane < group->lanes; lane++)
			entries[wave * group->lanes + lane] =
				wl_value_at(group, value, wave,
					    (lane & ~3U) | (selectors >> 2 * (lane & 3) & 3));
	return wl_table_value(group, WL_BY_WAVE | WL_BY_LANE, entries);
}

static const void *permute_quads(void *context, const void *source, unsigned selectors)
{
	return wl_is_exact(source) ? wl_recall(group_of(context), permute, selectors, source, NULL)
				   : NULL;
}

static bool has_every_lane(void *context, const void *const exec[2])
{
	const struct wl_value_context *state = context;
	const struct wl_workgroup *group = group_of(state);
	if (!wl_is_exact_mask(group, exec))
		return false;
	if (exec[0] == state->full_exec[0] &&
	    (group->lanes == 32 || exec[1] == state->full_exec[1]))
		return true;
	for (uint32_t waves = state->waves; waves; waves &= waves - 1) {
		unsigned wave = (unsigned)__builtin_ctz(waves);
		if (wl_launched_lanes(state->launch, wave) & ~wl_mask_in_wave(group, exec, wave))
			return false;
	}
	return true;
}

const struct wl_domain wl_value_domain = {
	.constant = constant,
	.name = name,
	.apply = apply,
	.select = choose,
	.to_mask = to_mask,
	.from_mask = from_mask,
	.lane_number = lane_number,
	.first_lane = first_lane,
	.permute_quads = permute_quads,
	.has_every_lane = has_every_lane,
};
