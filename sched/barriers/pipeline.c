/*
 * The comments keep their order but not their place, and do not say which instruction went to
 * which group. An instruction in no group may stand anywhere. So the code is consistent with a
 * pipeline if the groups, in order, are a subsequence of it.
 */
#include "sched/barriers/pipeline.h"

/* wl_mask_of() has no more values than this: four for the ALUs, and four each for VMEM and DS. */
enum {
	MAX_SORTS = 12
};

/* The instructions that the same mask bits select, by address. */
struct sort {
	unsigned mask;
	WL_LIST(uint32_t) insts;
};

struct wl_candidates {
	struct sort sorts[MAX_SORTS];
	unsigned sort_count;
};

const struct wl_candidates *wl_list_candidates(struct wl_arena *arena,
					       const struct wl_schedule *schedule, uint32_t first,
					       uint32_t end)
{
	struct wl_candidates *candidates = WL_ZEROED(arena, struct wl_candidates, 1);
	for (uint32_t inst = first; inst < end; inst++) {
		unsigned mask = wl_mask_of(schedule, inst);
		if (!mask)
			continue;
		struct sort *sort = candidates->sorts;
		while (sort->mask && sort->mask != mask)
			sort++;
		candidates->sort_count += !sort->mask;
		sort->mask = mask;
		*WL_APPEND(arena, &sort->insts) = inst;
	}
	return candidates;
}

/* The earliest instruction that `mask` selects among those not yet `used` of each sort. */
static unsigned earliest(const struct wl_candidates *candidates, const size_t *used, unsigned mask)
{
	unsigned best = MAX_SORTS;
	uint32_t best_inst = WL_NONE;
	for (unsigned i = 0; i < candidates->sort_count; i++) {
		const struct sort *sort = &candidates->sorts[i];
		if (sort->mask & mask && used[i] < sort->insts.count &&
		    sort->insts.items[used[i]] < best_inst) {
			best = i;
			best_inst = sort->insts.items[used[i]];
		}
	}
	return best;
}

/*
 * Fills the groups with no regard to order. Each sort's count ends up in `needed`, and the first
 * group that cannot be filled in the pipeline.
 */
static void count_needs(const struct wl_candidates *candidates, struct wl_pipeline *pipeline,
			size_t needed[MAX_SORTS])
{
	for (uint32_t group = 0; group < pipeline->group_count; group++) {
		const struct wl_comment *request = pipeline->groups[group];
		uint32_t found = 0;
		unsigned sort;
		for (; found < request->size &&
		       (sort = earliest(candidates, needed, request->mask)) != MAX_SORTS;
		     found++)
			needed[sort]++;
		if (found < request->size && pipeline->verdict == WL_CONSISTENT) {
			pipeline->verdict = WL_TOO_FEW;
			pipeline->group = group;
			pipeline->found = found;
		}
	}
}

struct match {
	const struct wl_candidates *candidates;
	unsigned named; /* the bits of all its groups */
	size_t needed[MAX_SORTS];
	size_t passed[MAX_SORTS]; /* taken by a group, or skipped */
	size_t taken[MAX_SORTS];
	struct wl_pipeline departed; /* the verdict, should the match fail in the end */
};

static void depart(struct match *match, uint32_t group, uint32_t found, uint32_t inst)
{
	if (match->departed.verdict == WL_DEPARTS)
		return;
	match->departed.verdict = WL_DEPARTS;
	match->departed.group = group;
	match->departed.found = found;
	match->departed.departure = inst;
}

/* Passes over all before `inst`. Returns the first of those that a later group cannot spare. */
static uint32_t skip_to(struct match *match, uint32_t inst)
{
	uint32_t missed = WL_NONE;
	for (unsigned i = 0; i < match->candidates->sort_count; i++) {
		const struct sort *sort = &match->candidates->sorts[i];
		if (!(sort->mask & match->named))
			continue;
		for (; match->passed[i] < sort->insts.count &&
		       sort->insts.items[match->passed[i]] < inst;
		     match->passed[i]++) {
			bool spare = match->passed[i] - match->taken[i] <
				     sort->insts.count - match->needed[i];
			if (!spare && sort->insts.items[match->passed[i]] < missed)
				missed = sort->insts.items[match->passed[i]];
		}
	}
	return missed;
}

/* Whether the code has any instruction for `mask` that no group has taken. */
static bool has_supply(const struct match *match, unsigned mask)
{
	return earliest(match->candidates, match->taken, mask) != MAX_SORTS;
}

static bool follows_order(struct match *match, const struct wl_pipeline *pipeline)
{
	for (uint32_t group = 0; group < pipeline->group_count; group++) {
		const struct wl_comment *request = pipeline->groups[group];
		for (uint32_t found = 0; found < request->size && has_supply(match, request->mask);
		     found++) {
			unsigned sort = earliest(match->candidates, match->passed, request->mask);
			if (sort == MAX_SORTS) {
				depart(match, group, found, WL_NONE);
				return false;
			}
			uint32_t inst =
				match->candidates->sorts[sort].insts.items[match->passed[sort]];
			uint32_t missed = skip_to(match, inst);
			if (missed != WL_NONE)
				depart(match, group, found, missed);
			match->passed[sort]++;
			match->taken[sort]++;
		}
	}
	return true;
}

void wl_match_pipeline(const struct wl_candidates *candidates, struct wl_pipeline *pipeline)
{
	pipeline->verdict = WL_CONSISTENT;
	pipeline->departure = WL_NONE;
	struct match match = { .candidates = candidates, .departed = *pipeline };
	for (uint32_t group = 0; group < pipeline->group_count; group++)
		match.named |= pipeline->groups[group]->mask;
	count_needs(candidates, pipeline, match.needed);
	if (!follows_order(&match, pipeline))
		*pipeline = match.departed;
}
