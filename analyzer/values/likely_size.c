#include "analyzer/values/likely_size.h"

#include <sys/param.h>

enum {
	/* A smaller workgroup is far less likely than LDS that is added at launch. */
	FEWEST_WORK_ITEMS = 16,
	/* Under an unknown guard, a short array more likely has an element for each wave. */
	FEWEST_IF_GUARDED = 64,
};

struct wl_known_lanes wl_lanes_of(const struct wl_launch *launch,
				  const struct wl_lds_sample *sample, unsigned wave)
{
	struct wl_known_bits low = wl_bits_at(&launch->group, sample->exec[0], wave, 0);
	struct wl_known_bits high = wl_bits_at(&launch->group, sample->exec[1], wave, 0);
	uint64_t launched = wl_launched_lanes(launch, wave);
	return (struct wl_known_lanes){ ((uint64_t)high.must << 32 | low.must) & launched,
					((uint64_t)high.may << 32 | low.may) & launched };
}

/* As a signed number, because an offset may make up for an entry below zero. */
static struct wl_entry_bounds find_bounds(const struct wl_lds_limit *limit,
					  const struct wl_value *address)
{
	const struct wl_workgroup *group = limit->group;
	unsigned count =
		1 + wl_table_index(group, address->shape, (limit->work_items - 1) / group->lanes,
				   group->lanes - 1);
	int32_t low = INT32_MAX;
	int32_t high = INT32_MIN;
	for (unsigned i = 0; i < count; i++) {
		low = MIN(low, (int32_t)address->table[i]);
		high = MAX(high, (int32_t)address->table[i]);
	}
	return (struct wl_entry_bounds){ address->table, limit->work_items, low, high };
}

bool wl_stays_inside(struct wl_lds_limit *limit, const struct wl_lds_access *access,
		     const struct wl_value *address)
{
	int64_t low = (int32_t)(address->offset + MAX(access->offsets[0], access->offsets[1]));
	int64_t high = low + (int64_t)(limit->group->lanes - 1) * access->lane_stride;
	if (address->table) {
		struct wl_entry_bounds *bounds =
			&limit->recent[wl_slot((uintptr_t)address->table, WL_RECENT_TABLES)];
		if (bounds->table != address->table || bounds->work_items != limit->work_items)
			*bounds = find_bounds(limit, address);
		low += bounds->low;
		high += bounds->high;
	}
	return low >= 0 && high + access->bytes <= limit->bytes;
}

/* The first work-item below `end` that may touch a byte outside `lds_bytes`, or `end`. */
static unsigned first_outside(const struct wl_launch *launch, const struct wl_lds_access *access,
			      const struct wl_lds_sample *sample, uint32_t waves,
			      uint32_t lds_bytes, unsigned end)
{
	const struct wl_workgroup *group = &launch->group;
	uint32_t reach = MAX(access->offsets[0], access->offsets[1]);
	for (unsigned wave = 0; wave * group->lanes < end; wave++) {
		if (!(waves >> wave & 1))
			continue;
		for (uint64_t lanes = wl_lanes_of(launch, sample, wave).may; lanes;
		     lanes &= lanes - 1) {
			unsigned lane = (unsigned)__builtin_ctzll(lanes);
			uint32_t address = wl_value_at(group, sample->address, wave, lane) +
					   lane * access->lane_stride + reach;
			if ((uint64_t)address + access->bytes > lds_bytes)
				return MIN(wave * group->lanes + lane, end);
		}
	}
	return end;
}

struct wl_likely_size wl_likely_size_of(const struct wl_values *values)
{
	const struct wl_launch *launch = &values->launch;
	uint32_t lds_bytes = wl_launch_lds_bytes(&launch->stated);
	unsigned size = launch->work_items;
	if (launch->size_is_stated || !lds_bytes)
		return (struct wl_likely_size){ size, false };
	struct wl_lds_limit limit = { &launch->group, size, lds_bytes, { { 0 } } };
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		for (uint32_t i = 0; i < state->access_count; i++) {
			const struct wl_lds_access *access =
				&values->accesses[state->first_access + i];
			const struct wl_lds_sample *sample = &state->samples[i];
			if (!wl_is_exact(sample->address) || !sample->address->table ||
			    access->is_tensor || wl_stays_inside(&limit, access, sample->address))
				continue;
			unsigned fit = first_outside(launch, access, sample, state->waves,
						     lds_bytes, size);
			bool is_guarded = !wl_is_exact(sample->exec[0]);
			size = fit >= (is_guarded ? FEWEST_IF_GUARDED : FEWEST_WORK_ITEMS) ? fit
											   : size;
			limit.work_items = size;
		}
	}
	/* Padding leaves room for a few more, and a neighbour's element for one fewer. */
	unsigned lanes = launch->group.lanes;
	if (size >= lanes - 1)
		size = (size + 1) / lanes * lanes;
	return (struct wl_likely_size){ size, size < launch->work_items };
}

const char *wl_describe_size(const struct wl_launch *launch, struct wl_likely_size size)
{
	struct wl_arena *arena = launch->group.arena;
	if (size.is_inferred)
		return wl_arena_printf(
			arena,
			"a workgroup of %u work-items, as inferred from the kernel's "
			"LDS and indices",
			size.work_items);
	return wl_arena_printf(arena, "a workgroup of %s%u work-items, according to %s",
			       launch->stated.size_from ? "" : "up to ", size.work_items,
			       wl_launch_source_name(launch->stated.max_size_from));
}
