#include "hazards/barriers/suspects.h"

#include <sys/param.h>

#include "analyzer/values/value_domain.h"
#include "hazards/lds/events.h"

enum {
	MOST_CHOICES = 256, /* of an address that depends on data, for each to be tried */
	STEPS_FOR_FREE = 1 << 18,
	STEPS_PER_EVENT = 1024,
	LONGEST_FILL = 16, /* writes in a row that are compared */
};

static bool has_few_choices(const struct wl_footprint *footprint)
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
	if (!other->is_exact || !has_few_choices(loose) || !wl_is_exact_mask(group, exec))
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

struct place {
	struct wl_spot spot;
	bool has_signalled; /* and has yet to wait for that barrier */
};

/* All that can run from one barrier to the next. */
struct interval {
	struct wl_arena *arena;
	struct wl_timeline timeline;
	struct wl_footprints footprints;
	bool *undecided;
	uint64_t work;
	uint32_t round, *rounds; /* the last in which each stretch was entered, in either state */
	WL_LIST(struct place) places;
	WL_LIST(struct member) members;
};

/* Nothing more can come of an access that is counted already, unless it can be a witness. */
static bool is_spent(const struct interval *interval, const struct wl_footprint *footprint)
{
	return !footprint->is_exact &&
	       interval->undecided[footprint->access - interval->footprints.values->accesses] &&
	       !has_few_choices(footprint);
}

static void gather_from(struct interval *interval, struct place place)
{
	const struct wl_stretch *stretch = &interval->timeline.stretches[place.spot.stretch];
	for (uint32_t i = place.spot.event; i < stretch->end; i++) {
		const struct wl_event *event = &interval->timeline.events[i];
		const struct wl_footprint *footprint = &stretch->footprints[i - stretch->first];
		interval->work++;
		if (event->effect && !is_spent(interval, footprint))
			*WL_APPEND(interval->arena, &interval->members) =
				(struct member){ footprint->extent, footprint, stretch->waves,
						 event->effect };
		if (event->sync & WL_AWAITS && !place.has_signalled)
			return;
		place.has_signalled &= !(event->sync & WL_AWAITS);
	}
	for (uint32_t edge = 0; edge < stretch->block->successor_count; edge++) {
		uint32_t next = stretch->successors[edge];
		interval->work++;
		if (next == WL_NONE ||
		    interval->rounds[2 * next + place.has_signalled] == interval->round)
			continue;
		interval->rounds[2 * next + place.has_signalled] = interval->round;
		place.spot = (struct wl_spot){ next, interval->timeline.stretches[next].first };
		*WL_APPEND(interval->arena, &interval->places) = place;
	}
}

static bool is_suspect(struct interval *interval, const struct member *a, const struct member *b)
{
	const uint32_t waves[2] = { a->waves, b->waves };
	if ((a->effect == WL_UPDATES_LDS && b->effect == WL_UPDATES_LDS) ||
	    is_spent(interval, a->footprint) || is_spent(interval, b->footprint) ||
	    (!a->footprint->is_exact && !b->footprint->is_exact &&
	     interval->undecided[a->footprint->access - interval->footprints.values->accesses]))
		return false;
	enum wl_overlap_kind kind =
		wl_find_clash(&interval->footprints, a->footprint, b->footprint, waves).kind;
	if (kind != WL_DISJOINT && kind != WL_OVERLAP_PROVED)
		wl_leave_undecided(interval->undecided, interval->footprints.values, a->footprint,
				   b->footprint);
	return kind == WL_OVERLAP_PROVED;
}

/* True too if the work has run out. */
static bool has_suspects_from(struct interval *interval, struct place start)
{
	uint64_t budget =
		STEPS_FOR_FREE + (uint64_t)STEPS_PER_EVENT * interval->timeline.event_count;
	interval->round++;
	interval->members.count = 0;
	gather_from(interval, start);
	while (interval->places.count)
		gather_from(interval, interval->places.items[--interval->places.count]);
	const struct member *members = interval->members.items;
	for (size_t i = 0, count = interval->members.count; i < count; i++) {
		if (members[i].effect == WL_READS_LDS || is_spent(interval, members[i].footprint))
			continue;
		if ((interval->work += count) > budget)
			return true;
		for (size_t k = 0; k < count; k++)
			if (wl_may_overlap(&members[i].extent, &members[k].extent) &&
			    (k <= i || members[k].effect == WL_READS_LDS) &&
			    is_suspect(interval, &members[i], &members[k]))
				return true;
	}
	return interval->work > budget;
}

bool wl_has_suspects(const struct wl_values *values, bool *undecided)
{
	for (uint32_t c = 0; c < values->copy_count; c++)
		if (((const struct wl_copy_values *)values->copies[c]->state)->is_apart)
			return true;
	struct wl_arena *arena = values->launch.group.arena;
	struct interval interval = { .arena = arena,
				     .timeline = wl_timeline_of(arena, values->code) };
	interval.undecided = undecided;
	wl_add_addresses(&interval.timeline, values, &interval.footprints);
	interval.rounds = WL_ZEROED(arena, uint32_t, 2 * interval.timeline.stretch_count);
	for (uint32_t s = 0; s < interval.timeline.stretch_count; s++) {
		const struct wl_stretch *stretch = &interval.timeline.stretches[s];
		if (stretch->is_entry &&
		    has_suspects_from(&interval, (struct place){ { s, stretch->first }, false }))
			return true;
		for (uint32_t i = stretch->first; i < stretch->end; i++) {
			unsigned sync = interval.timeline.events[i].sync;
			if (sync & WL_SIGNALS &&
			    has_suspects_from(&interval,
					      (struct place){ { s, i + 1 }, !(sync & WL_AWAITS) }))
				return true;
		}
	}
	return false;
}

static bool fills_by_work_item(const struct wl_timeline *timeline, const struct wl_stretch *stretch,
			       uint32_t event)
{
	const struct wl_footprint *footprint = &stretch->footprints[event - stretch->first];
	return timeline->events[event].effect == WL_WRITES_LDS && footprint->is_exact &&
	       footprint->sample->address->shape == (WL_BY_LANE | WL_BY_WAVE);
}

/* `most`, or fewer if the write at `event` meets one of those just before it. */
static unsigned waves_apart_at(const struct wl_timeline *timeline, struct wl_footprints *footprints,
			       const struct wl_stretch *stretch, uint32_t event, unsigned most)
{
	const uint32_t waves[2] = { stretch->waves, stretch->waves };
	for (uint32_t other = event, writes = 0;
	     other-- > stretch->first && writes < LONGEST_FILL;) {
		if (timeline->events[other].sync || timeline->events[other].effect == WL_READS_LDS)
			break;
		if (!fills_by_work_item(timeline, stretch, other))
			continue;
		writes++;
		struct wl_overlap overlap =
			wl_find_overlap(footprints, &stretch->footprints[other - stretch->first],
					&stretch->footprints[event - stretch->first], waves, true);
		if (overlap.kind >= WL_OVERLAP_LIKELY)
			most = MIN(most, MAX(overlap.waves[0], overlap.waves[1]));
	}
	return most;
}

unsigned wl_waves_that_fill_apart(const struct wl_values *values)
{
	unsigned most = values->launch.group.waves;
	if (values->launch.stated.size_from)
		return most;
	struct wl_footprints footprints;
	struct wl_timeline timeline = wl_timeline_of(values->launch.group.arena, values->code);
	wl_add_addresses(&timeline, values, &footprints);
	for (const struct wl_stretch *stretch = timeline.stretches;
	     stretch < timeline.stretches + timeline.stretch_count; stretch++)
		for (uint32_t event = stretch->first; event < stretch->end; event++)
			if (fills_by_work_item(&timeline, stretch, event))
				most = waves_apart_at(&timeline, &footprints, stretch, event, most);
	return most;
}
