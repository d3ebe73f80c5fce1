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
	uint32_t key; /* the next two fields, whether it has a result, and the special writes */
	uint16_t op;
	uint8_t passes;
	uint32_t queues;  /* what wl_queues_of() gives, unless it is an export */
	uint32_t seen_in; /* the last function that had one, by wl_kinds.functions */
	uint8_t longest_window[WL_LANE_COUNT]; /* of the rows that it matches */
	wl_rows rows[WL_LANE_COUNT];
	struct wl_kind *next;
};

/* For how long a row can be broken after an instruction of some kind; 0 if it cannot be. */
typedef unsigned wl_window_after(const struct wl_processor *processor, const struct wl_kind *first);

struct wl_lane_row {
	const struct wl_pattern *pattern; /* null where unused */
	/* For the first instruction of a spacing row. See wl_spacing_row. */
	uint8_t distance;
	wl_window_after *window;
};

enum {
	WL_KIND_HASH_BITS = 8,
	WL_RECENT_KIND_BITS = 10,
};

/* A short cut to a kind. Every instruction has some class, so all zeros leads nowhere. */
struct wl_recent_kind {
	uint64_t classes, signature;
	struct wl_kind *kind;
};

struct wl_kinds {
	const struct wl_processor *processor;
	struct wl_lane_row lanes[WL_LANE_COUNT][WL_LANE_WIDTH];
	WL_LIST(struct wl_kind *) all;
	struct wl_kind *buckets[1 << WL_KIND_HASH_BITS];
	struct wl_recent_kind recent[1 << WL_RECENT_KIND_BITS];
	uint32_t functions; /* classified so far */
};

struct wl_classified {
	const struct wl_kind **kinds;	/* for each instruction */
	wl_rows present[WL_LANE_COUNT]; /* rows that any instruction matches */
};

/* New kinds go into `lasting`, and the result into `arena`. */
struct wl_classified wl_classify(struct wl_kinds *kinds, struct wl_arena *lasting,
				 struct wl_arena *arena, const struct wl_code *code);

/* The filter and the search both take a row's window from here, so they cannot disagree. */
static inline unsigned wl_window_of(const struct wl_processor *processor,
				    const struct wl_kind *first, unsigned distance,
				    wl_window_after *window_after)
{
	unsigned window = window_after ? window_after(processor, first) : distance;
	return window < distance ? window : distance;
}

/* The first instruction in [from, end) that matches one of `rows`, or `end`. */
static inline uint32_t wl_next_matching(const struct wl_kind *const *kinds, uint32_t from,
					uint32_t end, enum wl_lane lane, wl_rows rows)
{
	size_t at = from;
	while (at != end && !(kinds[at]->rows[lane] & rows))
		at++;
	return (uint32_t)at;
}

#endif
