#include "hazards/lds/lanes.h"

#include <string.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analyzer/values/likely_size.h"

struct wl_lane_patterns *wl_lane_patterns_new(const struct wl_values *values)
{
	struct wl_arena *arena = values->launch.group.arena;
	struct wl_lane_patterns *patterns = WL_ZEROED(arena, struct wl_lane_patterns, 1);
	patterns->launch = &values->launch;
	patterns->bucket_count = 16 + values->access_count / 4;
	patterns->buckets = WL_ZEROED(arena, struct wl_lane_pattern *, patterns->bucket_count);
	return patterns;
}

static bool repeats_lower_wave(const struct wl_lane_pattern *pattern, unsigned wave)
{
	return wave && !(pattern->shape & WL_BY_WAVE) &&
	       pattern->lanes[wave] == pattern->lanes[wave - 1];
}

/* Of the lanes that may be active. They are in the table already, or else put into `room`. */
static const int32_t *list_addresses(const struct wl_workgroup *group,
				     const struct wl_lane_pattern *pattern, unsigned wave,
				     int32_t *room, unsigned *count)
{
	static const uint32_t zero = 0;
	const uint32_t *entries =
		pattern->table ? pattern->table + wl_table_index(group, pattern->shape, wave, 0)
			       : &zero;
	bool by_lane = pattern->shape & WL_BY_LANE;
	uint64_t lanes = pattern->lanes[wave];
	if (by_lane && !pattern->lane_stride && lanes == UINT64_MAX >> (64 - group->lanes)) {
		*count = group->lanes;
		return (const int32_t *)entries;
	}
	if (!by_lane && !pattern->lane_stride)
		lanes &= -lanes;
	unsigned listed = 0;
	for (; lanes; lanes &= lanes - 1) {
		unsigned lane = (unsigned)__builtin_ctzll(lanes);
		room[listed++] =
			(int32_t)(entries[by_lane ? lane : 0] + lane * pattern->lane_stride);
	}
	*count = listed;
	return room;
}

static void include_addresses(struct wl_lane_pattern *pattern, const int32_t *addresses,
			      unsigned count)
{
	int32_t least = pattern->least_part;
	int32_t most = pattern->most_part;
	uint64_t granules = 0;
	for (unsigned i = 0; i < count; i++) {
		int32_t part = addresses[i] & ((1 << WL_GRANULE_BITS) - 1);
		least = MIN(least, part);
		most = MAX(most, part);
	}
	for (unsigned i = 0; i < count; i++)
		granules |= UINT64_C(1) << (addresses[i] >> WL_GRANULE_BITS & 63);
	pattern->least_part = least;
	pattern->most_part = most;
	pattern->granules |= granules;
}

static void include_wave(const struct wl_workgroup *group, struct wl_lane_pattern *pattern,
			 unsigned wave)
{
	int32_t room[64];
	unsigned count = 0;
	const int32_t *addresses = list_addresses(group, pattern, wave, room, &count);
	int32_t low = INT32_MAX;
	int32_t high = INT32_MIN;
	for (unsigned i = 0; i < count; i++) {
		low = MIN(low, addresses[i]);
		high = MAX(high, addresses[i]);
	}
	pattern->lows[wave] = low;
	pattern->highs[wave] = high;
	pattern->low = MIN(pattern->low, low);
	pattern->high = MAX(pattern->high, high);
	/* A transposing read has its lanes in a few clusters, with other waves' bytes between. */
	if (high - (int64_t)low >= 4 << WL_GRANULE_BITS) {
		include_addresses(pattern, addresses, count);
		return;
	}
	include_addresses(pattern, (const int32_t[]){ low, high }, 2);
	pattern->granules |= wl_smear(1, low, high);
}

static struct wl_lane_pattern *complete(const struct wl_workgroup *group,
					const struct wl_lane_pattern *sought)
{
	unsigned rows = roundup(group->waves, 4);
	struct wl_lane_pattern *pattern = WL_NEW(group->arena, struct wl_lane_pattern, 1);
	*pattern = *sought;
	pattern->lanes = memcpy(WL_NEW(group->arena, uint64_t, group->waves), sought->lanes,
				group->waves * sizeof(uint64_t));
	pattern->lows = WL_NEW(group->arena, int32_t, rows);
	pattern->highs = WL_NEW(group->arena, int32_t, rows);
	pattern->low = pattern->least_part = INT32_MAX;
	pattern->high = INT32_MIN;
	for (unsigned wave = 0; wave < rows; wave++)
		if (!(pattern->waves >> wave & 1)) {
			pattern->lows[wave] = INT32_MAX;
			pattern->highs[wave] = INT32_MIN;
		} else if (repeats_lower_wave(pattern, wave)) {
			pattern->lows[wave] = pattern->lows[wave - 1];
			pattern->highs[wave] = pattern->highs[wave - 1];
		} else {
			include_wave(group, pattern, wave);
		}
	return pattern;
}

static void find_active_lanes(const struct wl_launch *launch, const struct wl_lds_access *access,
			      const struct wl_lds_sample *sample, uint32_t waves,
			      struct wl_lane_pattern *pattern)
{
	memset(pattern->lanes, 0, launch->group.waves * sizeof(*pattern->lanes));
	for (; waves; waves &= waves - 1) {
		unsigned wave = (unsigned)__builtin_ctz(waves);
		struct wl_known_lanes lanes = access->is_tensor ? (struct wl_known_lanes){ 1, 1 }
								: wl_lanes_of(launch, sample, wave);
		pattern->lanes[wave] = lanes.may;
		pattern->waves |= (uint32_t)(lanes.may != 0) << wave;
		pattern->known_waves |= (uint32_t)(lanes.may == lanes.must) << wave;
	}
}

struct wl_lane_pattern *wl_find_lane_pattern(struct wl_lane_patterns *patterns,
					     const struct wl_lds_access *access,
					     const struct wl_lds_sample *sample, uint32_t waves)
{
	const struct wl_workgroup *group = &patterns->launch->group;
	uint64_t lanes[WL_MAX_WAVES];
	struct wl_lane_pattern sought = {
		.table = sample->address->table,
		.shape = sample->address->table ? sample->address->shape : 0,
		.lane_stride = access->lane_stride,
		.lanes = lanes,
	};
	find_active_lanes(patterns->launch, access, sample, waves, &sought);
	size_t lane_bytes = group->waves * sizeof(*lanes);
	size_t table_bytes =
		sizeof(uint32_t) *
		(1 + wl_table_index(group, sought.shape, group->waves - 1, group->lanes - 1));
	sought.hash = XXH3_64bits(lanes, lane_bytes) +
		      (sought.table ? XXH3_64bits(sought.table, table_bytes) : 0);
	struct wl_lane_pattern **bucket =
		&patterns->buckets[wl_slot(sought.hash, patterns->bucket_count)];
	for (struct wl_lane_pattern *other = *bucket; other; other = other->next)
		if (other->hash == sought.hash && other->shape == sought.shape &&
		    other->lane_stride == sought.lane_stride &&
		    other->known_waves == sought.known_waves &&
		    !memcmp(other->lanes, lanes, lane_bytes) &&
		    (other->table == sought.table ||
		     (other->table && sought.table &&
		      !memcmp(other->table, sought.table, table_bytes))))
			return other;
	sought.number = ++patterns->count;
	sought.next = *bucket;
	return *bucket = complete(group, &sought);
}

const int32_t *wl_sorted_lanes(const struct wl_workgroup *group, struct wl_lane_pattern *pattern,
			       unsigned wave)
{
	while (repeats_lower_wave(pattern, wave))
		wave--;
	if (!pattern->sorted)
		pattern->sorted = WL_ZEROED(group->arena, int32_t *, group->waves);
	if (pattern->sorted[wave])
		return pattern->sorted[wave];

	/* By insertion, because lanes are mostly in order. */
	int32_t room[64];
	unsigned count = 0;
	const int32_t *addresses = list_addresses(group, pattern, wave, room, &count);
	int32_t *sorted = WL_NEW(group->arena, int32_t, count + 1);
	for (unsigned i = 0; i < count; i++) {
		unsigned at = i;
		for (; at && sorted[at - 1] > addresses[i]; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = addresses[i];
	}
	sorted[count] = WL_FAR;
	return pattern->sorted[wave] = sorted;
}

uint64_t wl_residues_of_lanes(const struct wl_workgroup *group, struct wl_lane_pattern *pattern)
{
	uint64_t residues = pattern->residues;
	for (uint32_t left = residues ? 0 : pattern->waves; left; left &= left - 1) {
		int32_t room[64];
		unsigned count = 0;
		const int32_t *addresses =
			list_addresses(group, pattern, (unsigned)__builtin_ctz(left), room, &count);
		for (unsigned i = 0; i < count; i++)
			residues |= UINT64_C(1) << (addresses[i] & 63);
	}
	return pattern->residues = residues;
}
