#include "hazards/lds_footprint.h"

/* Larger numbers are no LDS addresses. Sums of a few smaller ones fit an int32_t. */
enum {
	FAR = 1 << 26
};

struct row {
	uint64_t lanes; /* that may be active */
	int32_t low, high;
	int32_t *sorted; /* the addresses of those lanes; filled in on first use */
	bool lanes_are_known;
};

/* The addresses of all lanes without their constant offset, which many accesses have in common. */
struct wl_lane_pattern {
	const uint32_t *table;
	const struct wl_value *exec[2];
	unsigned shape, lane_stride;
	bool is_tensor;

	int32_t low, high;
	struct row rows[];
};

static const struct wl_workgroup *group_of(const struct wl_footprints *footprints)
{
	return &footprints->values->launch.group;
}

static int32_t lesser(int32_t a, int32_t b)
{
	return a < b ? a : b;
}

static int32_t greater(int32_t a, int32_t b)
{
	return a < b ? b : a;
}

static int32_t lane_address(const struct wl_workgroup *group, const struct wl_lane_pattern *pattern,
			    unsigned wave, unsigned lane)
{
	uint32_t entry = pattern->table
				 ? pattern->table[wl_table_index(group, pattern->shape, wave, lane)]
				 : 0;
	return (int32_t)(entry + lane * pattern->lane_stride);
}

static struct row active_lanes(const struct wl_launch *launch,
			       const struct wl_lane_pattern *pattern, unsigned wave)
{
	if (pattern->is_tensor)
		return (struct row){ .lanes = 1, .lanes_are_known = true };
	struct wl_known_bits low = wl_bits_at(&launch->group, pattern->exec[0], wave, 0);
	struct wl_known_bits high = wl_bits_at(&launch->group, pattern->exec[1], wave, 0);
	uint64_t launched = wl_launched_lanes(launch, wave);
	uint64_t may = ((uint64_t)high.may << 32 | low.may) & launched;
	uint64_t must = ((uint64_t)high.must << 32 | low.must) & launched;
	return (struct row){ .lanes = may, .lanes_are_known = may == must };
}

static void find_row_bounds(const struct wl_workgroup *group, const struct wl_lane_pattern *pattern,
			    unsigned wave, struct row *row)
{
	int32_t low = INT32_MAX;
	int32_t high = INT32_MIN;
	bool has_every_lane = row->lanes == UINT64_MAX >> (64 - group->lanes);
	if (has_every_lane && pattern->shape & WL_BY_LANE && !pattern->lane_stride) {
		const uint32_t *entries =
			pattern->table + wl_table_index(group, pattern->shape, wave, 0);
		for (unsigned lane = 0; lane < group->lanes; lane++) {
			low = lesser(low, (int32_t)entries[lane]);
			high = greater(high, (int32_t)entries[lane]);
		}
	} else {
		for (uint64_t lanes = row->lanes; lanes; lanes &= lanes - 1) {
			int32_t address = lane_address(group, pattern, wave,
						       (unsigned)__builtin_ctzll(lanes));
			low = lesser(low, address);
			high = greater(high, address);
		}
	}
	row->low = low;
	row->high = high;
}

static struct wl_lane_pattern *pattern_of(struct wl_footprints *footprints,
					  const struct wl_lds_access *access,
					  const struct wl_lds_sample *sample)
{
	const struct wl_workgroup *group = group_of(footprints);
	const uint32_t *table = sample->address->table;
	uint64_t hash = ((uintptr_t)table + access->lane_stride) * UINT64_C(0x9e3779b97f4a7c15);
	struct wl_lane_pattern **slot = &footprints->recent[(hash >> 40) % WL_PATTERN_SLOTS];
	struct wl_lane_pattern *pattern = *slot;
	if (pattern && pattern->table == table && pattern->lane_stride == access->lane_stride &&
	    pattern->is_tensor == access->is_tensor &&
	    (pattern->exec[0] == sample->exec[0] ||
	     wl_same_value(group, pattern->exec[0], sample->exec[0], UINT32_MAX)) &&
	    (pattern->exec[1] == sample->exec[1] ||
	     wl_same_value(group, pattern->exec[1], sample->exec[1], UINT32_MAX)))
		return pattern;

	pattern = wl_arena_alloc(group->arena, 1,
				 sizeof(*pattern) + group->waves * sizeof(struct row));
	*pattern = (struct wl_lane_pattern){
		.table = table,
		.exec = { sample->exec[0], sample->exec[1] },
		.shape = sample->address->shape,
		.lane_stride = access->lane_stride,
		.is_tensor = access->is_tensor,
		.low = INT32_MAX,
		.high = INT32_MIN,
	};
	for (unsigned wave = 0; wave < group->waves; wave++) {
		struct row *row = &pattern->rows[wave];
		*row = active_lanes(&footprints->values->launch, pattern, wave);
		find_row_bounds(group, pattern, wave, row);
		pattern->low = lesser(pattern->low, row->low);
		pattern->high = greater(pattern->high, row->high);
	}
	return *slot = pattern;
}

static bool is_near(int64_t number)
{
	return number > -FAR && number < FAR;
}

/* Of one lane's access at one address. */
static int32_t width_of(const struct wl_footprint *footprint)
{
	if (!footprint->access->is_tensor)
		return footprint->access->bytes;
	return footprint->sample->tile_bytes ? (int32_t)footprint->sample->tile_bytes : FAR;
}

/* The same, with all that the address may be beyond its known part. */
static int32_t reach_of(const struct wl_footprint *footprint)
{
	const struct wl_value *address = footprint->sample->address;
	return (int32_t)(address->stride * address->steps) + width_of(footprint);
}

static int32_t start_of(const struct wl_footprint *footprint, unsigned which)
{
	return (int32_t)(footprint->sample->address->offset + footprint->access->offsets[which]);
}

struct wl_footprint wl_footprint_of(struct wl_footprints *footprints,
				    const struct wl_lds_access *access,
				    const struct wl_lds_sample *sample)
{
	struct wl_footprint footprint = { INT32_MIN, INT32_MAX, access, sample, NULL };
	const struct wl_value *address = sample->address;
	if (!address || !is_near((int64_t)address->stride * address->steps) ||
	    !is_near(start_of(&footprint, 0)))
		return footprint;
	struct wl_lane_pattern *pattern = pattern_of(footprints, access, sample);
	if (pattern->low > pattern->high)
		return (struct wl_footprint){ INT32_MAX, INT32_MIN, access, sample, NULL };
	if (!is_near(pattern->low) || !is_near(pattern->high))
		return footprint;

	footprint.pattern = pattern;
	if (!address->symbol) {
		int32_t starts[2] = { start_of(&footprint, 0), start_of(&footprint, 1) };
		footprint.low = pattern->low + lesser(starts[0], starts[1]);
		footprint.high =
			pattern->high + greater(starts[0], starts[1]) + reach_of(&footprint);
	}
	return footprint;
}

static bool is_exact(const struct wl_footprint *footprint)
{
	return !footprint->sample->address->steps && width_of(footprint) != FAR;
}

unsigned wl_waves_that_fit(const struct wl_footprints *footprints,
			   const struct wl_footprint *footprint, uint32_t waves, uint32_t lds_bytes)
{
	unsigned count = group_of(footprints)->waves;
	if (!footprint->pattern || !is_exact(footprint) || footprint->sample->address->symbol)
		return count;
	for (unsigned wave = 0; wave < count; wave++) {
		const struct row *row = &footprint->pattern->rows[wave];
		int64_t end = (int64_t)footprint->high - footprint->pattern->high + row->high;
		if (waves >> wave & 1 && row->lanes_are_known && end > lds_bytes)
			return wave;
	}
	return count;
}

static const int32_t *sorted_row(struct wl_footprints *footprints, struct wl_lane_pattern *pattern,
				 unsigned wave)
{
	const struct wl_workgroup *group = group_of(footprints);
	struct row *row = &pattern->rows[wave];
	if (row->sorted)
		return row->sorted;
	if (wave && !(pattern->shape & WL_BY_WAVE) && row->lanes == pattern->rows[0].lanes)
		return sorted_row(footprints, pattern, 0);

	/* By insertion, because lanes are mostly in order. FAR ends the list. */
	row->sorted = WL_NEW(group->arena, int32_t, group->lanes + 1);
	unsigned count = 0;
	for (uint64_t lanes = row->lanes; lanes; lanes &= lanes - 1) {
		int32_t address =
			lane_address(group, pattern, wave, (unsigned)__builtin_ctzll(lanes));
		unsigned at = count++;
		for (; at && row->sorted[at - 1] > address; at--)
			row->sorted[at] = row->sorted[at - 1];
		row->sorted[at] = address;
	}
	row->sorted[count] = FAR;
	return row->sorted;
}

/* One address of an access, in one wave. */
struct side {
	struct wl_lane_pattern *pattern;
	unsigned wave;
	int32_t start, reach;
};

static bool rows_meet(struct wl_footprints *footprints, const struct side *a, const struct side *b,
		      int32_t *address)
{
	const struct row *row_a = &a->pattern->rows[a->wave];
	const struct row *row_b = &b->pattern->rows[b->wave];
	footprints->work++;
	if (!row_a->lanes || !row_b->lanes ||
	    row_a->high + a->start + a->reach <= row_b->low + b->start ||
	    row_b->high + b->start + b->reach <= row_a->low + a->start)
		return false;

	footprints->work += group_of(footprints)->lanes;
	const int32_t *next_a = sorted_row(footprints, a->pattern, a->wave);
	const int32_t *next_b = sorted_row(footprints, b->pattern, b->wave);
	while (*next_a != FAR && *next_b != FAR) {
		int32_t from_a = *next_a + a->start;
		int32_t from_b = *next_b + b->start;
		if (from_a + a->reach <= from_b) {
			next_a++;
		} else if (from_b + b->reach <= from_a) {
			next_b++;
		} else {
			*address = greater(from_a, from_b);
			return true;
		}
	}
	return false;
}

static unsigned address_count(const struct wl_footprint *footprint)
{
	return footprint->access->offsets[0] == footprint->access->offsets[1] ? 1 : 2;
}

/* Raises `best` if `a` in one wave meets `b` in another, or the same. */
static void compare_waves(struct wl_footprints *footprints, const struct wl_footprint *a,
			  const struct wl_footprint *b, unsigned wave_a, unsigned wave_b,
			  struct wl_overlap *best)
{
	enum wl_overlap_kind kind = WL_OVERLAP_PROVED;
	if (!is_exact(a) || !is_exact(b))
		kind = WL_NOT_SETTLED;
	else if (!a->pattern->rows[wave_a].lanes_are_known ||
		 !b->pattern->rows[wave_b].lanes_are_known ||
		 (a->sample->address->symbol && wave_a != wave_b))
		kind = WL_OVERLAP_LIKELY;
	for (unsigned i = 0; i < address_count(a); i++)
		for (unsigned k = 0; k < address_count(b) && kind > best->kind; k++) {
			struct side side_a = { a->pattern, wave_a, start_of(a, i), reach_of(a) };
			struct side side_b = { b->pattern, wave_b, start_of(b, k), reach_of(b) };
			int32_t address = 0;
			if (rows_meet(footprints, &side_a, &side_b, &address))
				*best = (struct wl_overlap){ kind, { wave_a, wave_b }, address };
		}
}

/* The bytes of a period of 64 or less that the footprint can touch, as bits. */
static uint64_t residues(struct wl_footprints *footprints, const struct wl_footprint *footprint,
			 uint32_t period)
{
	const struct wl_workgroup *group = group_of(footprints);
	uint64_t starts = 0;
	for (unsigned wave = 0; wave < group->waves; wave++)
		for (const int32_t *lane = sorted_row(footprints, footprint->pattern, wave);
		     *lane != FAR; lane++)
			for (unsigned i = 0; i < 2; i++)
				starts |= UINT64_C(1)
					  << (uint32_t)(*lane + start_of(footprint, i)) % period;
	footprints->work += group->waves * group->lanes;
	uint64_t bytes = 0;
	for (int32_t i = 0; i < width_of(footprint); i++) {
		bytes |= starts;
		starts = (starts << 1 | starts >> (period - 1)) & UINT64_MAX >> (64 - period);
	}
	return bytes;
}

/* Such as two fields of one array of structures, at indices that are not known. */
static bool interleave(struct wl_footprints *footprints, const struct wl_footprint *a,
		       const struct wl_footprint *b)
{
	uint32_t strides = a->sample->address->stride | b->sample->address->stride | 64;
	uint32_t period = strides & -strides;
	return width_of(a) + width_of(b) <= (int32_t)period &&
	       !(residues(footprints, a, period) & residues(footprints, b, period));
}

struct wl_overlap wl_find_overlap(struct wl_footprints *footprints, const struct wl_footprint *a,
				  const struct wl_footprint *b, const uint32_t waves[2],
				  bool across_waves)
{
	struct wl_overlap best = { .kind = WL_DISJOINT };
	uint32_t all = waves[0] | waves[1];
	if (across_waves ? !(all & (all - 1)) : !(waves[0] & waves[1]))
		return best;
	if (!a->pattern || !b->pattern || a->sample->address->symbol != b->sample->address->symbol)
		return (struct wl_overlap){ .kind = WL_NOT_SETTLED };

	/* In this order, the first pair that meets needs the smallest workgroup. */
	for (unsigned top = 0; top < group_of(footprints)->waves && best.kind != WL_OVERLAP_PROVED;
	     top++) {
		if (!across_waves && (waves[0] & waves[1]) >> top & 1)
			compare_waves(footprints, a, b, top, top, &best);
		for (unsigned other = 0; across_waves && other < top; other++) {
			if (waves[0] >> top & waves[1] >> other & 1)
				compare_waves(footprints, a, b, top, other, &best);
			if (waves[0] >> other & waves[1] >> top & 1)
				compare_waves(footprints, a, b, other, top, &best);
		}
	}
	if (best.kind == WL_NOT_SETTLED && interleave(footprints, a, b))
		best.kind = WL_DISJOINT;
	if (best.kind == WL_DISJOINT && across_waves && a->sample->address->symbol)
		best.kind = WL_APART_IF_BASE_IS_SHARED;
	return best;
}
