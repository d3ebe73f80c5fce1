/*
 * An operation is a danger to its own wave while it is in flight. To other waves it is one from
 * any barrier that finds it in flight until the first that does not: a wait in between holds up
 * its own wave only.
 */
#include "hazards/lds/search.h"

/* A barrier that found the operation in flight. */
struct crossing {
	uint32_t site; /* the signal's event, or WL_NONE */
	uint32_t waves;
	uint8_t age;
};

enum {
	COMPLETE = UINT8_MAX,
	DS_ACCESSES = WL_ACCESSES_BY(WL_ROUTE_DS),
};

/* The operation's state at one point of one path. */
struct wl_walker {
	struct wl_spot at;
	uint32_t inst; /* the first one that `distance` leaves out */
	uint32_t distance, via;
	uint32_t facts;
	uint32_t waves; /* that can have issued it and come this way */
	uint8_t age;	/* younger operations on its route, or COMPLETE */
	bool was_counted;
	bool is_late;		   /* it has passed more barriers than the fewest that lead here */
	bool is_elsewhere;	   /* it follows other waves, from the barrier where they met */
	bool is_clear_of_ds;	   /* until the next barrier or stretch */
	struct crossing signalled; /* the last signal */
	struct crossing exposed;   /* the signal of the last barrier that has let the waves go */
	uint32_t earlier;	   /* another walker that has entered this stretch, or WL_NONE */
};

struct wl_waiting {
	uint32_t walker, distance;
};

struct wl_visits {
	uint32_t round, last_walker;
};

/* What stays the same during one search. */
struct quest {
	struct wl_search *search;
	struct wl_spot source;
	const struct wl_extent *extent; /* null without addresses */
	enum wl_lds_route route;
	unsigned kind;
	unsigned rivals; /* the accesses that can race with it, as traits */
	uint8_t limit;
};

static void look_ahead(const struct wl_timeline *timeline, const struct wl_stretch *stretch)
{
	struct wl_extent ahead = WL_NO_BYTES;
	struct wl_extent ahead_of_transfers = WL_NO_BYTES;
	for (uint32_t index = stretch->end; index-- != stretch->first;) {
		struct wl_reach *reach = &stretch->reaches[index - stretch->first];
		unsigned traits = timeline->events[index].traits;
		if (traits & WL_SYNCS)
			ahead = ahead_of_transfers = WL_NO_BYTES;
		if (!(traits & DS_ACCESSES))
			continue;
		if (reach->extent.granules)
			wl_extend(&ahead, &reach->extent);
		if (reach->extent.granules && !reach->spares_transfers)
			wl_extend(&ahead_of_transfers, &reach->extent);
		reach->ahead = ahead;
		reach->ahead_of_transfers = ahead_of_transfers;
	}
}

void wl_prepare_search(struct wl_search *search)
{
	const struct wl_timeline *timeline = search->timeline;
	for (uint32_t s = 0; s < timeline->stretch_count && timeline->stretches[s].reaches; s++)
		look_ahead(timeline, &timeline->stretches[s]);
	search->cursor.stretch = WL_NONE;
	search->visits = WL_ZEROED(search->arena, struct wl_visits, timeline->stretch_count);
	for (unsigned route = 0; route < WL_ROUTE_COUNT; route++)
		search->limits[route] = (uint8_t)wl_counter_limit(timeline->code->processor,
								  timeline->counters[route]);
}

/* Reads do not race with reads, nor atomics with atomics. */
static unsigned rivals_by_effect(enum wl_lds_effect effect)
{
	enum {
		ON_EVERY_ROUTE = WL_ACCESSES / WL_ACCESSES_BY(0)
	};
	static const unsigned rivals[] = {
		[WL_READS_LDS] = WL_ACCESSES & ~(WL_ACCESS_BY(0, WL_READS_LDS) * ON_EVERY_ROUTE),
		[WL_WRITES_LDS] = WL_ACCESSES,
		[WL_UPDATES_LDS] =
			WL_ACCESSES & ~(WL_ACCESS_BY(0, WL_UPDATES_LDS) * ON_EVERY_ROUTE),
	};
	return rivals[effect];
}

/* Of the first access among `traits`. */
static unsigned kind_of(unsigned traits)
{
	return (unsigned)__builtin_ctz(traits);
}

static const struct wl_extent *extent_at(const struct wl_stretch *stretch, uint32_t index)
{
	return &stretch->reaches[index - stretch->first].extent;
}

static inline void note_passed(struct wl_search *search, unsigned kind,
			       const struct wl_extent *extent)
{
	if (!extent->granules)
		return;
	size_t count = search->passed[kind].count;
	struct wl_extent *items = search->passed[kind].items;
	if (count && items[count - 1].low <= extent->high && extent->low <= items[count - 1].high)
		wl_extend(&items[count - 1], extent);
	else
		*WL_APPEND(search->arena, &search->passed[kind]) = *extent;
}

static bool meets_passed(const struct wl_search *search, unsigned kind,
			 const struct wl_extent *extent)
{
	for (size_t i = 0; i < search->passed[kind].count; i++)
		if (wl_may_overlap(extent, &search->passed[kind].items[i]))
			return true;
	return false;
}

/* Moves the lists of what was passed to before this access. True if it may meet anything. */
static bool step_back_over(struct wl_search *search, const struct wl_stretch *stretch,
			   uint32_t index)
{
	const struct wl_event *event = &search->timeline->events[index];
	unsigned overtaken = search->is_passed_valid & rivals_by_effect(event->effect) &
			     ~WL_ACCESSES_BY(event->route);
	bool has_list = event->traits & search->is_passed_valid;
	if (!stretch->reaches) {
		search->is_passed_valid &= ~overtaken;
		return !has_list;
	}
	const struct wl_extent *extent = extent_at(stretch, index);
	if (!extent->granules)
		return false;
	if (stretch->reaches[index - stretch->first].spares_transfers)
		overtaken &= DS_ACCESSES;
	for (; overtaken; overtaken &= overtaken - 1)
		note_passed(search, kind_of(overtaken), extent);
	return !has_list || meets_passed(search, kind_of(event->traits), extent);
}

const struct wl_spot *wl_next_source(struct wl_search *search)
{
	const struct wl_timeline *timeline = search->timeline;
	struct wl_spot *at = &search->cursor;
	if (at->stretch == WL_NONE) {
		at->stretch = timeline->stretch_count;
	} else {
		search->is_passed_valid |= timeline->events[at->event].traits & WL_ACCESSES;
	}
	for (;;) {
		if (at->stretch < timeline->stretch_count) {
			const struct wl_stretch *stretch = &timeline->stretches[at->stretch];
			for (uint32_t index = at->event; index-- != stretch->first;) {
				unsigned traits = timeline->events[index].traits;
				if (traits & WL_SYNCS)
					search->is_passed_valid = 0;
				if (traits & WL_ACCESSES &&
				    step_back_over(search, stretch, index)) {
					at->event = index;
					return at;
				}
			}
		}
		if (--at->stretch == WL_NONE)
			return NULL;
		at->event = timeline->stretches[at->stretch].end;
		search->is_passed_valid = 0;
	}
}

static bool report(const struct quest *quest, const struct wl_walker *walker, uint32_t event,
		   bool across_waves)
{
	const struct wl_search *search = quest->search;
	uint8_t age = across_waves ? walker->exposed.age : walker->age;
	struct wl_encounter encounter = {
		.source = quest->source,
		.use = { walker->at.stretch, event },
		.waves = { across_waves ? walker->exposed.waves : walker->waves,
			   search->timeline->stretches[walker->at.stretch].waves },
		.across_waves = across_waves,
		.site = across_waves ? walker->exposed.site : event,
		.count = age < quest->limit ? age : quest->limit - 1U,
		.distance = walker->distance + search->timeline->events[event].inst - walker->inst,
		.via = walker->via,
		.was_counted = walker->was_counted,
		.is_elsewhere = walker->is_elsewhere,
		.was_pushed_out = age == quest->limit,
	};
	return search->stops_at(search->context, &encounter);
}

static bool is_spent(const struct wl_walker *walker)
{
	return walker->age == COMPLETE && walker->signalled.site == WL_NONE &&
	       walker->exposed.site == WL_NONE;
}

static struct wl_walker *send(struct wl_search *search, const struct wl_walker *walker,
			      uint32_t further)
{
	*WL_APPEND(search->arena, &search->waiting) =
		(struct wl_waiting){ (uint32_t)search->walkers.count, walker->distance + further };
	struct wl_walker *copy = WL_APPEND(search->arena, &search->walkers);
	*copy = *walker;
	copy->distance += further;
	copy->is_clear_of_ds = false;
	return copy;
}

static uint32_t block_of(const struct wl_search *search, uint32_t stretch)
{
	return (uint32_t)(search->timeline->stretches[stretch].block -
			  search->timeline->code->blocks);
}

/* Follows the waves that the barrier at event `index` lets go in other code. */
static void send_elsewhere(struct wl_search *search, const struct wl_walker *walker, uint32_t index)
{
	const struct wl_meetings *meetings = search->meetings;
	const struct wl_event *events = search->timeline->events;
	uint32_t turn = wl_turn_at(meetings, search->timeline,
				   (struct wl_spot){ walker->at.stretch, index });
	uint32_t own = search->timeline->stretches[walker->at.stretch].waves;
	if (walker->is_late || turn >= meetings->turn_count)
		return;
	for (const struct wl_meeting *other = meetings->by_turn[turn]; other; other = other->next) {
		if (other->waves & own)
			continue;
		struct wl_walker *next =
			send(search, walker, events[index].inst + 1 - walker->inst);
		next->at = (struct wl_spot){ other->spot.stretch, other->spot.event + 1 };
		next->inst = events[other->spot.event].inst + 1;
		next->age = COMPLETE;
		next->is_elsewhere = true;
		next->facts =
			wl_facts_at(search->timeline->code, block_of(search, other->spot.stretch));
	}
}

static void synchronise(const struct quest *quest, struct wl_walker *walker, uint32_t index)
{
	unsigned sync = quest->search->timeline->events[index].sync;
	const struct crossing none = { .site = WL_NONE };
	bool in_flight = walker->age != COMPLETE && walker->waves && quest->search->has_many_waves;
	walker->is_clear_of_ds = false;
	if (sync & WL_SIGNALS)
		walker->signalled =
			in_flight ? (struct crossing){ index, walker->waves, walker->age } : none;
	if (sync & WL_AWAITS) {
		walker->exposed = walker->signalled;
		walker->signalled = none;
		if (walker->exposed.site != WL_NONE && quest->search->meetings)
			send_elsewhere(quest->search, walker, index);
	}
	if (sync & WL_OTHER_BARRIER && !in_flight)
		walker->exposed = none;
}

/* Takes note of a rival, and says whether it may share a byte with the operation. */
static bool come_by(const struct quest *quest, struct wl_walker *walker,
		    const struct wl_stretch *stretch, uint32_t index)
{
	if (!quest->extent)
		return true;
	const struct wl_reach *rival = &stretch->reaches[index - stretch->first];
	bool is_transfer = quest->route != WL_ROUTE_DS;
	const struct wl_extent *ahead = is_transfer ? &rival->ahead_of_transfers : &rival->ahead;
	if (quest->search->timeline->events[index].route == WL_ROUTE_DS &&
	    !wl_may_overlap(quest->extent, ahead)) {
		note_passed(quest->search, quest->kind, ahead);
		walker->is_clear_of_ds = true;
		return false;
	}
	if (is_transfer && rival->spares_transfers)
		return false;
	note_passed(quest->search, quest->kind, &rival->extent);
	return wl_may_overlap(quest->extent, &rival->extent);
}

/* The accesses that can race with the operation as it is now, as traits. */
static unsigned rivals_of(const struct quest *quest, const struct wl_walker *walker)
{
	unsigned rivals = quest->rivals & ~(walker->is_clear_of_ds ? DS_ACCESSES : 0);
	return (walker->exposed.site != WL_NONE ? rivals : 0) |
	       (walker->age != COMPLETE ? rivals & ~WL_ACCESSES_BY(quest->route) : 0);
}

/* Passes the events from `index` that only make the operation older, and gives the next one. */
static uint32_t pass_plain_events(const struct quest *quest, struct wl_walker *walker,
				  const struct wl_stretch *stretch, uint32_t index)
{
	const struct wl_event *events = quest->search->timeline->events;
	unsigned ages = walker->age < quest->limit ? WL_QUEUES_ON(quest->route) : 0;
	unsigned stops = WL_SYNCS | rivals_of(quest, walker) |
			 (walker->age != COMPLETE ? WL_WAITS_FOR(quest->route) : 0);
	unsigned room = ages ? quest->limit - walker->age : 1;
	unsigned younger = 0;
	bool skips_ds = !((ages | stops) & WL_DS_TRAITS);
	uint32_t end = stretch->end;
	while (index < end) {
		unsigned traits = events[index].traits;
		unsigned with_this = younger + ((traits & ages) != 0);
		if (traits & stops || with_this == room)
			break;
		younger = with_this;
		unsigned skip = skips_ds ? events[index].ds_run : 0;
		index += skip + !skip;
	}
	walker->age = (uint8_t)(walker->age + younger);
	return index < end ? index : end;
}

/* True if the search is to stop. */
static bool pass_event(const struct quest *quest, struct wl_walker *walker,
		       const struct wl_stretch *stretch, uint32_t index)
{
	struct wl_search *search = quest->search;
	const struct wl_event *event = &search->timeline->events[index];
	uint8_t allowed = event->waits[quest->route];
	if (allowed != WL_NO_WAIT && walker->age < allowed)
		walker->was_counted = true;
	else if (allowed != WL_NO_WAIT)
		walker->age = COMPLETE;
	if (event->traits & rivals_of(quest, walker) && come_by(quest, walker, stretch, index)) {
		if (walker->exposed.site != WL_NONE && report(quest, walker, index, true))
			return true;
		if (walker->age != COMPLETE && event->route != quest->route &&
		    report(quest, walker, index, false))
			return true;
	}
	if (event->route == quest->route && walker->age < quest->limit &&
	    ++walker->age == quest->limit && !search->looks_past_full_counters)
		walker->age = COMPLETE;
	if (event->sync)
		synchronise(quest, walker, index);
	/* Without addresses, it is not known either whether some waves are in other code. */
	return !quest->extent && event->sync & WL_AWAITS && walker->exposed.site != WL_NONE &&
	       search->timeline->code->classes & WL_CONDITIONAL &&
	       report(quest, walker, index, true);
}

/* Takes `walker` to the end of its stretch, unless it is spent. True if the search is to stop. */
static bool walk(const struct quest *quest, struct wl_walker *walker)
{
	const struct wl_stretch *stretch = &quest->search->timeline->stretches[walker->at.stretch];
	uint32_t index = walker->at.event;
	while (!is_spent(walker) &&
	       (index = pass_plain_events(quest, walker, stretch, index)) < stretch->end)
		if (pass_event(quest, walker, stretch, index++))
			return true;
	quest->search->work += 1 + index - walker->at.event;
	return false;
}

/* Which barrier it was matters only to the cure, and after a cure the search starts afresh. */
static bool covers_crossing(const struct crossing *a, const struct crossing *b)
{
	return b->site == WL_NONE || (a->site != WL_NONE && !(b->waves & ~a->waves));
}

/* Whether `b` can meet nothing that `a` does not. */
static bool covers(const struct wl_walker *a, const struct wl_walker *b)
{
	return a->at.event == b->at.event && a->is_elsewhere <= b->is_elsewhere &&
	       a->is_late <= b->is_late && a->age <= b->age && a->was_counted <= b->was_counted &&
	       !(b->waves & ~a->waves) && covers_crossing(&a->signalled, &b->signalled) &&
	       covers_crossing(&a->exposed, &b->exposed);
}

/* False if an earlier walker, which came by no longer a way, has done all that this one would. */
static bool enter(struct wl_search *search, uint32_t index)
{
	struct wl_walker *walkers = search->walkers.items;
	struct wl_visits *visits = &search->visits[walkers[index].at.stretch];
	if (visits->round != search->round)
		*visits = (struct wl_visits){ search->round, WL_NONE };
	for (uint32_t other = visits->last_walker; other != WL_NONE;
	     other = walkers[other].earlier) {
		search->work++;
		if (!covers(&walkers[other], &walkers[index]))
			continue;
		walkers[index].facts = wl_common_facts(search->timeline->code, walkers[other].facts,
						       walkers[index].facts);
		if (walkers[index].facts == walkers[other].facts)
			return false;
	}
	walkers[index].earlier = visits->last_walker;
	visits->last_walker = index;
	return true;
}

static void send_on(struct wl_search *search, const struct wl_walker *walker)
{
	const struct wl_stretch *stretches = search->timeline->stretches;
	const struct wl_stretch *from = &stretches[walker->at.stretch];
	for (uint32_t edge = 0; edge < from->block->successor_count; edge++) {
		if (from->successors[edge] == WL_NONE)
			continue;
		const struct wl_stretch *to = &stretches[from->successors[edge]];
		uint32_t facts = wl_facts_across(search->timeline->code, walker->facts,
						 block_of(search, walker->at.stretch),
						 block_of(search, from->successors[edge]));
		if (facts == WL_CANNOT_RUN)
			continue;
		struct wl_walker *next = send(search, walker, from->block->end - walker->inst);
		next->facts = facts;
		if (search->meetings)
			next->is_late |=
				search->meetings->first_turn[from->successors[edge]] !=
				wl_turn_at(search->meetings, search->timeline,
					   (struct wl_spot){ walker->at.stretch, from->end });
		next->at = (struct wl_spot){ from->successors[edge], to->first };
		next->inst = to->block->first;
		next->waves &= to->waves;
		if (!next->waves)
			next->age = COMPLETE;
		if (to->block->first != from->block->end)
			next->via = from->block->end - 1;
	}
}

static uint32_t take_nearest(struct wl_search *search)
{
	struct wl_waiting *waiting = search->waiting.items;
	/* The distance and the place in one number, so that the least is found without a branch. */
	uint64_t least = UINT64_MAX;
	for (size_t i = 0; i < search->waiting.count; i++) {
		uint64_t key = (uint64_t)waiting[i].distance << 32 | i;
		least = key < least ? key : least;
	}
	uint32_t nearest = (uint32_t)least;
	search->work += search->waiting.count;
	uint32_t taken = waiting[nearest].walker;
	waiting[nearest] = waiting[--search->waiting.count];
	return taken;
}

bool wl_search_from(struct wl_search *search, struct wl_spot source)
{
	const struct wl_stretch *stretch = &search->timeline->stretches[source.stretch];
	const struct wl_event *event = &search->timeline->events[source.event];
	struct quest quest = {
		.search = search,
		.source = source,
		.extent = stretch->reaches ? extent_at(stretch, source.event) : NULL,
		.kind = kind_of(event->traits),
		.route = event->route,
		.rivals = rivals_by_effect(event->effect),
		.limit = search->limits[event->route],
	};
	struct wl_walker walker = {
		.at = { source.stretch, source.event + 1 },
		.inst = event->inst + 1,
		.via = WL_NONE,
		.facts = wl_facts_at(search->timeline->code, block_of(search, source.stretch)),
		.waves = stretch->waves,
		.signalled.site = WL_NONE,
		.exposed.site = WL_NONE,
	};
	search->passed[quest.kind].count = 0;
	if (walker.facts == WL_CANNOT_RUN)
		return false;
	search->round++;
	search->walkers.count = 0;
	search->waiting.count = 0;
	while (!walk(&quest, &walker)) {
		if (!is_spent(&walker))
			send_on(search, &walker);
		uint32_t next = WL_NONE;
		do {
			if (!search->waiting.count || search->work > search->budget)
				return false;
			next = take_nearest(search);
		} while (!enter(search, next));
		walker = search->walkers.items[next];
	}
	return true;
}
