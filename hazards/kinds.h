/*
 * Instructions with the same operation, classes and special results match the same patterns.
 * So patterns are tried once for each such kind, and the engines only test bits.
 */
#ifndef WL_HAZARDS_KINDS_H
#define WL_HAZARDS_KINDS_H

#include "analyzer/flow/code.h"
#include "hazards/pattern.h"

struct wl_kind {
	uint64_t classes;
	uint32_t key;	 /* the operation, whether it has a result, and the special writes */
	uint32_t queues; /* what wl_queues_of() gives, unless it is an export */
	/* Laid out to be read two at a time. */
	_Alignas(16) uint64_t rows[(WL_LANE_COUNT + 1) / 2 * 2];
	struct wl_kind *next;
};

enum {
	WL_KIND_HASH_BITS = 11
};

struct wl_kinds {
	const struct wl_processor *processor;
	const struct wl_pattern *patterns[WL_LANE_COUNT][WL_LANE_WIDTH]; /* null where unused */
	struct wl_kind *buckets[1 << WL_KIND_HASH_BITS];
};

struct wl_classified {
	const struct wl_kind **kinds;	 /* for each instruction */
	uint64_t present[WL_LANE_COUNT]; /* rows that any instruction matches */
};

/* New kinds go into `lasting`, and the result into `arena`. */
struct wl_classified wl_classify(struct wl_kinds *kinds, struct wl_arena *lasting,
				 struct wl_arena *arena, const struct wl_code *code);

/* The first instruction in [from, end) that matches one of `rows`, or `end`. */
static inline uint32_t wl_next_matching(const struct wl_kind *const *kinds, uint32_t from,
					uint32_t end, enum wl_lane lane, uint64_t rows)
{
	size_t at = from;
	while (at != end && !(kinds[at]->rows[lane] & rows))
		at++;
	return (uint32_t)at;
}

/* The lowest set bit, which is then cleared. */
static inline unsigned wl_take_bit(uint64_t *bits)
{
	unsigned bit = (unsigned)__builtin_ctzll(*bits);
	*bits &= *bits - 1;
	return bit;
}

#endif
