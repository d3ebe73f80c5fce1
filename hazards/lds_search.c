/*
 * An operation is a danger to its own wave while it is in flight. To other waves it is one from
 * any barrier that finds it in flight until the first that does not: a wait in between holds up
 * its own wave only.
 */
#include "hazards/lds_search.h"

/* A barrier that found the operation in flight. */
struct crossing {
	uint32_t site; /* the signal's event, or WL_NONE */
	uint32_t waves;
	uint8_t age;
};

enum {
	COMPLETE = UINT8_MAX
};

/* The operation's state at one point of one path. */
struct wl_walker {
	struct wl_spot at;
	uint32_t inst; /* the first one that `distance` leaves out */
	uint32_t distance, via;
	uint32_t waves; /* that can have issued it and come this way */
	uint8_t age;	/* younger operations on its route, or COMPLETE */
	bool was_counted, is_in_tail;
	bool is_late;		   /* it has passed more barriers than the fewest that lead here */
	bool is_elsewhere;	   /* it follows other waves, from the barrier where they met */
	struct crossing signalled; /* the last signal */
	struct crossing exposed;   /* the signal of the last barrier that has let the waves go */
	uint32_t earlier;	   /* another walker that has entered this stretch, or WL_NONE */
};

struct wl_visits {
	uint32_t round, last_walker;
};

/* What stays the same during one search. */
struct quest {
	struct wl_search *search;
	struct wl_spot source;
	const struct wl_footprint *footprint;
	enum wl_route route;
	unsigned rivals; /* the accesses that can race with it, as traits */
	uint8_t limit;
};

void wl_prepare_search(struct wl_search *search)
{
	const struct wl_timeline *timeline = search->timeline;
	search->cursor.stretch = WL_NONE;
	search->visits = WL_ZEROED(search->arena, struct wl_visits, timeline->stretch_count);
	for (unsigned route = 0; route < WL_ROUTE_COUNT; route++)
		search->limits[route] = (uint8_t)wl_counter_limit(timeline->code->processor,
								  timeline->counters[route]);
}

const struct wl_spot *wl_next_source(struct wl_search *search)
{
	const struct wl_timeline *timeline = search->timeline;
	struct wl_spot *at = &search->cursor;
	if (at->stretch != WL_NONE && !(search->seen & (WL_SYNCS | WL_ACCESSES)) &&
	    !search->met_a_cure)
		search->quiet |= timeline->events[at->event].traits & WL_ACCESSES;
	search->seen = 0;
	search->met_a_cure = false;
	for (;;) {
		if (at->stretch == WL_NONE || at->event == timeline->stretches[at->stretch].first) {
			at->stretch =
				(at->stretch == WL_NONE ? timeline->stretch_count : at->stretch) -
				1;
			if (at->stretch == WL_NONE)
				return NULL;
			at->event = timeline->stretches[at->stretch].end;
			search->quiet = 0;
			continue;
		}
		const struct wl_event *event = &timeline->events[--at->event];
		if (event->sync)
			search->quiet = 0;
		if (!(event->traits & WL_ACCESSES))
			continue;
		search->quiet &= WL_ACCESSES_BY(event->route);
		if (!(event->traits & search->quiet))
			return at;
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
		.is_in_tail = walker->is_in_tail,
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

static struct wl_walker *send(struct wl_search *search, const struct wl_walker *walker)
{
	*WL_APPEND(search->arena, &search->waiting) = (uint32_t)search->walkers.count;
	struct wl_walker *copy = WL_APPEND(search->arena, &search->walkers);
	*copy = *walker;
	return copy;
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
		struct wl_walker *next = send(search, walker);
		next->at = (struct wl_spot){ other->spot.stretch, other->spot.event + 1 };
		next->distance += events[index].inst + 1 - walker->inst;
		next->inst = events[other->spot.event].inst + 1;
		next->age = COMPLETE;
		next->is_elsewhere = true;
	}
}

static void synchronise(const struct quest *quest, struct wl_walker *walker, uint32_t index)
{
	unsigned sync = quest->search->timeline->events[index].sync;
	const struct crossing none = { .site = WL_NONE };
	bool in_flight = walker->age != COMPLETE && walker->waves && quest->search->has_many_waves;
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

static bool may_overlap(const struct quest *quest, const struct wl_stretch *stretch, uint32_t index)
{
	return !quest->footprint ||
	       wl_may_overlap(quest->footprint, &stretch->footprints[index - stretch->first]);
}

/* The accesses that can race with the operation as it is now, as traits. */
static unsigned rivals_of(const struct quest *quest, const struct wl_walker *walker)
{
	return (walker->exposed.site != WL_NONE ? quest->rivals : 0) |
	       (walker->age != COMPLETE ? quest->rivals & ~WL_ACCESSES_BY(quest->route) : 0);
}

/* Passes the events from `index` that only make the operation older, and gives the next one. */
static uint32_t pass_plain_events(const struct quest *quest, struct wl_walker *walker,
				  const struct wl_stretch *stretch, uint32_t index)
{
	const struct wl_event *events = quest->search->timeline->events;
	unsigned rivals = rivals_of(quest, walker);
	unsigned ages = walker->age < quest->limit ? WL_QUEUES_ON(quest->route) : 0;
	unsigned stops = WL_SYNCS | (walker->age != COMPLETE ? WL_WAITS_FOR(quest->route) : 0);
	unsigned matters = rivals | ages | stops;
	unsigned age = walker->age;
	unsigned seen = 0;
	for (uint32_t end = stretch->end; index < end; index++) {
		unsigned traits = events[index].traits & matters;
		if (!traits)
			continue;
		seen |= traits;
		if (traits & stops || (traits & rivals && may_overlap(quest, stretch, index)) ||
		    (traits & ages && age + 1 == quest->limit))
			break;
		age += (traits & ages) != 0;
	}
	walker->age = (uint8_t)age;
	quest->search->seen |= seen;
	return index;
}

/* True if the search is to stop. */
static bool pass_event(const struct quest *quest, struct wl_walker *walker,
		       const struct wl_stretch *stretch, uint32_t index)
{
	struct wl_search *search = quest->search;
	const struct wl_event *event = &search->timeline->events[index];
	uint8_t allowed = event->waits[quest->route];
	if (allowed != WL_NO_WAIT && walker->age < allowed) {
		walker->was_counted = true;
	} else if (allowed != WL_NO_WAIT && walker->age != COMPLETE) {
		walker->age = COMPLETE;
		search->met_a_cure |= event->effect || event->sync;
	}
	if (event->traits & rivals_of(quest, walker) && may_overlap(quest, stretch, index)) {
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
	return !quest->footprint && event->sync & WL_AWAITS && walker->exposed.site != WL_NONE &&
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
	       a->is_in_tail <= b->is_in_tail && a->is_late <= b->is_late && a->age <= b->age &&
	       a->was_counted <= b->was_counted && !(b->waves & ~a->waves) &&
	       covers_crossing(&a->signalled, &b->signalled) &&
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
		if (covers(&walkers[other], &walkers[index]))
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
		struct wl_walker *next = send(search, walker);
		if (search->meetings)
			next->is_late |=
				search->meetings->first_turn[from->successors[edge]] !=
				wl_turn_at(search->meetings, search->timeline,
					   (struct wl_spot){ walker->at.stretch, from->end });
		next->at = (struct wl_spot){ from->successors[edge], to->first };
		next->distance += from->block->end - walker->inst;
		next->inst = to->block->first;
		next->is_in_tail |= from->picks_tail;
		next->waves &= to->waves;
		if (!next->waves)
			next->age = COMPLETE;
		if (to->block->first != from->block->end)
			next->via = from->block->end - 1;
	}
}

static uint32_t take_nearest(struct wl_search *search)
{
	uint32_t *waiting = search->waiting.items;
	const struct wl_walker *walkers = search->walkers.items;
	size_t nearest = 0;
	for (size_t i = 1; i < search->waiting.count; i++)
		if (walkers[waiting[i]].distance < walkers[waiting[nearest]].distance)
			nearest = i;
	search->work += search->waiting.count;
	uint32_t taken = waiting[nearest];
	waiting[nearest] = waiting[--search->waiting.count];
	return taken;
}

/* Reads do not race with reads, nor atomics with atomics. */
static unsigned rivals_by_effect(enum wl_lds_effect effect)
{
	unsigned on_every_route = WL_ACCESSES / WL_ACCESSES_BY(0);
	return WL_ACCESSES &
	       ~(effect == WL_WRITES_LDS ? 0 : WL_ACCESS_BY(0, effect) * on_every_route);
}

bool wl_search_from(struct wl_search *search, struct wl_spot source)
{
	const struct wl_stretch *stretch = &search->timeline->stretches[source.stretch];
	const struct wl_event *event = &search->timeline->events[source.event];
	struct quest quest = {
		.search = search,
		.source = source,
		.footprint = stretch->footprints
				     ? &stretch->footprints[source.event - stretch->first]
				     : NULL,
		.route = event->route,
		.rivals = rivals_by_effect(event->effect),
		.limit = search->limits[event->route],
	};
	struct wl_walker walker = {
		.at = { source.stretch, source.event + 1 },
		.inst = event->inst + 1,
		.via = WL_NONE,
		.waves = stretch->waves,
		.signalled.site = WL_NONE,
		.exposed.site = WL_NONE,
	};
	if (quest.footprint && !quest.footprint->granules) {
		search->seen = WL_ACCESSES; /* it touches nothing, and says nothing of the others */
		return false;
	}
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
