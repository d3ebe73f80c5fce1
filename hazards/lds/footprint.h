/* The LDS bytes that an access touches in each wave, and whether two accesses share any. */
#ifndef WL_HAZARDS_LDS_FOOTPRINT_H
#define WL_HAZARDS_LDS_FOOTPRINT_H

#include "hazards/lds/lanes.h"

struct wl_extent {
	/* Every byte lies in [low, high). That is all of memory if the base is not known. */
	int32_t low, high;
	uint64_t granules; /* bit n % 64 is set if a byte may lie in KiB number n */
};

#define WL_NO_BYTES ((struct wl_extent){ INT32_MAX, INT32_MIN, 0 })

struct wl_footprint {
	struct wl_extent extent;
	const struct wl_lds_access *access;
	const struct wl_lds_sample *sample;
	struct wl_lane_pattern *pattern; /* null if nothing is known */
	/* Private, and set if there is a pattern. Those of one form differ only in their start. */
	uint64_t form[2];
	int32_t start;
	bool is_exact; /* but for an unknown base */
};

/* `answers` and `work` start as zeros. Neither depends on where anything lies in memory. */
struct wl_footprints {
	const struct wl_values *values;
	struct wl_lane_patterns *patterns;
	unsigned waves;		    /* how many are looked at */
	struct wl_answer **answers; /* made on first use */
	uint64_t work;		    /* steps spent so far */
};

/* `waves` are those that can run the access. */
void wl_find_footprint(struct wl_footprints *footprints, const struct wl_lds_access *access,
		       const struct wl_lds_sample *sample, uint32_t waves,
		       struct wl_footprint *footprint);

/* How many waves, from the first, stay within `lds_bytes`, as far as this access shows. */
unsigned wl_waves_that_fit(const struct wl_footprints *footprints,
			   const struct wl_footprint *footprint, uint32_t lds_bytes);

enum wl_overlap_kind {
	WL_DISJOINT,
	WL_APART_IF_BASE_IS_SHARED, /* from one unknown base, which may differ between the waves */
	WL_NOT_SETTLED,
	WL_OVERLAP_LIKELY, /* the addresses meet, in lanes that may be inactive or on such a base */
	WL_OVERLAP_PROVED,
};

struct wl_overlap {
	enum wl_overlap_kind kind;
	/* From WL_OVERLAP_LIKELY: the lowest waves that meet, and a byte where they do. */
	unsigned waves[2];
	int32_t address;
};

/* False if the most that can be said of the two is WL_NOT_SETTLED. */
static inline bool wl_are_comparable(const struct wl_footprint *a, const struct wl_footprint *b)
{
	return a->is_exact && b->is_exact &&
	       a->sample->address->symbol == b->sample->address->symbol;
}

/* Compares `a` in `waves[0]` with `b` in `waves[1]`: each wave with the others, or with itself. */
struct wl_overlap wl_find_overlap(struct wl_footprints *footprints, const struct wl_footprint *a,
				  const struct wl_footprint *b, const uint32_t waves[2],
				  bool across_waves);

static inline bool wl_may_overlap(const struct wl_extent *a, const struct wl_extent *b)
{
	return (a->low < b->high) & (b->low < a->high) & ((a->granules & b->granules) != 0);
}

static inline void wl_extend(struct wl_extent *extent, const struct wl_extent *other)
{
	extent->low = other->low < extent->low ? other->low : extent->low;
	extent->high = other->high > extent->high ? other->high : extent->high;
	extent->granules |= other->granules;
}

#endif
