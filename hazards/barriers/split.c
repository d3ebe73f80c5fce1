/*
 * A fault is reported if it lies on all of a wave's paths to an instruction, or all its ways round
 * a loop. One path would be no witness: a signal and its wait often hang on the same condition.
 */
#include "hazards/barriers/split.h"

#include "hazards/rules/barrier_counts.h"

/* What a wave last did with each barrier, as sets. */
enum {
	GROUP_IDLE = 1 << 0,
	GROUP_SIGNALLED = 1 << 1,
	OF_GROUP = GROUP_IDLE | GROUP_SIGNALLED,
	CLUSTER_IDLE = 1 << 2,
	CLUSTER_SIGNALLED = 1 << 3,
	CLUSTER_AWAITED = 1 << 4, /* with no workgroup barrier since */
	OF_CLUSTER = CLUSTER_IDLE | CLUSTER_SIGNALLED | CLUSTER_AWAITED,
};

enum fault {
	SIGNALS_TWICE,
	WAITS_UNSIGNALLED,
	SIGNALS_CLUSTER_TWICE,
	OVERTAKES,
	NO_FAULT,
};

static const struct {
	enum wl_barrier_count_rule rule;
	unsigned step, lacking; /* a loop has the fault if a trip has more of the first */
	unsigned states, state; /* the fault is certain if, of `states`, only `state` is possible */
	const char *message, *label, *help;
} faults[] = {
	[SIGNALS_TWICE] = { WL_SPLIT_BARRIER, WL_GROUP_SIGNAL, WL_GROUP_WAIT, OF_GROUP,
			    GROUP_SIGNALLED,
			    "signals the workgroup's barrier again before it has waited for it",
			    "signals a second time",
			    "put `s_barrier_wait -1` between the signals" },
	[WAITS_UNSIGNALLED] = { WL_SPLIT_BARRIER, WL_GROUP_WAIT, WL_GROUP_SIGNAL, OF_GROUP,
				GROUP_IDLE,
				"waits for the workgroup's barrier without having signalled it",
				"has no signal before it",
				"have every wave run `s_barrier_signal -1` before each wait" },
	[SIGNALS_CLUSTER_TWICE] = { WL_CLUSTER_BARRIER, WL_CLUSTER_SIGNAL, WL_CLUSTER_WAIT,
				    OF_CLUSTER, CLUSTER_SIGNALLED,
				    "signals the cluster barrier again before it has waited for it",
				    "signals a second time",
				    "put `s_barrier_wait -3` between the signals" },
	[OVERTAKES] = { WL_CLUSTER_BARRIER, WL_CLUSTER_SIGNAL, WL_GROUP_WAIT, OF_CLUSTER,
			CLUSTER_AWAITED,
			"can signal the cluster barrier before another wave has waited for its "
			"last phase",
			"signals for the whole workgroup",
			"put a workgroup barrier between `s_barrier_wait -3` and the next signal" },
};

struct checker {
	struct wl_analysis *analysis;
	const struct wl_wave_routes *routes;
	unsigned wave;
};

bool wl_may_not_alternate(const struct wl_analysis *analysis, const struct wl_wave_routes *routes)
{
	if (!wl_rule_active(analysis, &wl_barrier_count_rules[WL_SPLIT_BARRIER]) &&
	    !wl_rule_active(analysis, &wl_barrier_count_rules[WL_CLUSTER_BARRIER]))
		return false;
	const struct wl_barrier_site *sites = routes->sites.items;
	for (size_t s = 0; s < routes->sites.count; s++) {
		if (sites[s].steps == (WL_GROUP_SIGNAL | WL_GROUP_WAIT))
			continue;
		if (s + 1 == routes->sites.count || sites[s].steps != WL_GROUP_SIGNAL ||
		    sites[s + 1].steps != WL_GROUP_WAIT || sites[s].block != sites[s + 1].block)
			return true;
		s++;
	}
	return false;
}

static unsigned after(unsigned state, unsigned steps)
{
	if (steps & WL_GROUP_WAIT)
		return (state & (CLUSTER_IDLE | CLUSTER_SIGNALLED)) | GROUP_IDLE |
		       (state & CLUSTER_AWAITED ? CLUSTER_IDLE : 0);
	if (steps & WL_GROUP_SIGNAL)
		return (state & OF_CLUSTER) | GROUP_SIGNALLED;
	return (state & OF_GROUP) | (steps & WL_CLUSTER_WAIT ? CLUSTER_AWAITED : CLUSTER_SIGNALLED);
}

/* At the start of each block; 0 where the wave does not get. */
static const uint8_t *find_states(const struct checker *checker)
{
	const struct wl_wave_routes *routes = checker->routes;
	const struct wl_code *code = routes->code;
	uint8_t *states = WL_NEW(routes->arena, uint8_t, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++)
		states[b] = code->blocks[b].is_entry ? GROUP_IDLE | CLUSTER_IDLE : 0;
	struct wl_worklist work = wl_worklist(routes->arena, code);
	for (uint32_t b; (b = wl_next_block(&work)) != WL_NONE;) {
		unsigned state = states[b];
		for (uint32_t s = routes->first_site[b]; state && s < routes->first_site[b + 1];
		     s++)
			state = after(state, routes->sites.items[s].steps);
		for (uint32_t edge = 0; edge < code->blocks[b].successor_count; edge++) {
			uint32_t to = code->blocks[b].successors[edge];
			if (!(wl_waves_on_edge(routes, b, edge) >> checker->wave & 1) ||
			    !(state & ~states[to]))
				continue;
			states[to] |= (uint8_t)state;
			wl_revisit(&work, to);
		}
	}
	return states;
}

static bool report(const struct checker *checker, enum fault fault,
		   const struct wl_barrier_site *site)
{
	const struct wl_wave_routes *routes = checker->routes;
	const struct wl_rule *rule = &wl_barrier_count_rules[faults[fault].rule];
	uint32_t launched = wl_first_waves(routes->waves);
	if (site->steps != faults[fault].step || !wl_rule_active(checker->analysis, rule) ||
	    (fault == OVERTAKES && routes->blocks[site->block].inside == launched))
		return false;
	struct wl_hazard *hazard = wl_add_hazard(checker->analysis, rule, site->inst, WL_NONE);
	hazard->label = faults[fault].label;
	hazard->help = faults[fault].help;
	if (!routes->launch || (!checker->wave && fault != OVERTAKES)) {
		hazard->message =
			wl_arena_printf(routes->arena, "a wave %s", faults[fault].message);
		return true;
	}
	hazard->severity = routes->launch->size_is_stated ? WL_ERROR : WL_WARNING;
	hazard->message = wl_arena_printf(routes->arena, "wave %u %s (in %s)", checker->wave,
					  faults[fault].message,
					  wl_describe_size(routes->launch, routes->size));
	return true;
}

static bool check_paths(const struct checker *checker)
{
	const struct wl_wave_routes *routes = checker->routes;
	const uint8_t *states = find_states(checker);
	for (uint32_t b = 0; b < routes->code->block_count; b++) {
		unsigned state = states[b];
		for (uint32_t s = routes->first_site[b]; state && s < routes->first_site[b + 1];
		     s++) {
			const struct wl_barrier_site *site = &routes->sites.items[s];
			for (enum fault fault = 0; fault < NO_FAULT; fault++)
				if ((state & faults[fault].states) == faults[fault].state &&
				    report(checker, fault, site))
					return true;
			state = after(state, site->steps);
		}
	}
	return false;
}

static bool report_on_trip(const struct checker *checker, enum fault fault,
			   const struct wl_trip *trip)
{
	const struct wl_wave_routes *routes = checker->routes;
	for (size_t s = 0; s < routes->sites.count; s++) {
		const struct wl_barrier_site *site = &routes->sites.items[s];
		if (wl_is_on_trip(routes->code, trip, site->block) &&
		    routes->blocks[site->block].inside >> checker->wave & 1 &&
		    report(checker, fault, site))
			return true;
	}
	return false;
}

/* A loop inside this one, or another way round it, may supply what a trip lacks. */
static bool is_only_way_round(const struct wl_wave_routes *routes, const struct wl_trip *trips,
			      size_t count, const struct wl_trip *trip)
{
	for (size_t n = 0; n < count; n++)
		if (&trips[n] != trip && wl_is_on_trip(routes->code, trip, trips[n].header))
			return false;
	return true;
}

static bool check_loops(const struct checker *checker, const struct wl_trip *trips, size_t count)
{
	const struct wl_wave_routes *routes = checker->routes;
	for (enum fault fault = 0; count && fault < NO_FAULT; fault++) {
		struct wl_tallies taken = wl_tally_steps(routes, checker->wave, faults[fault].step);
		struct wl_tallies needed =
			wl_tally_steps(routes, checker->wave, faults[fault].lacking);
		for (const struct wl_trip *trip = trips; trip != trips + count; trip++)
			if (trip->waves >> checker->wave & 1 &&
			    wl_is_reached(taken.after[trip->latch]) &&
			    wl_tally_of_trip(&taken, trip).least >
				    wl_tally_of_trip(&needed, trip).most &&
			    is_only_way_round(routes, trips, count, trip) &&
			    report_on_trip(checker, fault, trip))
				return true;
	}
	return false;
}

bool wl_check_alternation(struct wl_analysis *analysis, const struct wl_wave_routes *routes)
{
	size_t count = 0;
	const struct wl_trip *trips = wl_list_trips(routes, &count);
	for (unsigned wave = 0; wave < routes->waves; wave++) {
		struct checker checker = { analysis, routes, wave };
		if (!wl_repeats_lower_wave(routes, wave) &&
		    (check_paths(&checker) || check_loops(&checker, trips, count)))
			return true;
	}
	return false;
}
