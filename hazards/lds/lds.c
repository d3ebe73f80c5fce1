/*
 * First a search without addresses finds whether any two accesses can be in flight together. Most
 * compiled code ends there, or is spared even that. Otherwise the addresses are worked out and the
 * search is made again.
 *
 * A wait that retires an operation also retires the older ones on its route. So the youngest go
 * first, and each cure is put in place at once: what it cures besides is then not reported.
 */
#include "hazards/lds/lds.h"

#include <inttypes.h>
#include <string.h>

#include "hazards/lds/severity.h"

/* The costliest real kernel takes 6 million steps for 5,608 events; see docs/lds.md. */
enum {
	STEPS_PER_EVENT = 4096,
	STEPS_FOR_FREE = 1 << 25,
};

struct race {
	struct wl_encounter encounter; /* the closest of those at its site */
	struct wl_lds_verdict verdict;
	uint8_t waits[WL_ROUTE_COUNT]; /* cure them all */
	struct race *joined;	       /* an earlier one that has taken over its cure, or null */
	uint32_t further_uses;	       /* races that it has taken over */
};

struct checker {
	struct wl_analysis *analysis;
	struct wl_timeline timeline;
	const struct wl_stretch *blocks; /* the timeline's first stretches: one each, by rank */
	struct wl_footprints footprints;
	struct wl_evidence evidence;
	struct wl_search search;
	bool is_active[WL_LDS_RULE_COUNT];

	bool is_abandoned; /* a race hangs on a path, so the paths are to be told apart first */

	enum wl_severity severity; /* that is being looked for */
	bool is_suspect;	   /* the last search has met a race, of any severity */
	struct race found;	   /* where the last search stopped */
	/* The operations that still meet a race of a lower severity, youngest first. */
	WL_LIST(struct wl_spot) suspects;
	WL_LIST(struct race) races;
	uint32_t *race_at;  /* for each event: 1 + the index of the race whose site it is, or 0 */
	bool *is_undecided; /* for each event: it is the first of a pair that stays undecided */
};

static enum wl_lds_rule rule_of(const struct checker *checker, const struct wl_encounter *encounter)
{
	const struct wl_event *source = &checker->timeline.events[encounter->source.event];
	if (encounter->across_waves)
		return source->effect == WL_READS_LDS ? WL_LDS_READ_BARRIER : WL_LDS_WRITE_BARRIER;
	return source->route == WL_ROUTE_DS ? WL_LDS_ACCESS_THEN_DMA : WL_LDS_DMA_THEN_ACCESS;
}

static bool stop_at_candidate(void *context, const struct wl_encounter *encounter)
{
	const struct checker *checker = context;
	return checker->is_active[rule_of(checker, encounter)];
}

static struct wl_lds_verdict weigh(struct checker *checker, const struct wl_encounter *encounter)
{
	struct wl_lds_verdict verdict =
		wl_weigh(&checker->evidence, encounter, checker->analysis->options->severity);
	checker->search.work += 1 + checker->footprints.work;
	checker->footprints.work = 0;
	checker->is_undecided[encounter->source.event] |= verdict.is_undecided;
	return verdict;
}

static bool stop_at_undecided(void *context, const struct wl_encounter *encounter)
{
	struct checker *checker = context;
	return checker->is_undecided[encounter->source.event] ||
	       (stop_at_candidate(checker, encounter) && weigh(checker, encounter).is_undecided);
}

/* Muted accesses are searched from only as far as the first pair that stays undecided. */
static void count_and_mute_notes(struct checker *checker)
{
	checker->search.stops_at = stop_at_undecided;
	wl_prepare_search(&checker->search);
	for (const struct wl_spot *source; (source = wl_next_source(&checker->search));)
		wl_search_from(&checker->search, *source);
	checker->search.work = 0;
	wl_mute_notes(&checker->evidence);
}

static bool stop_at_race(void *context, const struct wl_encounter *encounter)
{
	struct checker *checker = context;
	if (!stop_at_candidate(checker, encounter))
		return false;
	struct wl_lds_verdict verdict = weigh(checker, encounter);
	if (verdict.overlap.kind == WL_DISJOINT)
		return false;
	checker->is_suspect |= verdict.severity >= checker->analysis->options->severity;
	const struct wl_event *events = checker->timeline.events;
	if (verdict.severity >= WL_WARNING && !checker->analysis->code->paths &&
	    wl_hangs_on_path(checker->timeline.code, events[encounter->source.event].inst,
			     encounter->via, events[encounter->use.event].inst))
		checker->is_abandoned = wl_retry_with_paths(checker->analysis);
	if (verdict.severity < checker->severity && !checker->is_abandoned)
		return false;
	checker->found = (struct race){ .encounter = *encounter, .verdict = verdict };
	return true;
}

static bool has_candidate(struct checker *checker)
{
	for (const struct wl_spot *source; (source = wl_next_source(&checker->search));)
		if (wl_search_from(&checker->search, *source))
			return true;
	return false;
}

static void record_found(struct checker *checker)
{
	const struct wl_encounter *encounter = &checker->found.encounter;
	unsigned route = checker->timeline.events[encounter->source.event].route;
	wl_add_wait(&checker->timeline, encounter->site, route, encounter->count);

	uint32_t *slot = &checker->race_at[encounter->site];
	if (!*slot) {
		memset(checker->found.waits, WL_NO_WAIT, sizeof(checker->found.waits));
		*WL_APPEND(checker->analysis->arena, &checker->races) = checker->found;
		*slot = (uint32_t)checker->races.count;
	}
	/* Asking for notes must not change what is said of errors and warnings. */
	struct race *race = &checker->races.items[*slot - 1];
	if (checker->severity == WL_NOTE && race->verdict.severity != WL_NOTE)
		return;
	race->waits[route] = (uint8_t)encounter->count;
	if (checker->found.verdict.severity == race->verdict.severity &&
	    encounter->distance < race->encounter.distance) {
		race->encounter = *encounter;
		race->verdict = checker->found.verdict;
	}
}

/* Each round lowers a count, so they come to an end. */
static void cure_operation(struct checker *checker, struct wl_spot source)
{
	while (checker->search.work <= checker->search.budget && !checker->is_abandoned) {
		checker->is_suspect = false;
		if (!wl_search_from(&checker->search, source))
			return;
		record_found(checker);
	}
}

static void cure_all(struct checker *checker)
{
	if (checker->severity == WL_WARNING) {
		for (size_t i = 0; i < checker->suspects.count; i++)
			cure_operation(checker, checker->suspects.items[i]);
		return;
	}
	checker->suspects.count = 0;
	for (const struct wl_spot *source;
	     !checker->is_abandoned && (source = wl_next_source(&checker->search));) {
		cure_operation(checker, *source);
		if (checker->is_suspect)
			*WL_APPEND(checker->analysis->arena, &checker->suspects) = *source;
	}
}

/* In a loop no operation is the youngest, so a later cure can make an earlier one needless. */
static bool drop_needless_cures(struct checker *checker, size_t first)
{
	size_t kept = first;
	for (size_t i = first; i < checker->races.count; i++) {
		const struct race *race = &checker->races.items[i];
		uint32_t site = race->encounter.site;
		uint8_t *waits = checker->timeline.events[site].waits;
		memset(waits, WL_NO_WAIT, WL_ROUTE_COUNT);
		checker->race_at[site] = 0;
		if (!wl_search_from(&checker->search, race->encounter.source))
			continue;
		memcpy(waits, race->waits, WL_ROUTE_COUNT);
		checker->races.items[kept++] = *race;
		checker->race_at[site] = (uint32_t)kept;
	}
	bool dropped_any = kept != checker->races.count;
	checker->races.count = kept;
	return dropped_any;
}

static void find_races(struct checker *checker)
{
	enum wl_severity lowest = checker->analysis->options->severity;
	checker->race_at =
		WL_ZEROED(checker->analysis->arena, uint32_t, checker->timeline.event_count);
	for (int severity = WL_ERROR; severity >= (int)lowest && !checker->is_abandoned;
	     severity--) {
		checker->severity = severity;
		checker->search.looks_past_full_counters = severity == WL_NOTE;
		size_t first = checker->races.count;
		cure_all(checker);
		if (checker->races.count > first + 1 && checker->timeline.code->has_cycle &&
		    drop_needless_cures(checker, first))
			cure_all(checker);
	}
}

static const char *noun_for(const struct wl_event *event)
{
	bool reads = event->effect == WL_READS_LDS;
	if (event->route != WL_ROUTE_DS)
		return reads ? "a transfer out of LDS" : "a transfer into LDS";
	if (event->effect == WL_UPDATES_LDS)
		return "an LDS atomic";
	return reads ? "an LDS read" : "an LDS write";
}

static const char *describe(const struct checker *checker, const struct race *race)
{
	struct wl_arena *arena = checker->analysis->arena;
	const struct wl_code *code = checker->timeline.code;
	const struct wl_event *use = &checker->timeline.events[race->encounter.use.event];
	const char *first = noun_for(&checker->timeline.events[race->encounter.source.event]);
	const struct wl_overlap *overlap = &race->verdict.overlap;
	bool has_witness = overlap->kind >= WL_OVERLAP_LIKELY;
	const char *touches = has_witness ? "touches" : "may touch";

	const char *text = NULL;
	if (race->encounter.across_waves)
		text = wl_arena_printf(arena,
				       "%s is in flight at the barrier, and %s by another wave, at "
				       "%#" PRIx64 ", %s the same bytes",
				       first, noun_for(use),
				       wl_address(code, &code->insts[use->inst]), touches);
	else
		text = wl_arena_printf(arena, "%s %s the same bytes as %s that is still in flight",
				       noun_for(use), touches, first);
	if (has_witness && race->encounter.across_waves)
		text = wl_arena_printf(arena, "%s (waves %u and %u, LDS offset 0x%" PRIx32 ")",
				       text, overlap->waves[0], overlap->waves[1],
				       (uint32_t)overlap->address);
	else if (has_witness)
		text = wl_arena_printf(arena, "%s (wave %u, LDS offset 0x%" PRIx32 ")", text,
				       overlap->waves[0], (uint32_t)overlap->address);
	return race->verdict.doubt ? wl_arena_printf(arena, "%s; %s", text, race->verdict.doubt)
				   : text;
}

static void report(const struct checker *checker, const struct race *race)
{
	const struct wl_timeline *timeline = &checker->timeline;
	const struct wl_encounter *encounter = &race->encounter;
	const struct wl_event *source = &timeline->events[encounter->source.event];
	struct wl_hazard *hazard =
		wl_add_hazard(checker->analysis, &wl_lds_rules[rule_of(checker, encounter)],
			      timeline->events[encounter->site].inst, source->inst);
	hazard->severity = race->verdict.severity;
	hazard->via = encounter->via;
	hazard->further_uses = race->further_uses;
	hazard->distance = (int32_t)encounter->distance;
	hazard->message = describe(checker, race);
	hazard->cause_label = source->effect == WL_READS_LDS ? "reads LDS" : "writes LDS";
	hazard->label =
		encounter->across_waves ? "lets the other waves go on" : "does not wait for it";
	for (unsigned route = 0; route < WL_ROUTE_COUNT; route++) {
		uint8_t *count = &hazard->guard.waits.count[timeline->counters[route]];
		*count = race->waits[route] < *count ? race->waits[route] : *count;
	}
}

/* A walk backwards from the site of `race`, along every path, to the site of an earlier one. */
struct lookback {
	struct checker *checker;
	struct race *race, *earlier;
	unsigned route;
	uint32_t *visitors; /* for each block: race_at of the last race whose walk entered it */
	WL_LIST(uint32_t) blocks;
};

static struct race *race_at(const struct checker *checker, uint32_t site)
{
	return checker->race_at[site] ? &checker->races.items[checker->race_at[site] - 1] : NULL;
}

/* From before event `end` of a block. False if this path rules a join out. */
static bool look_back(struct lookback *walk, const struct wl_block *block, uint32_t end)
{
	struct checker *checker = walk->checker;
	for (uint32_t event = end; event-- != checker->blocks[block->rank].first;) {
		checker->search.work++;
		if (checker->timeline.events[event].route == walk->route)
			return false;
		struct race *other = race_at(checker, event);
		if (!other || other->waits[walk->route] == WL_NO_WAIT ||
		    other->verdict.severity != walk->race->verdict.severity)
			continue;
		while (other->joined)
			other = other->joined;
		if (other != walk->race && !walk->earlier)
			walk->earlier = other;
		return other == walk->race || other == walk->earlier;
	}
	uint32_t visitor = checker->race_at[walk->race->encounter.site];
	for (uint32_t p = 0; p < block->predecessor_count; p++) {
		if (walk->visitors[block->predecessors[p]] == visitor)
			continue;
		walk->visitors[block->predecessors[p]] = visitor;
		*WL_APPEND(checker->analysis->arena, &walk->blocks) = block->predecessors[p];
	}
	return !block->is_entry && ++checker->search.work <= checker->search.budget;
}

/*
 * Accesses and barriers that each meet a younger operation would get a wait each, every one
 * stricter than the last. If all paths pass the first, and nothing takes the route after it, they
 * have one cause, and the strictest wait before the first cures them all.
 */
static void join_with_earlier(struct lookback *walk, const struct wl_block *block,
			      struct race *race)
{
	const struct checker *checker = walk->checker;
	const struct wl_code *code = checker->timeline.code;
	unsigned route = checker->timeline.events[race->encounter.source.event].route;
	for (unsigned other = 0; other < WL_ROUTE_COUNT; other++)
		if (other != route && race->waits[other] != WL_NO_WAIT)
			return;
	walk->race = race;
	walk->earlier = NULL;
	walk->route = route;
	walk->blocks.count = 0;
	for (const struct wl_block *copy = block;
	     copy < code->blocks + code->block_count && copy->first == block->first; copy++)
		if (!look_back(walk, copy, race->encounter.site))
			return;
	while (walk->blocks.count) {
		const struct wl_block *before =
			&code->blocks[walk->blocks.items[--walk->blocks.count]];
		if (!look_back(walk, before, checker->blocks[before->rank].end))
			return;
	}
	race->joined = walk->earlier;
	if (race->joined)
		race->joined->further_uses += 1 + race->further_uses;
	if (race->joined && race->waits[route] < race->joined->waits[route])
		race->joined->waits[route] = race->waits[route];
}

static void join_races(struct checker *checker)
{
	const struct wl_code *code = checker->timeline.code;
	struct lookback walk = {
		.checker = checker,
		.visitors = WL_ZEROED(checker->analysis->arena, uint32_t, code->block_count),
	};
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		const struct wl_stretch *stretch = &checker->blocks[rank];
		const struct wl_block *block = stretch->block;
		if (wl_repeats_block(code, block))
			continue;
		for (uint32_t site = stretch->first; site < stretch->end; site++)
			if (checker->race_at[site])
				join_with_earlier(&walk, block, race_at(checker, site));
	}
}

static void report_all(struct checker *checker)
{
	if (checker->races.count > 1)
		join_races(checker);
	for (size_t i = 0; i < checker->races.count; i++)
		if (!checker->races.items[i].joined)
			report(checker, &checker->races.items[i]);
}

static bool could_race(struct wl_analysis *analysis)
{
	uint64_t classes = analysis->code->classes;
	return classes & (WL_LDS_DMA | WL_TENSOR) ||
	       (classes & WL_DS && classes & WL_BARRIER && wl_may_cross_barrier(analysis));
}

static void search_with_addresses(struct checker *checker)
{
	struct wl_analysis *analysis = checker->analysis;
	struct wl_timeline *timeline = &checker->timeline;
	const struct wl_lds_map *map = wl_lds_map_of(analysis);
	wl_add_addresses(timeline, map);
	checker->footprints = map->finder;
	checker->evidence =
		wl_gather_evidence(timeline, wl_syncs_of(analysis), &checker->footprints);
	checker->is_undecided = WL_ZEROED(analysis->arena, bool, timeline->event_count);
	checker->search.meetings = wl_find_meetings(analysis->arena, timeline,
						    wl_first_waves(checker->footprints.waves));
	checker->search.has_many_waves = checker->footprints.waves > 1;
	if (analysis->options->severity > WL_NOTE && wl_has_notes_to_mute(&checker->evidence))
		count_and_mute_notes(checker);
	checker->search.stops_at = stop_at_race;
	wl_prepare_search(&checker->search);
	find_races(checker);
}

void wl_check_lds(struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	if (!could_race(analysis))
		return;
	struct checker checker = { .analysis = analysis };
	bool any_active = false;
	for (unsigned rule = 0; rule < WL_LDS_RULE_COUNT; rule++)
		any_active |= checker.is_active[rule] =
			wl_rule_active(analysis, &wl_lds_rules[rule]);
	if (!any_active)
		return;

	checker.timeline = wl_timeline_of(analysis->arena, code);
	checker.blocks = checker.timeline.stretches;
	checker.search = (struct wl_search){
		.arena = analysis->arena,
		.timeline = &checker.timeline,
		.stops_at = stop_at_candidate,
		.context = &checker,
		.has_many_waves = true,
		.looks_past_full_counters = analysis->options->severity == WL_NOTE,
		.budget = STEPS_FOR_FREE + (uint64_t)STEPS_PER_EVENT * checker.timeline.event_count,
	};
	wl_prepare_search(&checker.search);
	if (!has_candidate(&checker) && checker.search.work <= checker.search.budget)
		return;
	search_with_addresses(&checker);
	if (checker.is_abandoned)
		return;
	if (checker.search.work > checker.search.budget)
		analysis->unfinished = "too many LDS operations are in flight to check their order";
	report_all(&checker);
	for (uint32_t event = 0; event < checker.timeline.event_count; event++)
		analysis->undecided += checker.is_undecided[event];
}
