/*
 * Two waves are compared only by what the work-item id decides. A branch that it does not decide
 * gives both a range of counts, and one must then exceed the other at both ends of that range.
 */
#include "hazards/barriers/counts.h"

#include "hazards/barriers/split.h"
#include "hazards/rules/barrier_counts.h"

struct counter {
	struct wl_analysis *analysis;
	const struct wl_wave_routes *routes;
	const struct wl_trip *trips;
	size_t trip_count;
	struct wl_tallies tallies[WL_MAX_WAVES];
	/* The wave that passes more barriers, and the one that passes fewer. */
	unsigned more, fewer;
};

static bool exceeds(struct wl_tally a, struct wl_tally b)
{
	return wl_is_reached(a) && wl_is_reached(b) && a.least > b.least && a.most > b.most;
}

static uint32_t both_waves(const struct counter *counter)
{
	return UINT32_C(1) << counter->more | UINT32_C(1) << counter->fewer;
}

static bool has_both(const struct counter *counter, uint32_t waves)
{
	return (waves & both_waves(counter)) == both_waves(counter);
}

static bool has_barrier(const struct wl_tallies *tallies, const struct wl_trip *trip)
{
	return wl_is_reached(tallies->after[trip->latch]) && wl_tally_of_trip(tallies, trip).most;
}

/* Nothing says how often such a loop runs, so the two waves' counts cannot be compared. */
static bool has_loop_of_one_wave(const struct counter *counter, const struct wl_trip *within)
{
	for (size_t n = 0; n < counter->trip_count; n++) {
		const struct wl_trip *trip = &counter->trips[n];
		if (!(trip->waves & both_waves(counter)) || has_both(counter, trip->waves) ||
		    (within && !wl_is_on_trip(counter->routes->code, within, trip->header)))
			continue;
		unsigned wave = trip->waves >> counter->more & 1 ? counter->more : counter->fewer;
		if (has_barrier(&counter->tallies[wave], trip))
			return true;
	}
	return false;
}

/* The first barrier that the one wave reaches and the other does not; or else the first of all. */
static uint32_t extra_barrier(const struct counter *counter, const struct wl_trip *within)
{
	const struct wl_wave_routes *routes = counter->routes;
	uint32_t first = WL_NONE;
	for (size_t s = 0; s < routes->sites.count; s++) {
		const struct wl_barrier_site *site = &routes->sites.items[s];
		uint32_t waves = routes->blocks[site->block].inside;
		if (!(site->steps & WL_GROUP_SIGNAL) || !(waves >> counter->more & 1) ||
		    (within && !wl_is_on_trip(routes->code, within, site->block)))
			continue;
		if (!has_both(counter, waves))
			return site->inst;
		first = first == WL_NONE ? site->inst : first;
	}
	return first;
}

static bool report(const struct counter *counter, uint32_t inst, enum wl_severity severity,
		   const char *what)
{
	const struct wl_wave_routes *routes = counter->routes;
	if (inst == WL_NONE)
		return false;
	struct wl_hazard *hazard = wl_add_hazard(
		counter->analysis, &wl_barrier_count_rules[WL_BARRIER_COUNT], inst, WL_NONE);
	hazard->severity = routes->launch->size_is_stated ? severity : WL_WARNING;
	hazard->message = wl_arena_printf(routes->arena, "%s (in %s)", what,
					  wl_describe_size(routes->launch, routes->size));
	hazard->label = "is not passed equally often by all waves";
	hazard->help = "move the barrier to where all waves pass it equally often";
	return true;
}

static bool report_drift(const struct counter *counter, const struct wl_trip *trip)
{
	const struct wl_tallies *more = &counter->tallies[counter->more];
	const struct wl_tallies *fewer = &counter->tallies[counter->fewer];
	if (!wl_is_reached(more->after[trip->latch]) || !wl_is_reached(fewer->after[trip->latch]))
		return false;
	struct wl_tally many = wl_tally_of_trip(more, trip);
	struct wl_tally few = wl_tally_of_trip(fewer, trip);
	if (many.least <= few.least || many.most <= few.most || has_loop_of_one_wave(counter, trip))
		return false;
	/* Another way round the loop may make up for it. */
	for (size_t n = 0; n < counter->trip_count; n++)
		if (counter->trips[n].header == trip->header &&
		    counter->trips[n].waves & both_waves(counter) &&
		    !has_both(counter, counter->trips[n].waves))
			return false;
	return report(counter, extra_barrier(counter, trip), WL_ERROR,
		      wl_arena_printf(counter->routes->arena,
				      "on each trip of the loop, wave %u passes %d barrier%s and "
				      "wave %u passes %d",
				      counter->more, many.least, many.least == 1 ? "" : "s",
				      counter->fewer, few.least));
}

/* One wave goes round a loop again, while the other leaves it for a barrier that both reach. */
static bool report_extra_trip(const struct counter *counter, const struct wl_trip *trip)
{
	const struct wl_wave_routes *routes = counter->routes;
	const struct wl_block_waves *latch = &routes->blocks[trip->latch];
	const struct wl_tallies *tallies = &counter->tallies[counter->more];
	if ((latch->parting & both_waves(counter)) != UINT32_C(1) << counter->more ||
	    !has_both(counter, latch->inside) || !has_barrier(tallies, trip) ||
	    !wl_tally_of_trip(tallies, trip).least)
		return false;
	const struct wl_block *block = &routes->code->blocks[trip->latch];
	uint32_t next = block->successors[block->successors[0] == trip->header];
	for (uint32_t s = routes->first_site[next]; s < routes->first_site[next + 1]; s++)
		if (routes->sites.items[s].steps & WL_GROUP_SIGNAL)
			return report(
				counter, extra_barrier(counter, trip), WL_WARNING,
				wl_arena_printf(routes->arena,
						"wave %u goes round the loop more often than "
						"wave %u, which meets it from the barrier after",
						counter->more, counter->fewer));
	return false;
}

/* Two groups of waves that take turns need two barriers on each trip. */
static bool is_ping_pong(const struct counter *counter, const struct wl_trip *trip)
{
	const struct wl_tallies *more = &counter->tallies[counter->more];
	const struct wl_tallies *fewer = &counter->tallies[counter->fewer];
	return has_both(counter, trip->waves) && has_barrier(more, trip) &&
	       wl_tally_of_trip(more, trip).most >= 2 &&
	       more->before[trip->header].most != fewer->before[trip->header].most;
}

static struct wl_tally total(const struct counter *counter, unsigned wave)
{
	const struct wl_code *code = counter->routes->code;
	struct wl_tally all = { INT32_MAX, 0 };
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct wl_tally tally = counter->tallies[wave].after[b];
		if (code->blocks[b].successor_count || !wl_is_reached(tally))
			continue;
		all.least = tally.least < all.least ? tally.least : all.least;
		all.most = tally.most > all.most ? tally.most : all.most;
	}
	return all;
}

/* The two reach one barrier after different numbers of others, and never make up for it. */
static bool report_stagger(const struct counter *counter)
{
	const struct wl_wave_routes *routes = counter->routes;
	if (total(counter, counter->more).most <= total(counter, counter->fewer).most ||
	    has_loop_of_one_wave(counter, NULL))
		return false;
	for (size_t n = 0; n < counter->trip_count; n++)
		if (is_ping_pong(counter, &counter->trips[n]))
			return false;
	for (size_t s = 0; s < routes->sites.count; s++) {
		const struct wl_barrier_site *site = &routes->sites.items[s];
		if (site->steps & WL_GROUP_SIGNAL &&
		    exceeds(counter->tallies[counter->more].before[site->block],
			    counter->tallies[counter->fewer].before[site->block]))
			return report(
				counter, extra_barrier(counter, NULL), WL_WARNING,
				wl_arena_printf(
					routes->arena,
					"wave %u passes more barriers than wave %u, so "
					"the two do not meet at the one at %#llx",
					counter->more, counter->fewer,
					(unsigned long long)wl_address(
						routes->code, &routes->code->insts[site->inst])));
	}
	return false;
}

static bool report_in_loops(const struct counter *counter)
{
	for (size_t n = 0; n < counter->trip_count; n++) {
		const struct wl_trip *trip = &counter->trips[n];
		if ((has_both(counter, trip->waves) && report_drift(counter, trip)) ||
		    report_extra_trip(counter, trip))
			return true;
	}
	return false;
}

/* After one mismatch, all later barriers are off. So only one is reported. */
static void compare_waves(struct wl_analysis *analysis, const struct wl_wave_routes *routes)
{
	unsigned waves[WL_MAX_WAVES];
	unsigned count = 0;
	for (unsigned wave = 0; wave < routes->waves; wave++)
		if (!wl_repeats_lower_wave(routes, wave))
			waves[count++] = wave;
	if (count < 2)
		return;
	struct counter counter = { .analysis = analysis, .routes = routes };
	counter.trips = wl_list_trips(routes, &counter.trip_count);
	for (unsigned n = 0; n < count; n++)
		counter.tallies[waves[n]] = wl_tally_steps(routes, waves[n], WL_GROUP_SIGNAL);
	bool (*const searches[])(const struct counter *) = { report_in_loops, report_stagger };
	for (size_t search = 0; search < WL_COUNT_OF(searches); search++)
		for (unsigned pair = 0; pair < count * count; pair++) {
			counter.more = waves[pair / count];
			counter.fewer = waves[pair % count];
			if (counter.more != counter.fewer && searches[search](&counter))
				return;
		}
}

void wl_check_barrier_counts(struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	struct wl_wave_routes routes;
	if (!(code->classes & WL_BARRIER) || !code->is_kernel ||
	    !wl_list_barriers(analysis, &routes))
		return;
	bool counts = wl_rule_active(analysis, &wl_barrier_count_rules[WL_BARRIER_COUNT]) &&
		      wl_counts_may_differ(analysis, &routes);
	bool alternates = wl_may_not_alternate(analysis, &routes);
	if (counts || alternates)
		wl_tell_waves_apart(analysis, &routes);
	if (alternates && wl_check_alternation(analysis, &routes))
		return;
	if (counts)
		compare_waves(analysis, &routes);
}
