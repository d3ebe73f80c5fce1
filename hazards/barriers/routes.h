/* The ways that each wave can take through a kernel, and the barriers that lie on them. */
#ifndef WL_HAZARDS_BARRIERS_ROUTES_H
#define WL_HAZARDS_BARRIERS_ROUTES_H

#include "analyzer/values/likely_size.h"
#include "hazards/analysis.h"

/* Bits. s_barrier is both of the first two. Named barriers are left out. */
enum wl_barrier_step {
	WL_GROUP_SIGNAL = 1 << 0,
	WL_GROUP_WAIT = 1 << 1,
	WL_CLUSTER_SIGNAL = 1 << 2,
	WL_CLUSTER_WAIT = 1 << 3,
};

struct wl_barrier_site {
	uint32_t inst, block;
	unsigned steps;
};

/* Sets of waves, a bit for each. */
struct wl_block_waves {
	uint32_t inside;
	uint32_t edges[2]; /* 1 leads to the second successor, and 0 to any other */
	uint32_t parting;  /* on some visit these must take a back edge, and another wave cannot */
};

struct wl_wave_routes {
	struct wl_arena *arena;
	const struct wl_code *code;
	WL_LIST(struct wl_barrier_site) sites;
	uint32_t *first_site; /* for each block, and one more */
	/* Until wl_tell_waves_apart(), one wave stands for all and takes every edge. */
	struct wl_block_waves *blocks;
	unsigned waves;
	const struct wl_launch *launch; /* null until then */
	struct wl_likely_size size;
};

/* False if there is a barrier, in a callee or chosen by M0, that cannot be counted. */
bool wl_list_barriers(struct wl_analysis *analysis, struct wl_wave_routes *routes);
/* A cheap test: whether a branch that decides on barriers can depend on the work-item id. */
bool wl_counts_may_differ(const struct wl_analysis *analysis, const struct wl_wave_routes *routes);
/* Does nothing if the work-item ids are not known. */
void wl_tell_waves_apart(struct wl_analysis *analysis, struct wl_wave_routes *routes);

static inline uint32_t wl_waves_on_edge(const struct wl_wave_routes *routes, uint32_t block,
					uint32_t edge)
{
	return routes->blocks[block].edges[edge == 1];
}

/* Whether a lower wave takes the very same edges. */
bool wl_repeats_lower_wave(const struct wl_wave_routes *routes, unsigned wave);

/* Over the paths without a back edge. `least` is above `most` if there is no such path. */
struct wl_tally {
	int32_t least, most;
};

static inline bool wl_is_reached(struct wl_tally tally)
{
	return tally.least <= tally.most;
}

/* How often one wave takes any of some steps, from the entry to each block's start and end. */
struct wl_tallies {
	struct wl_tally *before, *after;
};

struct wl_tallies wl_tally_steps(const struct wl_wave_routes *routes, unsigned wave,
				 unsigned steps);

/* One way round a loop: a back edge. Its blocks have the ranks from `header` to `latch`. */
struct wl_trip {
	uint32_t header, latch; /* blocks */
	uint32_t waves;		/* that can take it */
};

/* Leaves out those of loops that can be entered other than by their header. */
const struct wl_trip *wl_list_trips(const struct wl_wave_routes *routes, size_t *count);

static inline struct wl_tally wl_tally_of_trip(const struct wl_tallies *tallies,
					       const struct wl_trip *trip)
{
	struct wl_tally start = tallies->before[trip->header];
	struct wl_tally end = tallies->after[trip->latch];
	return (struct wl_tally){ end.least - start.least, end.most - start.most };
}

static inline bool wl_is_on_trip(const struct wl_code *code, const struct wl_trip *trip,
				 uint32_t block)
{
	uint32_t rank = code->blocks[block].rank;
	return rank >= code->blocks[trip->header].rank && rank <= code->blocks[trip->latch].rank;
}

#endif
