/* The pairs of LDS accesses that no barrier keeps apart on some path, whether or not it can run. */
#ifndef WL_HAZARDS_BARRIERS_SUSPECTS_H
#define WL_HAZARDS_BARRIERS_SUSPECTS_H

#include "hazards/lds/map.h"

/* Compares `a` in `waves[0]` with `b` in other waves of `waves[1]`, for any data in an index. */
struct wl_overlap wl_find_clash(struct wl_footprints *footprints, const struct wl_footprint *a,
				const struct wl_footprint *b, const uint32_t waves[2]);

/* False if wl_find_clash() can prove nothing of an access that is not exact. */
bool wl_has_few_choices(const struct wl_footprint *footprint);

/* `undecided` has a flag for each access. A pair is put down to the one that is less well known. */
static inline bool *wl_flag_of_pair(bool *undecided, const struct wl_values *values,
				    const struct wl_footprint *a, const struct wl_footprint *b)
{
	return &undecided[(a->is_exact && !b->is_exact ? b : a)->access - values->accesses];
}

struct wl_suspects {
	bool are_any;
	const bool *accesses; /* a flag for each; null if all are suspects */
};

/*
 * The accesses of which only a run can tell: those that do meet another, or all if waves are at
 * different barriers. Every other pair is either proved apart or in `undecided`.
 */
struct wl_suspects wl_find_suspects(struct wl_analysis *analysis, bool *undecided);

/*
 * Launch bounds are only a limit. A kernel that fills a tile with several writes in a row cannot be
 * meant for so many waves that one's share lands on another's. Gives how many it can be meant for.
 */
unsigned wl_waves_that_fill_apart(struct wl_analysis *analysis);

#endif
