#include "hazards/lds/footprint.h"

#include <string.h>
#include <sys/param.h>

static const struct wl_workgroup *group_of(const struct wl_footprints *footprints)
{
	return &footprints->values->launch.group;
}

static uint32_t all_waves(const struct wl_footprints *footprints)
{
	return wl_first_waves(footprints->waves);
}

static bool is_near(int64_t number)
{
	return number > -WL_FAR && number < WL_FAR;
}

/* Of one lane's access at one address. */
static int32_t width_of(const struct wl_footprint *footprint)
{
	if (!footprint->access->is_tensor)
		return footprint->access->bytes;
	return footprint->sample->tile_bytes ? (int32_t)footprint->sample->tile_bytes : WL_FAR;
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

/* The greatest power of two, up to 64, that divides each step of the unknown part. */
static uint32_t period_of(const struct wl_footprint *footprint)
{
	uint32_t stride = footprint->sample->address->stride | 64;
	return stride & -stride;
}

/* All that compare() reads of a footprint but its start. The first word is never 0. */
static void set_form(struct wl_footprint *footprint)
{
	const struct wl_value *address = footprint->sample->address;
	const uint32_t *offsets = footprint->access->offsets;
	uint32_t looseness = address->stride * address->steps << 5 |
			     (uint32_t)__builtin_ctz(period_of(footprint)) << 2 |
			     (uint32_t)footprint->is_exact << 1 | (address->symbol != 0);
	footprint->form[0] = (uint64_t)(offsets[1] - offsets[0]) << 32 | footprint->pattern->number;
	footprint->form[1] = (uint64_t)looseness << 32 | (uint32_t)width_of(footprint);
}

void wl_find_footprint(struct wl_footprints *footprints, const struct wl_lds_access *access,
		       const struct wl_lds_sample *sample, uint32_t waves,
		       struct wl_footprint *footprint)
{
	footprint->extent = (struct wl_extent){ INT32_MIN, INT32_MAX, UINT64_MAX };
	footprint->access = access;
	footprint->sample = sample;
	footprint->pattern = NULL;
	footprint->is_exact = false;
	const struct wl_value *address = sample->address;
	if (!address || !is_near((int64_t)address->stride * address->steps))
		return;
	int32_t starts[2] = { start_of(footprint, 0), start_of(footprint, 1) };
	if (!is_near(starts[0]))
		return;
	struct wl_lane_pattern *pattern = wl_lane_pattern_of(footprints->patterns, access, sample,
							     waves & all_waves(footprints));
	if (pattern->low > pattern->high) {
		footprint->extent = WL_NO_BYTES;
		return;
	}
	if (pattern->low <= -WL_FAR || pattern->high >= WL_FAR)
		return;

	footprint->pattern = pattern;
	footprint->is_exact = !address->steps && width_of(footprint) != WL_FAR;
	footprint->start = starts[0];
	set_form(footprint);
	if (address->symbol)
		return;
	int32_t below = MIN(starts[0], starts[1]);
	int32_t above = MAX(starts[0], starts[1]) + reach_of(footprint);
	footprint->extent = (struct wl_extent){
		.low = pattern->low + below,
		.high = pattern->high + above,
		.granules = wl_smear(pattern->granules, pattern->least_part + below,
				     pattern->most_part + above - 1),
	};
}

unsigned wl_waves_that_fit(const struct wl_footprints *footprints,
			   const struct wl_footprint *footprint, uint32_t lds_bytes)
{
	unsigned count = footprints->waves;
	if (!footprint->is_exact || footprint->sample->address->symbol)
		return count;
	const struct wl_lane_pattern *pattern = footprint->pattern;
	int64_t beyond = (int64_t)footprint->extent.high - pattern->high;
	for (unsigned wave = 0; wave < count; wave++)
		if (pattern->known_waves >> wave & 1 && pattern->highs[wave] + beyond > lds_bytes)
			return wave;
	return count;
}

/* An access, ready to be compared wave by wave. */
struct side {
	struct wl_lane_pattern *pattern;
	uint32_t waves;
	int32_t starts[2], reach;
	int32_t below, above; /* how far it extends beyond the bounds of a wave */
	unsigned address_count;
};

static struct side side_of(const struct wl_footprint *footprint, uint32_t waves)
{
	int32_t starts[2] = { start_of(footprint, 0), start_of(footprint, 1) };
	return (struct side){
		.pattern = footprint->pattern,
		.waves = waves & footprint->pattern->waves,
		.starts = { starts[0], starts[1] },
		.reach = reach_of(footprint),
		.below = MIN(starts[0], starts[1]),
		.above = MAX(starts[0], starts[1]) + reach_of(footprint),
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
	while (*next_a != WL_FAR && *next_b != WL_FAR) {
		int32_t from_a = *next_a + start_a;
		int32_t from_b = *next_b + start_b;
		if (from_a + comparison->a.reach <= from_b) {
			next_a++;
		} else if (from_b + comparison->b.reach <= from_a) {
			next_b++;
		} else {
			*address = MAX(from_a, from_b);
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
	else if (!(a->pattern->known_waves >> wave_a & b->pattern->known_waves >> wave_b & 1) ||
		 (comparison->has_symbol && wave_a != wave_b))
		kind = WL_OVERLAP_LIKELY;
	if (kind <= comparison->best.kind)
		return;
	const struct wl_workgroup *group = group_of(comparison->footprints);
	const int32_t *lanes_a = wl_sorted_lanes(group, a->pattern, wave_a);
	const int32_t *lanes_b = wl_sorted_lanes(group, b->pattern, wave_b);
	comparison->footprints->work += group->lanes;
	for (unsigned i = 0; i < a->address_count; i++)
		for (unsigned k = 0; k < b->address_count && kind > comparison->best.kind; k++) {
			int32_t address = 0;
			if (lanes_meet(comparison, lanes_a, a->starts[i], lanes_b, b->starts[k],
				       &address))
				comparison->best =
					(struct wl_overlap){ kind, { wave_a, wave_b }, address };
		}
}

/* Those of `waves` in which the bounds of `others` meet those of `one` in `wave`. */
static inline uint32_t waves_near(const struct side *one, unsigned wave, const struct side *others,
				  uint32_t waves)
{
	typedef int32_t numbers __attribute__((vector_size(4 * sizeof(int32_t))));
	typedef uint32_t sets __attribute__((vector_size(sizeof(numbers))));
	if (!(one->waves >> wave & 1))
		return 0;
	int32_t low = one->pattern->lows[wave] + one->below - others->above;
	int32_t high = one->pattern->highs[wave] + one->above - others->below;
	sets near = { 0 };
	sets bits = { 1, 2, 4, 8 };
	for (unsigned first = 0; first <= wave; first += 4, bits <<= 4) {
		numbers lows;
		numbers highs;
		memcpy(&lows, others->pattern->lows + first, sizeof(lows));
		memcpy(&highs, others->pattern->highs + first, sizeof(highs));
		near |= (sets)((lows < high) & (highs > low)) & bits;
	}
	return (near[0] | near[1] | near[2] | near[3]) & others->waves & waves;
}

/* Compares wave `top` with itself, or with each lower wave. */
static void compare_waves(struct comparison *comparison, unsigned top, bool across_waves)
{
	uint32_t own = UINT32_C(1) << top;
	uint32_t of_b =
		waves_near(&comparison->a, top, &comparison->b, across_waves ? own - 1 : own);
	uint32_t of_a = across_waves ? waves_near(&comparison->b, top, &comparison->a, own - 1) : 0;
	for (uint32_t left = of_a | of_b; left; left &= left - 1) {
		unsigned other = (unsigned)__builtin_ctz(left);
		if (of_b >> other & 1)
			compare_lanes(comparison, top, other);
		if (of_a >> other & 1)
			compare_lanes(comparison, other, top);
	}
}

/* The bytes of a period, a power of two up to 64, that the footprint can touch, as bits. */
static uint64_t residues(struct wl_footprints *footprints, const struct wl_footprint *footprint,
			 uint32_t period)
{
	uint64_t lanes = wl_residues_of_lanes(group_of(footprints), footprint->pattern);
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
	uint32_t period = MIN(period_of(a), period_of(b));
	return width_of(a) + width_of(b) <= (int32_t)period &&
	       !(residues(footprints, a, period) & residues(footprints, b, period));
}

__attribute__((noinline)) static struct wl_overlap
compare(struct wl_footprints *footprints, const struct wl_footprint *a,
	const struct wl_footprint *b, const uint32_t waves[2], bool across_waves)
{
	struct comparison comparison = {
		.footprints = footprints,
		.a = side_of(a, waves[0]),
		.b = side_of(b, waves[1]),
		.is_exact = wl_are_comparable(a, b),
		.has_symbol = a->sample->address->symbol != 0,
	};
	enum wl_overlap_kind most = comparison.is_exact ? WL_OVERLAP_PROVED : WL_NOT_SETTLED;
	/* In this order, the first pair that meets needs the smallest workgroup. */
	for (unsigned top = 0; top < footprints->waves && comparison.best.kind != most; top++) {
		footprints->work += 1 + top / 4;
		compare_waves(&comparison, top, across_waves);
	}
	struct wl_overlap best = comparison.best;
	if (best.kind == WL_NOT_SETTLED && interleave(footprints, a, b))
		best.kind = WL_DISJOINT;
	if (best.kind == WL_DISJOINT && across_waves && a->sample->address->symbol)
		best.kind = WL_APART_IF_BASE_IS_SHARED;
	return best;
}

enum {
	ANSWERS_PER_ACCESS = 4,
	SPARE_ANSWERS = 64,
};

/* Unrolled loops ask the same again and again. */
struct wl_answer {
	uint64_t forms[2][2], placing, waves; /* all that compare() depends on */
	struct wl_overlap overlap;	      /* its address is from the first start */
};

static bool has_form(const struct wl_footprint *footprint, const uint64_t form[2])
{
	return footprint->form[0] == form[0] && footprint->form[1] == form[1];
}

static struct wl_answer *answer_at(struct wl_footprints *footprints, uint64_t key)
{
	struct wl_arena *arena = group_of(footprints)->arena;
	unsigned slots = SPARE_ANSWERS + ANSWERS_PER_ACCESS * footprints->values->access_count;
	if (!footprints->answers)
		footprints->answers = WL_ZEROED(arena, struct wl_answer *, slots);
	struct wl_answer **slot = &footprints->answers[wl_slot(key, slots)];
	if (!*slot)
		*slot = WL_ZEROED(arena, struct wl_answer, 1);
	return *slot;
}

struct wl_overlap wl_find_overlap(struct wl_footprints *footprints, const struct wl_footprint *a,
				  const struct wl_footprint *b, const uint32_t waves[2],
				  bool across_waves)
{
	uint32_t all = (waves[0] | waves[1]) & all_waves(footprints);
	if (across_waves ? !(all & (all - 1)) : !(waves[0] & waves[1]))
		return (struct wl_overlap){ .kind = WL_DISJOINT };
	if (!a->pattern || !b->pattern || a->sample->address->symbol != b->sample->address->symbol)
		return (struct wl_overlap){ .kind = WL_NOT_SETTLED };

	uint64_t placing = (uint64_t)(uint32_t)(b->start - a->start) << 1 | across_waves;
	struct wl_answer *answer =
		answer_at(footprints, (a->form[0] << 24) + (b->form[0] << 12) + a->form[0] +
					      (a->form[1] << 5) + b->form[1] + (placing << 31));
	uint64_t both = (uint64_t)waves[0] << 32 | waves[1];
	if (answer->placing != placing || answer->waves != both || !has_form(a, answer->forms[0]) ||
	    !has_form(b, answer->forms[1])) {
		*answer = (struct wl_answer){ { { a->form[0], a->form[1] },
						{ b->form[0], b->form[1] } },
					      placing,
					      both,
					      compare(footprints, a, b, waves, across_waves) };
		answer->overlap.address -= a->start;
	}
	struct wl_overlap overlap = answer->overlap;
	overlap.address += a->start;
	return overlap;
}
