#include "hazards/barriers/suspects.h"

#include <sys/param.h>

#include "analyzer/values/value_domain.h"

enum {
	MOST_CHOICES = 256, /* of an address that depends on data, for each to be tried */
	STEPS_FOR_FREE = 1 << 18,
	STEPS_PER_ACCESS = 2048,
	LONGEST_FILL = 16, /* writes in a row that are compared */
};

bool wl_has_few_choices(const struct wl_footprint *footprint)
{
	const struct wl_value *address = footprint->sample->address;
	return address && address->steps && address->steps < MOST_CHOICES && !address->symbol &&
	       !footprint->access->lane_stride;
}

/* For an index that comes from data: whether one lane meets `other` whatever the data is. */
static bool always_meets(struct wl_footprints *footprints, const struct wl_footprint *loose,
			 const struct wl_footprint *other, const uint32_t waves[2],
			 struct wl_overlap *overlap)
{
	const struct wl_workgroup *group = &footprints->values->launch.group;
	const struct wl_value *address = loose->sample->address;
	const void *const exec[2] = { loose->sample->exec[0], loose->sample->exec[1] };
	if (!other->is_exact || !wl_has_few_choices(loose) || !wl_is_exact_mask(group, exec))
		return false;
	for (unsigned wave = 0; wave < footprints->waves; wave++) {
		const uint32_t pair[2] = { waves[0] & UINT32_C(1) << wave, waves[1] };
		uint64_t lanes = wl_mask_in_wave(group, exec, wave);
		if (!lanes || !pair[0])
			continue;
		uint32_t first =
			wl_value_at(group, address, wave, (unsigned)__builtin_ctzll(lanes));
		for (uint32_t choice = address->steps;; choice--) {
			struct wl_lds_sample *chosen =
				WL_NEW(group->arena, struct wl_lds_sample, 1);
			*chosen = *loose->sample;
			chosen->address =
				wl_constant_value(group, first + choice * address->stride);
			struct wl_footprint footprint;
			wl_find_footprint(footprints, loose->access, chosen, waves[0], &footprint);
			*overlap = wl_find_overlap(footprints, &footprint, other, pair, true);
			if (overlap->kind != WL_OVERLAP_PROVED)
				break;
			if (!choice)
				return true;
		}
	}
	return false;
}

struct wl_overlap wl_find_clash(struct wl_footprints *footprints, const struct wl_footprint *a,
				const struct wl_footprint *b, const uint32_t waves[2])
{
	struct wl_overlap overlap = wl_find_overlap(footprints, a, b, waves, true);
	struct wl_overlap sure;
	if (overlap.kind != WL_NOT_SETTLED)
		return overlap;
	if (always_meets(footprints, a, b, waves, &sure))
		return sure;
	if (!always_meets(footprints, b, a, (const uint32_t[]){ waves[1], waves[0] }, &sure))
		return overlap;
	return (struct wl_overlap){ sure.kind, { sure.waves[1], sure.waves[0] }, sure.address };
}

struct member {
	struct wl_extent extent;
	const struct wl_footprint *footprint;
	uint32_t waves;
	enum wl_lds_effect effect;
};

/* A point in a copy of a block. */
struct place {
	uint32_t copy;
	uint32_t access;    /* how many of the copy's precede it */
	uint32_t sync;	    /* the next of the function's */
	bool has_signalled; /* and has yet to wait for that barrier */
};

/* All that can run from one barrier to the next. */
struct interval {
	struct wl_arena *arena;
	const struct wl_lds_map *map;
	const struct wl_syncs *syncs;
	const uint32_t *first_syncs; /* for each copy */
	struct wl_footprints footprints;
	bool *undecided, *is_suspect;
	bool has_suspects;
	uint64_t work, budget;
	uint32_t round, *rounds; /* the last in which each copy was entered, in either state */
	WL_LIST(struct place) places;
	WL_LIST(struct member) members;
};

/* Nothing more can come of an access that is counted already, unless it can be a witness. */
static bool is_spent(const struct interval *interval, const struct wl_footprint *footprint)
{
	return !footprint->is_exact &&
	       interval->undecided[footprint->access - interval->footprints.values->accesses] &&
	       !wl_has_few_choices(footprint);
}

/* The barrier with that index if it precedes instruction `end`, or else null. */
static const struct wl_sync_point *sync_before(const struct wl_syncs *syncs, uint32_t index,
					       uint32_t end)
{
	return index < syncs->points.count && syncs->points.items[index].inst < end
		       ? &syncs->points.items[index]
		       : NULL;
}

static uint32_t count_syncs_before(const struct wl_syncs *syncs, uint32_t inst)
{
	return (uint32_t)wl_count_below(syncs->points.items, syncs->points.count,
					sizeof(*syncs->points.items), inst);
}

static void gather_from(struct interval *interval, struct place place)
{
	const struct wl_values *values = interval->footprints.values;
	const struct wl_copy *copy = values->copies[place.copy];
	const struct wl_copy_values *state = copy->state;
	const struct wl_block *block = &values->code->blocks[copy->block];
	const struct wl_sync_point *last = NULL;
	for (; (last = sync_before(interval->syncs, place.sync, block->end)); place.sync++) {
		interval->work++;
		if (last->sync & WL_AWAITS && !place.has_signalled)
			break;
		place.has_signalled &= !(last->sync & WL_AWAITS);
	}
	const struct wl_footprint *footprints =
		&interval->map->footprints[interval->map->first_of_copy[place.copy]];
	for (uint32_t i = place.access, end = last ? last->inst : block->end;
	     i < state->access_count && footprints[i].access->inst < end; i++) {
		interval->work++;
		if (!is_spent(interval, &footprints[i]))
			*WL_APPEND(interval->arena, &interval->members) =
				(struct member){ footprints[i].extent, &footprints[i], state->waves,
						 footprints[i].access->effect };
	}
	for (uint32_t edge = 0; !last && edge < block->successor_count; edge++) {
		const struct wl_copy *next = copy->successors[edge];
		interval->work++;
		if (!next ||
		    interval->rounds[2 * next->index + place.has_signalled] == interval->round)
			continue;
		interval->rounds[2 * next->index + place.has_signalled] = interval->round;
		*WL_APPEND(interval->arena, &interval->places) =
			(struct place){ next->index, 0, interval->first_syncs[next->index],
					place.has_signalled };
	}
}

static void compare(struct interval *interval, const struct member *a, const struct member *b)
{
	const uint32_t waves[2] = { a->waves, b->waves };
	const struct wl_lds_access *accesses = interval->footprints.values->accesses;
	bool *is_suspect[2] = { &interval->is_suspect[a->footprint->access - accesses],
				&interval->is_suspect[b->footprint->access - accesses] };
	if ((*is_suspect[0] && *is_suspect[1]) ||
	    (a->effect == WL_UPDATES_LDS && b->effect == WL_UPDATES_LDS) ||
	    is_spent(interval, a->footprint) || is_spent(interval, b->footprint) ||
	    (!a->footprint->is_exact && !b->footprint->is_exact &&
	     interval->undecided[a->footprint->access - accesses]))
		return;
	enum wl_overlap_kind kind =
		wl_find_clash(&interval->footprints, a->footprint, b->footprint, waves).kind;
	if (kind != WL_DISJOINT && kind != WL_OVERLAP_PROVED)
		*wl_flag_of_pair(interval->undecided, interval->footprints.values, a->footprint,
				 b->footprint) = true;
	if (kind == WL_OVERLAP_PROVED)
		interval->has_suspects = *is_suspect[0] = *is_suspect[1] = true;
}

/* With the reads, and the writes up to itself. Gives how many members it took. */
static size_t compare_write(struct interval *interval, size_t index)
{
	const struct member *members = interval->members.items;
	const struct member *write = &members[index];
	/* Mostly that is enough to count it. */
	if (!write->footprint->is_exact && write->extent.granules)
		compare(interval, write, write);
	size_t k = 0;
	for (; k < interval->members.count && !is_spent(interval, write->footprint); k++)
		if (wl_may_overlap(&write->extent, &members[k].extent) &&
		    (k <= index || members[k].effect == WL_READS_LDS))
			compare(interval, write, &members[k]);
	return k;
}

/* False if the work has run out. */
static bool search_from(struct interval *interval, struct place start)
{
	interval->round++;
	interval->members.count = 0;
	gather_from(interval, start);
	while (interval->places.count)
		gather_from(interval, interval->places.items[--interval->places.count]);
	const struct member *members = interval->members.items;
	for (size_t i = 0; i < interval->members.count && interval->work <= interval->budget; i++)
		if (members[i].effect != WL_READS_LDS && !is_spent(interval, members[i].footprint))
			interval->work += compare_write(interval, i);
	return interval->work <= interval->budget;
}

/* From the copy's start if it is an entry, and from each of its signals. */
static bool search_in(struct interval *interval, const struct wl_copy *copy)
{
	const struct wl_values *values = interval->footprints.values;
	const struct wl_copy_values *state = copy->state;
	struct place start = { .copy = copy->index, .sync = interval->first_syncs[copy->index] };
	if (copy->is_entry && !search_from(interval, start))
		return false;
	for (const struct wl_sync_point *point;
	     (point = sync_before(interval->syncs, start.sync++,
				  values->code->blocks[copy->block].end));) {
		while (start.access < state->access_count &&
		       values->accesses[state->first_access + start.access].inst < point->inst)
			start.access++;
		start.has_signalled = !(point->sync & WL_AWAITS);
		if (point->sync & WL_SIGNALS && !search_from(interval, start))
			return false;
	}
	return true;
}

struct wl_suspects wl_find_suspects(struct wl_analysis *analysis, bool *undecided)
{
	const struct wl_suspects all = { true, NULL };
	const struct wl_values *values = wl_values_of(analysis);
	for (uint32_t c = 0; c < values->copy_count; c++)
		if (((const struct wl_copy_values *)values->copies[c]->state)->is_apart)
			return all;
	const struct wl_lds_map *map = wl_lds_map_of(analysis);
	const struct wl_syncs *syncs = wl_syncs_of(analysis);
	uint32_t *first_syncs = WL_NEW(analysis->arena, uint32_t, values->copy_count);
	for (uint32_t c = 0; c < values->copy_count; c++) {
		uint32_t block = values->copies[c]->block;
		first_syncs[c] =
			c && values->copies[c - 1]->block == block
				? first_syncs[c - 1]
				: count_syncs_before(syncs, values->code->blocks[block].first);
	}
	struct interval interval = {
		.arena = analysis->arena,
		.map = map,
		.syncs = syncs,
		.first_syncs = first_syncs,
		.footprints = map->finder,
		.is_suspect = WL_ZEROED(analysis->arena, bool, values->access_count),
		.budget = STEPS_FOR_FREE +
			  (uint64_t)STEPS_PER_ACCESS * (values->access_count + syncs->points.count),
		.rounds = WL_ZEROED(analysis->arena, uint32_t, 2 * values->copy_count),
	};
	interval.undecided = undecided;
	for (uint32_t c = 0; c < values->copy_count; c++)
		if (!search_in(&interval, values->copies[c]))
			return all;
	return (struct wl_suspects){ interval.has_suspects, interval.is_suspect };
}

static bool fills_by_work_item(const struct wl_footprint *footprint)
{
	return footprint->access->effect == WL_WRITES_LDS && footprint->is_exact &&
	       footprint->sample->address->shape == (WL_BY_LANE | WL_BY_WAVE);
}

/* `most`, or fewer if `write` meets one of those just before it, from `first` on. */
static unsigned waves_apart_at(struct wl_footprints *footprints, const struct wl_footprint *first,
			       const struct wl_footprint *write, uint32_t waves, unsigned most)
{
	unsigned writes = 0;
	for (const struct wl_footprint *other = write; other != first && writes < LONGEST_FILL;) {
		if (!fills_by_work_item(--other))
			continue;
		writes++;
		if (!wl_may_overlap(&other->extent, &write->extent))
			continue;
		struct wl_overlap overlap = wl_find_overlap(
			footprints, other, write, (const uint32_t[]){ waves, waves }, true);
		if (overlap.kind >= WL_OVERLAP_LIKELY)
			most = MIN(most, MAX(overlap.waves[0], overlap.waves[1]));
	}
	return most;
}

unsigned wl_waves_that_fill_apart(struct wl_analysis *analysis)
{
	const struct wl_values *values = wl_values_of(analysis);
	unsigned most = values->launch.group.waves;
	if (values->launch.stated.size_from)
		return most;
	const struct wl_lds_map *map = wl_lds_map_of(analysis);
	const struct wl_syncs *syncs = wl_syncs_of(analysis);
	struct wl_footprints finder = map->finder;
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		if (state->access_count < 2)
			continue;
		/* A read or a barrier ends a row of writes. */
		const struct wl_footprint *row = &map->footprints[map->first_of_copy[c]];
		uint32_t sync = count_syncs_before(syncs, row->access->inst);
		for (const struct wl_footprint *at = row, *end = row + state->access_count;
		     at != end; at++) {
			for (; sync_before(syncs, sync, at->access->inst); sync++)
				row = at;
			if (at->access->effect == WL_READS_LDS)
				row = at + 1;
			else if (fills_by_work_item(at))
				most = waves_apart_at(&finder, row, at, state->waves, most);
		}
	}
	return most;
}
