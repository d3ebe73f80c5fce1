/* The LDS bytes that an access touches in each wave, and whether two accesses share any. */
#ifndef WL_HAZARDS_LDS_FOOTPRINT_H
#define WL_HAZARDS_LDS_FOOTPRINT_H

#include "analyzer/flow/values.h"

struct wl_footprint {
	/* Every byte lies in [low, high). That is all of memory if the base is not known. */
	int32_t low, high;
	uint64_t granules; /* bit n % 64 is set if a byte may lie in KiB number n */
	const struct wl_lds_access *access;
	const struct wl_lds_sample *sample;
	struct wl_lane_pattern *pattern; /* null if nothing is known */
};

enum {
	WL_PATTERN_SLOTS = 256
};

/* All zeros but for `values` and `waves` to start with. */
struct wl_footprints {
	const struct wl_values *values;
	unsigned waves; /* how many are looked at */
	struct wl_lane_pattern *recent[WL_PATTERN_SLOTS];
	struct wl_answer **answers; /* made on first use */
	uint64_t work;		    /* steps spent so far */
};

struct wl_footprint wl_footprint_of(struct wl_footprints *footprints,
				    const struct wl_lds_access *access,
				    const struct wl_lds_sample *sample);

/* How many waves, from the first, stay within `lds_bytes`, as far as this access shows. */
unsigned wl_waves_that_fit(const struct wl_footprints *footprints,
			   const struct wl_footprint *footprint, uint32_t waves,
			   uint32_t lds_bytes);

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
bool wl_are_comparable(const struct wl_footprint *a, const struct wl_footprint *b);

/* Compares `a` in `waves[0]` with `b` in `waves[1]`: each wave with the others, or with itself. */
struct wl_overlap wl_find_overlap(struct wl_footprints *footprints, const struct wl_footprint *a,
				  const struct wl_footprint *b, const uint32_t waves[2],
				  bool across_waves);

static inline bool wl_may_overlap(const struct wl_footprint *a, const struct wl_footprint *b)
{
	return a->low < b->high && b->low < a->high && a->granules & b->granules;
}

#endif
