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
	bool was_counted;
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
	unsigned harmless; /* effects that cannot race with it, as bits */
	uint8_t limit;
};

void wl_prepare_search(struct wl_search *search)
{
	const struct wl_timeline *timeline = search->timeline;
	search->visits = WL_ZEROED(search->arena, struct wl_visits, timeline->stretch_count);
	for (unsigned route = 0; route < WL_ROUTE_COUNT; route++)
		search->limits[route] = (uint8_t)wl_counter_limit(timeline->code->processor,
								  timeline->counters[route]);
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
		.was_pushed_out = age == quest->limit,
	};
	return search->stops_at(search->context, &encounter);
}

static bool is_spent(const struct wl_walker *walker)
{
	return walker->age == COMPLETE && walker->signalled.site == WL_NONE &&
	       walker->exposed.site == WL_NONE;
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
	}
	if (sync & WL_OTHER_BARRIER && !in_flight)
		walker->exposed = none;
}

/* Takes `walker` to the end of its stretch, unless it is spent. True if the search is to stop. */
static bool walk(const struct quest *quest, struct wl_walker *walker)
{
	struct wl_search *search = quest->search;
	const struct wl_stretch *stretch = &search->timeline->stretches[walker->at.stretch];
	const struct wl_event *events = search->timeline->events;
	uint8_t last_age = search->looks_past_full_counters ? quest->limit : COMPLETE;
	uint32_t index = walker->at.event;
	for (; index < stretch->end; index++) {
		const struct wl_event *event = &events[index];
		uint8_t allowed = event->waits[quest->route];
		if (allowed != WL_NO_WAIT) {
			walker->was_counted |= walker->age < allowed;
			walker->age = walker->age < allowed ? walker->age : COMPLETE;
			if (is_spent(walker))
				break;
		}
		if (!(quest->harmless >> event->effect & 1) &&
		    (!quest->footprint ||
		     wl_may_overlap(quest->footprint,
				    &stretch->footprints[index - stretch->first]))) {
			if (walker->exposed.site != WL_NONE && report(quest, walker, index, true))
				return true;
			if (walker->age != COMPLETE && event->route != quest->route &&
			    report(quest, walker, index, false))
				return true;
		}
		if (event->route == quest->route) {
			if (walker->age < quest->limit && ++walker->age == quest->limit)
				walker->age = last_age;
		} else if (event->sync) {
			synchronise(quest, walker, index);
			if (is_spent(walker))
				break;
		}
	}
	search->work += 1 + index - walker->at.event;
	return false;
}

static bool covers_crossing(const struct crossing *a, const struct crossing *b)
{
	return b->site == WL_NONE ||
	       (a->site == b->site && a->age <= b->age && !(b->waves & ~a->waves));
}

/* Whether `b` can meet nothing that `a` does not. */
static bool covers(const struct wl_walker *a, const struct wl_walker *b)
{
	return a->age <= b->age && a->was_counted <= b->was_counted && !(b->waves & ~a->waves) &&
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
		*WL_APPEND(search->arena, &search->waiting) = (uint32_t)search->walkers.count;
		struct wl_walker *next = WL_APPEND(search->arena, &search->walkers);
		*next = *walker;
		next->at = (struct wl_spot){ from->successors[edge], to->first };
		next->distance += from->block->end - walker->inst;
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

bool wl_search_from(struct wl_search *search, struct wl_spot source)
{
	const struct wl_stretch *stretch = &search->timeline->stretches[source.stretch];
	const struct wl_event *event = &search->timeline->events[source.event];
	if (event->route == WL_NO_ROUTE)
		return false;
	struct quest quest = {
		.search = search,
		.source = source,
		.footprint = stretch->footprints
				     ? &stretch->footprints[source.event - stretch->first]
				     : NULL,
		.route = event->route,
		/* Reads do not race with reads, nor atomics with atomics. */
		.harmless = 1 << WL_LEAVES_LDS_ALONE | (event->effect != WL_WRITES_LDS)
							       << event->effect,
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
