/*
 * What is counted is early uses, since findings split and join as the waits around them change.
 * A finding's first use must match one that was as bad. Its further uses match any that were as
 * severe, and on the same counter: their own waits are not known.
 *
 * Findings that are as they were match first, so that unchanged code is never new. The others
 * follow, worst first, and each takes the mildest use that will do.
 */
#include "lib/matching.h"

#include <stdlib.h>
#include <string.h>

/* A run of a sorted history that is of one family and cause, and equally bad. */
struct wl_level {
	const struct wl_known *first;
	struct wl_known *next; /* none before it has uses left */
	uint64_t uses_left;
};

/* A finding that is not just as it was. */
struct candidate {
	struct wl_known known;
	struct wl_match *match;
	struct wl_level *level; /* that its first use has matched */
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct wl_known wl_known_of(const struct wl_full_finding *full)
{
	const struct wl_finding *finding = &full->finding;
	bool is_missing_wait = finding->distance >= 0;
	return (struct wl_known){
		.family = is_missing_wait ? finding->group : finding->rule,
		.cause = is_missing_wait ? "" : full->cause_operation,
		.severity = finding->severity,
		.need = full->need,
		.uses = finding->uses,
		.fingerprint = full->fingerprint,
		.rule = finding->rule,
		.count = 1,
	};
}

struct wl_known wl_known_by_fingerprint(uint64_t fingerprint, uint64_t count)
{
	return (struct wl_known){ .family = "",
				  .cause = "",
				  .uses = 1,
				  .fingerprint = fingerprint,
				  .rule = "",
				  .count = count };
}

static int compare_families(const struct wl_known *a, const struct wl_known *b)
{
	int order = strcmp(a->family, b->family);
	return order ? order : strcmp(a->cause, b->cause);
}

/* Grows with each part of the need. */
static unsigned size_of(const struct wl_need *need)
{
	unsigned size = need->shortfall;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		size += WL_NO_WAIT - need->waits.count[counter];
	return size;
}

/* Within a family, by the size of the need and then by severity: the mildest first. */
static int compare_levels(const struct wl_known *a, const struct wl_known *b)
{
	int order = compare_families(a, b);
	order = order ? order : ORDER(size_of(&a->need), size_of(&b->need));
	order = order ? order : ORDER(a->severity, b->severity);
	return order ? order : memcmp(&a->need, &b->need, sizeof(a->need));
}

static int compare_known(const void *left, const void *right)
{
	const struct wl_known *a = left;
	const struct wl_known *b = right;
	int order = compare_levels(a, b);
	order = order ? order : ORDER(a->fingerprint, b->fingerprint);
	order = order ? order : ORDER(a->uses, b->uses);
	return order ? order : strcmp(a->rule, b->rule);
}

void wl_remember(struct wl_history *history, struct wl_arena *arena, struct wl_known known)
{
	known.uses_left = known.count * known.uses;
	*WL_APPEND(arena, &history->known) = known;
	history->is_sorted = false;
}

static void merge_alike(struct wl_history *history)
{
	struct wl_known *known = history->known.items;
	size_t count = 1;
	for (size_t n = 1; n < history->known.count; n++) {
		if (compare_known(&known[count - 1], &known[n])) {
			known[count++] = known[n];
		} else {
			known[count - 1].count += known[n].count;
			known[count - 1].uses_left += known[n].uses_left;
		}
	}
	history->known.count = count;
}

void wl_sort_history(struct wl_history *history, struct wl_arena *arena)
{
	if (history->is_sorted || !history->known.count)
		return;
	struct wl_known *known = history->known.items;
	qsort(known, history->known.count, sizeof(*known), compare_known);
	merge_alike(history);

	size_t level_count = 1;
	for (size_t n = 1; n < history->known.count; n++)
		level_count += compare_levels(&known[n - 1], &known[n]) != 0;
	struct wl_level *levels = WL_NEW(arena, struct wl_level, level_count);
	history->levels.items = levels;
	history->levels.count = 0;
	for (size_t n = 0; n < history->known.count; n++) {
		if (!n || compare_levels(&known[n - 1], &known[n]))
			levels[history->levels.count++] =
				(struct wl_level){ &known[n], &known[n], 0 };
		known[n].level = &levels[history->levels.count - 1];
		known[n].level->uses_left += known[n].uses_left;
	}
	history->is_sorted = true;
}

static bool take_alike(struct wl_history *history, struct wl_known wanted)
{
	struct wl_known *known = bsearch(&wanted, history->known.items, history->known.count,
					 sizeof(wanted), compare_known);
	if (!known || known->uses_left < known->uses)
		return false;
	known->uses_left -= known->uses;
	known->level->uses_left -= known->uses;
	return true;
}

static bool take_by_fingerprint(struct wl_history *history, const struct wl_full_finding *full)
{
	for (size_t n = 0; n < WL_MOST_FORMER_NAMES && full->former_fingerprints[n]; n++)
		if (take_alike(history, wl_known_by_fingerprint(full->former_fingerprints[n], 1)))
			return true;
	return take_alike(history, wl_known_by_fingerprint(full->fingerprint, 1));
}

/* Takes up to `wanted` uses, and returns how many are still wanted. */
static uint64_t take_uses(struct wl_level *level, uint64_t wanted)
{
	for (; wanted && level->uses_left; wanted--, level->uses_left--) {
		while (!level->next->uses_left)
			level->next++;
		level->next->uses_left--;
	}
	return wanted;
}

/* The first level that does not come before `known` in that order. */
static struct wl_level *find_level(const struct wl_history *history, const struct wl_known *known,
				   int (*compare)(const struct wl_known *, const struct wl_known *))
{
	size_t low = 0;
	for (size_t high = history->levels.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (compare(history->levels.items[middle].first, known) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return &history->levels.items[low];
}

static bool is_of_family(const struct wl_history *history, const struct wl_level *level,
			 const struct wl_known *known)
{
	return level < history->levels.items + history->levels.count &&
	       !compare_families(level->first, known);
}

static bool is_as_bad(const struct wl_known *old, const struct wl_known *new)
{
	bool as_bad = old->severity >= new->severity && old->need.shortfall >= new->need.shortfall;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		as_bad &= old->need.waits.count[counter] <= new->need.waits.count[counter];
	return as_bad;
}

static bool covers_further_use(const struct wl_known *old, const struct wl_known *new)
{
	bool shares_counter = false;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		shares_counter |= old->need.waits.count[counter] != WL_NO_WAIT &&
				  new->need.waits.count[counter] != WL_NO_WAIT;
	return shares_counter && old->severity >= new->severity;
}

static void match_first_use(struct wl_history *history, struct candidate *candidate, bool exactly)
{
	const struct wl_known *known = &candidate->known;
	for (struct wl_level *level = find_level(history, known, compare_levels);
	     !candidate->level && is_of_family(history, level, known); level++) {
		if (exactly && compare_levels(level->first, known))
			return;
		if (is_as_bad(level->first, known) && !take_uses(level, 1))
			candidate->level = level;
	}
}

static bool match_further_uses(struct wl_history *history, const struct candidate *candidate)
{
	const struct wl_known *known = &candidate->known;
	uint64_t wanted = take_uses(candidate->level, known->uses - 1);
	for (struct wl_level *level = find_level(history, known, compare_families);
	     wanted && is_of_family(history, level, known); level++)
		if (covers_further_use(level->first, known))
			wanted = take_uses(level, wanted);
	return !wanted;
}

static int worst_first(const void *left, const void *right)
{
	const struct candidate *a = left;
	const struct candidate *b = right;
	int order = ORDER(b->known.severity, a->known.severity);
	order = order ? order : ORDER(size_of(&b->known.need), size_of(&a->known.need));
	order = order ? order : ORDER(a->known.uses, b->known.uses);
	return order ? order : ORDER(a->match, b->match);
}

void wl_match_findings(struct wl_history *history, struct wl_arena *arena, struct wl_match *matches,
		       size_t count)
{
	struct candidate *candidates = WL_NEW(arena, struct candidate, count);
	size_t changed = 0;
	for (size_t n = 0; n < count; n++) {
		struct wl_known known = wl_known_of(matches[n].full);
		matches[n].is_known =
			take_alike(history, known) || take_by_fingerprint(history, matches[n].full);
		if (!matches[n].is_known)
			candidates[changed++] = (struct candidate){ known, &matches[n], NULL };
	}
	qsort(candidates, changed, sizeof(*candidates), worst_first);
	for (size_t n = 0; n < changed; n++)
		match_first_use(history, &candidates[n], true);
	for (size_t n = 0; n < changed; n++)
		match_first_use(history, &candidates[n], false);
	for (size_t n = 0; n < changed; n++)
		candidates[n].match->is_known =
			candidates[n].level && match_further_uses(history, &candidates[n]);
}

uint64_t wl_count_unmatched(const struct wl_history *history)
{
	uint64_t count = 0;
	for (size_t n = 0; n < history->known.count; n++)
		count += history->known.items[n].uses_left / history->known.items[n].uses;
	return count;
}

bool wl_take_unmatched(struct wl_history *history, const struct wl_full_finding *full)
{
	return take_alike(history, wl_known_of(full));
}
