/* The addresses of all lanes without their constant offset, which many accesses have in common. */
#ifndef WL_HAZARDS_LDS_LANES_H
#define WL_HAZARDS_LDS_LANES_H

#include "analyzer/values/values.h"

enum {
	/* Larger numbers are no LDS addresses. Sums of a few smaller ones fit an int32_t. */
	WL_FAR = 1 << 26,
	WL_GRANULE_BITS = 10,
	WL_RECENT_PATTERNS = 128,
};

/* In one function there is one for each content, so they can be told apart by their numbers. */
struct wl_lane_pattern {
	uint32_t number;
	uint32_t waves;	      /* in which some lane may be active */
	uint32_t known_waves; /* in which it is known which lanes are */
	int32_t low, high;
	int32_t least_part, most_part; /* of a granule, at which a lane or a run of them ends */
	uint64_t granules;
	/* For each wave, and more up to a multiple of four. Without a lane, low is above high. */
	int32_t *lows, *highs;

	/* Private. */
	const uint32_t *table;
	unsigned shape, lane_stride;
	uint64_t *lanes;  /* for each wave: those that may be active */
	int32_t **sorted; /* for each wave, on first use */
	uint64_t residues, hash;
	struct wl_lane_pattern *next;
};

/* A short cut to a pattern. */
struct wl_recent_pattern {
	const uint32_t *table;
	const struct wl_value *exec[2];
	uint64_t rest; /* the waves and the kind of access; never 0 */
	struct wl_lane_pattern *pattern;
};

struct wl_lane_patterns {
	const struct wl_launch *launch;
	struct wl_lane_pattern **buckets;
	uint32_t count, bucket_count;
	struct wl_recent_pattern last, recent[WL_RECENT_PATTERNS];
};

struct wl_lane_patterns *wl_lane_patterns_new(const struct wl_values *values);

/* Private to wl_lane_pattern_of(). */
struct wl_lane_pattern *wl_find_lane_pattern(struct wl_lane_patterns *patterns,
					     const struct wl_lds_access *access,
					     const struct wl_lds_sample *sample, uint32_t waves);

static inline bool wl_is_same_short_cut(const struct wl_recent_pattern *a,
					const struct wl_recent_pattern *b)
{
	return a->table == b->table && a->exec[0] == b->exec[0] && a->exec[1] == b->exec[1] &&
	       a->rest == b->rest;
}

/* The sample must have an address, and `waves` must all be launched. */
static inline struct wl_lane_pattern *wl_lane_pattern_of(struct wl_lane_patterns *patterns,
							 const struct wl_lds_access *access,
							 const struct wl_lds_sample *sample,
							 uint32_t waves)
{
	const struct wl_recent_pattern sought = {
		.table = sample->address->table,
		.exec = { sample->exec[0], sample->exec[1] },
		.rest = (uint64_t)waves << 32 | (1 + 2U * access->lane_stride + access->is_tensor),
	};
	/* Accesses come in runs that differ only in their offsets. */
	if (wl_is_same_short_cut(&patterns->last, &sought))
		return patterns->last.pattern;
	struct wl_recent_pattern *recent = &patterns->recent[wl_slot(
		(uintptr_t)sought.table + 3 * (uintptr_t)sought.exec[0] + sought.rest,
		WL_RECENT_PATTERNS)];
	if (!wl_is_same_short_cut(recent, &sought)) {
		*recent = sought;
		recent->pattern = wl_find_lane_pattern(patterns, access, sample, waves);
	}
	patterns->last = *recent;
	return recent->pattern;
}

/* The addresses of a wave's lanes in rising order, and then WL_FAR. */
const int32_t *wl_sorted_lanes(const struct wl_workgroup *group, struct wl_lane_pattern *pattern,
			       unsigned wave);
/* A bit for each address modulo 64. */
uint64_t wl_residues_of_lanes(const struct wl_workgroup *group, struct wl_lane_pattern *pattern);

/* Moves `granules` up by each number of KiB that the distances from `least` to `most` can span. */
static inline uint64_t wl_smear(uint64_t granules, int32_t least, int32_t most)
{
	int32_t first = least >> WL_GRANULE_BITS;
	int32_t span = (most >> WL_GRANULE_BITS) - first;
	if (span >= 63)
		return UINT64_MAX;
	/* The first two steps are all that most accesses need, and take no branch. */
	granules |= (granules << 1 | granules >> 63) & -(uint64_t)(span > 0);
	granules |= (granules << 1 | granules >> 63) & -(uint64_t)(span > 1);
	for (int32_t done = 2, step = 0; done < span; done += step) {
		step = done + 1 < span - done ? done + 1 : span - done;
		granules |= granules << step | granules >> (64 - step);
	}
	return granules << (first & 63) | granules >> (-first & 63);
}

#endif
