#include "hazards/lds/footprint.h"

#include <string.h>

/* Larger numbers are no LDS addresses. Sums of a few smaller ones fit an int32_t. */
enum {
	FAR = 1 << 26,
	GRANULE_BITS = 10,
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
	uint32_t waves;
	unsigned shape, lane_stride;
	bool is_tensor;

	int32_t low, high;
	uint64_t granules;
	uint64_t residues; /* a bit for each address modulo 64; filled in on first use */
	int32_t least_part, most_part; /* of a granule, at which a lane or a run of them ends */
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

/* Moves `granules` up by each number of KiB that the distances from `least` to `most` can span. */
static inline uint64_t smear(uint64_t granules, int32_t least, int32_t most)
{
	int32_t first = least >> GRANULE_BITS;
	int32_t last = most >> GRANULE_BITS;
	if (last - first >= 63)
		return UINT64_MAX;
	/* The first two steps are all that most accesses need, and take no branch. */
	granules |= last - first > 0 ? granules << 1 | granules >> 63 : 0;
	granules |= last - first > 1 ? granules << 1 | granules >> 63 : 0;
	for (int32_t done = 2, step = 0; done < last - first; done += step) {
		step = lesser(done + 1, last - first - done);
		granules |= granules << step | granules >> (64 - step);
	}
	return granules << (first & 63) | granules >> (-first & 63);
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
	bool has_every_lane = row->lanes == (group->lanes == 32 ? UINT32_MAX : UINT64_MAX);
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

static void include_address(struct wl_lane_pattern *pattern, int32_t address)
{
	int32_t part = address & ((1 << GRANULE_BITS) - 1);
	pattern->granules |= UINT64_C(1) << (address >> GRANULE_BITS & 63);
	pattern->least_part = lesser(pattern->least_part, part);
	pattern->most_part = greater(pattern->most_part, part);
}

/* A transposing read has its lanes in a few clusters, with other waves' transfers between. */
static void include_row(const struct wl_workgroup *group, struct wl_lane_pattern *pattern,
			unsigned wave)
{
	const struct row *row = &pattern->rows[wave];
	pattern->low = lesser(pattern->low, row->low);
	pattern->high = greater(pattern->high, row->high);
	if (row->high - (int64_t)row->low < 4 << GRANULE_BITS) {
		include_address(pattern, row->low);
		include_address(pattern, row->high);
		pattern->granules |= smear(1, row->low, row->high);
		return;
	}
	for (uint64_t lanes = row->lanes; lanes; lanes &= lanes - 1)
		include_address(pattern, lane_address(group, pattern, wave,
						      (unsigned)__builtin_ctzll(lanes)));
}

__attribute__((noinline)) static struct wl_lane_pattern *
pattern_of(struct wl_footprints *footprints, const struct wl_lds_access *access,
	   const struct wl_lds_sample *sample, uint32_t waves)
{
	const struct wl_workgroup *group = group_of(footprints);
	const uint32_t *table = sample->address->table;
	struct wl_lane_pattern **slot = &footprints->recent[wl_slot(
		(uintptr_t)table + access->lane_stride + ((uint64_t)waves << 32),
		WL_PATTERN_SLOTS)];
	struct wl_lane_pattern *pattern = *slot;
	if (pattern && pattern->table == table && pattern->lane_stride == access->lane_stride &&
	    pattern->is_tensor == access->is_tensor && pattern->waves == waves &&
	    (pattern->exec[0] == sample->exec[0] ||
	     wl_same_value(group, pattern->exec[0], sample->exec[0], UINT32_MAX)) &&
	    (pattern->exec[1] == sample->exec[1] ||
	     wl_same_value(group, pattern->exec[1], sample->exec[1], UINT32_MAX)))
		return pattern;

	pattern = wl_arena_alloc(group->arena, 1,
				 sizeof(*pattern) + footprints->waves * sizeof(struct row));
	*pattern = (struct wl_lane_pattern){
		.table = table,
		.exec = { sample->exec[0], sample->exec[1] },
		.waves = waves,
		.shape = sample->address->shape,
		.lane_stride = access->lane_stride,
		.is_tensor = access->is_tensor,
		.low = INT32_MAX,
		.high = INT32_MIN,
		.least_part = INT32_MAX,
	};
	for (unsigned wave = 0; wave < footprints->waves; wave++) {
		struct row *row = &pattern->rows[wave];
		*row = waves >> wave & 1 ? active_lanes(&footprints->values->launch, pattern, wave)
					 : (struct row){ 0 };
		if (wave && !(pattern->shape & WL_BY_WAVE) && row->lanes == row[-1].lanes) {
			row->low = row[-1].low;
			row->high = row[-1].high;
			continue;
		}
		find_row_bounds(group, pattern, wave, row);
		if (row->lanes)
			include_row(group, pattern, wave);
	}
	return *slot = pattern;
}

/* Accesses come in runs that differ only in their offsets. */
static bool continues_run(const struct wl_footprints *footprints,
			  const struct wl_lds_access *access, const struct wl_lds_sample *sample,
			  uint32_t waves)
{
	const struct wl_lds_sample *last = footprints->last_sample;
	return last && last->address->table == sample->address->table &&
	       last->exec[0] == sample->exec[0] && last->exec[1] == sample->exec[1] &&
	       footprints->last_pattern->waves == waves &&
	       footprints->last_pattern->lane_stride == access->lane_stride &&
	       footprints->last_pattern->is_tensor == access->is_tensor;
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

void wl_find_footprint(struct wl_footprints *footprints, const struct wl_lds_access *access,
		       const struct wl_lds_sample *sample, uint32_t waves,
		       struct wl_footprint *footprint)
{
	*footprint = (struct wl_footprint){ .extent = { INT32_MIN, INT32_MAX, UINT64_MAX },
					    .access = access,
					    .sample = sample };
	const struct wl_value *address = sample->address;
	if (!address || !is_near((int64_t)address->stride * address->steps))
		return;
	int32_t starts[2] = { start_of(footprint, 0), start_of(footprint, 1) };
	if (!is_near(starts[0]))
		return;
	if (!continues_run(footprints, access, sample, waves)) {
		footprints->last_pattern = pattern_of(footprints, access, sample, waves);
		footprints->last_sample = sample;
	}
	struct wl_lane_pattern *pattern = footprints->last_pattern;
	if (pattern->low > pattern->high) {
		footprint->extent = WL_NO_BYTES;
		return;
	}
	if (pattern->low <= -FAR || pattern->high >= FAR)
		return;

	footprint->pattern = pattern;
	footprint->is_exact = !address->steps && width_of(footprint) != FAR;
	if (address->symbol)
		return;
	int32_t below = lesser(starts[0], starts[1]);
	int32_t above = greater(starts[0], starts[1]) + reach_of(footprint);
	footprint->extent = (struct wl_extent){
		.low = pattern->low + below,
		.high = pattern->high + above,
		.granules = smear(pattern->granules, pattern->least_part + below,
				  pattern->most_part + above - 1),
	};
}

unsigned wl_waves_that_fit(const struct wl_footprints *footprints,
			   const struct wl_footprint *footprint, uint32_t lds_bytes)
{
	unsigned count = footprints->waves;
	if (!footprint->is_exact || footprint->sample->address->symbol)
		return count;
	for (unsigned wave = 0; wave < count; wave++) {
		const struct row *row = &footprint->pattern->rows[wave];
		int64_t end =
			(int64_t)footprint->extent.high - footprint->pattern->high + row->high;
		if (row->lanes_are_known && end > lds_bytes)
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

/* An access, ready to be compared wave by wave. */
struct side {
	struct wl_lane_pattern *pattern;
	int32_t starts[2], reach;
	int32_t below, above; /* how far it extends beyond the bounds of a row */
	unsigned address_count;
};

static struct side side_of(const struct wl_footprint *footprint)
{
	int32_t starts[2] = { start_of(footprint, 0), start_of(footprint, 1) };
	return (struct side){
		.pattern = footprint->pattern,
		.starts = { starts[0], starts[1] },
		.reach = reach_of(footprint),
		.below = lesser(starts[0], starts[1]),
		.above = greater(starts[0], starts[1]) + reach_of(footprint),
		.address_count = starts[0] == starts[1] ? 1 : 2,
	};
}

struct comparison {
	struct wl_footprints *footprints;
	struct side a, b;
	bool is_exact, has_symbol;
	struct wl_overlap best;
};

static bool lanes_meet(const struct comparison *comparison, const int32_t *next_a, int32_t start_a,
		       const int32_t *next_b, int32_t start_b, int32_t *address)
{
	while (*next_a != FAR && *next_b != FAR) {
		int32_t from_a = *next_a + start_a;
		int32_t from_b = *next_b + start_b;
		if (from_a + comparison->a.reach <= from_b) {
			next_a++;
		} else if (from_b + comparison->b.reach <= from_a) {
			next_b++;
		} else {
			*address = greater(from_a, from_b);
			return true;
		}
	}
	return false;
}

static void compare_lanes(struct comparison *comparison, unsigned wave_a, unsigned wave_b)
{
	const struct side *a = &comparison->a;
	const struct side *b = &comparison->b;
	enum wl_overlap_kind kind = WL_OVERLAP_PROVED;
	if (!comparison->is_exact)
		kind = WL_NOT_SETTLED;
	else if (!a->pattern->rows[wave_a].lanes_are_known ||
		 !b->pattern->rows[wave_b].lanes_are_known ||
		 (comparison->has_symbol && wave_a != wave_b))
		kind = WL_OVERLAP_LIKELY;
	const int32_t *lanes_a = sorted_row(comparison->footprints, a->pattern, wave_a);
	const int32_t *lanes_b = sorted_row(comparison->footprints, b->pattern, wave_b);
	comparison->footprints->work += group_of(comparison->footprints)->lanes;
	for (unsigned i = 0; i < a->address_count; i++)
		for (unsigned k = 0; k < b->address_count && kind > comparison->best.kind; k++) {
			int32_t address = 0;
			if (lanes_meet(comparison, lanes_a, a->starts[i], lanes_b, b->starts[k],
				       &address))
				comparison->best =
					(struct wl_overlap){ kind, { wave_a, wave_b }, address };
		}
}

static inline void compare_waves(struct comparison *comparison, unsigned wave_a, unsigned wave_b)
{
	const struct row *a = &comparison->a.pattern->rows[wave_a];
	const struct row *b = &comparison->b.pattern->rows[wave_b];
	if (a->lanes && b->lanes && a->high + comparison->a.above > b->low + comparison->b.below &&
	    b->high + comparison->b.above > a->low + comparison->a.below)
		compare_lanes(comparison, wave_a, wave_b);
}

static uint64_t residues_of_lanes(struct wl_footprints *footprints, struct wl_lane_pattern *pattern)
{
	if (pattern->residues)
		return pattern->residues;
	for (unsigned wave = 0; wave < footprints->waves; wave++)
		for (const int32_t *lane = sorted_row(footprints, pattern, wave); *lane != FAR;
		     lane++)
			pattern->residues |= UINT64_C(1) << (*lane & 63);
	footprints->work += footprints->waves * group_of(footprints)->lanes;
	return pattern->residues;
}

/* The bytes of a period, a power of two up to 64, that the footprint can touch, as bits. */
static uint64_t residues(struct wl_footprints *footprints, const struct wl_footprint *footprint,
			 uint32_t period)
{
	uint64_t lanes = residues_of_lanes(footprints, footprint->pattern);
	uint64_t starts = 0;
	for (unsigned i = 0; i < 2; i++)
		starts |= lanes << (start_of(footprint, i) & 63) |
			  lanes >> (-start_of(footprint, i) & 63);
	for (unsigned half = 32; half >= period; half /= 2)
		starts = (starts | starts >> half) & UINT64_MAX >> (64 - half);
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

static struct wl_overlap compare(struct wl_footprints *footprints, const struct wl_footprint *a,
				 const struct wl_footprint *b, const uint32_t waves[2],
				 bool across_waves)
{
	struct comparison comparison = {
		.footprints = footprints,
		.a = side_of(a),
		.b = side_of(b),
		.is_exact = wl_are_comparable(a, b),
		.has_symbol = a->sample->address->symbol != 0,
	};
	enum wl_overlap_kind most = comparison.is_exact ? WL_OVERLAP_PROVED : WL_NOT_SETTLED;
	/* In this order, the first pair that meets needs the smallest workgroup. */
	for (unsigned top = 0; top < footprints->waves && comparison.best.kind != most; top++) {
		footprints->work += across_waves ? top : 1;
		if (!across_waves && (waves[0] & waves[1]) >> top & 1)
			compare_waves(&comparison, top, top);
		for (unsigned other = 0; across_waves && other < top; other++) {
			if (waves[0] >> top & waves[1] >> other & 1)
				compare_waves(&comparison, top, other);
			if (waves[0] >> other & waves[1] >> top & 1)
				compare_waves(&comparison, other, top);
		}
	}
	struct wl_overlap best = comparison.best;
	if (best.kind == WL_NOT_SETTLED && interleave(footprints, a, b))
		best.kind = WL_DISJOINT;
	if (best.kind == WL_DISJOINT && across_waves && a->sample->address->symbol)
		best.kind = WL_APART_IF_BASE_IS_SHARED;
	return best;
}

/* All that compare() depends on. Unrolled loops ask the same again and again. */
struct question {
	const struct wl_lane_pattern *patterns[2];
	int32_t starts[3]; /* from the first one's first */
	int32_t widths[2];
	uint32_t strides[2], steps[2], waves[2];
	uint16_t across_waves, has_symbol;
};

enum {
	ANSWERS_PER_ACCESS = 8
};

struct wl_answer {
	struct question question;
	struct wl_overlap overlap; /* its address, too, from the first start */
};

struct wl_overlap wl_find_overlap(struct wl_footprints *footprints, const struct wl_footprint *a,
				  const struct wl_footprint *b, const uint32_t waves[2],
				  bool across_waves)
{
	uint32_t all = (waves[0] | waves[1]) & UINT32_MAX >> (32 - footprints->waves);
	if (across_waves ? !(all & (all - 1)) : !(waves[0] & waves[1]))
		return (struct wl_overlap){ .kind = WL_DISJOINT };
	const struct wl_value *bases[2] = { a->sample->address, b->sample->address };
	if (!a->pattern || !b->pattern || bases[0]->symbol != bases[1]->symbol)
		return (struct wl_overlap){ .kind = WL_NOT_SETTLED };

	int32_t origin = start_of(a, 0);
	struct question question = {
		.patterns = { a->pattern, b->pattern },
		.starts = { start_of(a, 1) - origin, start_of(b, 0) - origin,
			    start_of(b, 1) - origin },
		.widths = { width_of(a), width_of(b) },
		.strides = { bases[0]->stride, bases[1]->stride },
		.steps = { bases[0]->steps, bases[1]->steps },
		.waves = { waves[0], waves[1] },
		.across_waves = across_waves,
		.has_symbol = bases[0]->symbol != 0,
	};
	uint64_t key =
		(uintptr_t)a->pattern + 3 * (uintptr_t)b->pattern + across_waves +
		((uint64_t)((uint32_t)question.starts[1] + 5 * waves[0] + 77 * waves[1]) << 24);
	unsigned slots = ANSWERS_PER_ACCESS * footprints->values->access_count;
	if (!footprints->answers)
		footprints->answers =
			WL_ZEROED(group_of(footprints)->arena, struct wl_answer *, slots);
	struct wl_answer **slot = &footprints->answers[wl_slot(key, slots)];
	if (!*slot)
		*slot = WL_ZEROED(group_of(footprints)->arena, struct wl_answer, 1);
	if (memcmp(&(*slot)->question, &question, sizeof(question)) != 0) {
		**slot = (struct wl_answer){ question,
					     compare(footprints, a, b, waves, across_waves) };
		(*slot)->overlap.address -= origin;
	}
	struct wl_overlap overlap = (*slot)->overlap;
	overlap.address += origin;
	return overlap;
}
