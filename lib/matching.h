/*
 * Which findings of a function are new, given those that it had before. One is new when it is worse
 * or there are more. Addresses, registers and the order of the code do not count.
 */
#ifndef WL_LIB_MATCHING_H
#define WL_LIB_MATCHING_H

#include "analyzer/base/arena.h"
#include "hazards/finding.h"

/* Findings that are alike in every way. */
struct wl_known {
	/*
	 * What can stand in for each other: a rule and the operation of its cause. A missing wait
	 * joins uses of several rules and causes, and any may come to lead it, so there it is the
	 * rule's group and "".
	 */
	const char *family, *cause;
	enum wl_severity severity;
	struct wl_need need;
	uint32_t uses;	      /* of each */
	uint64_t fingerprint; /* only tells which of several like findings is the new one */
	const char *rule;

	uint64_t count;
	uint64_t uses_left; /* of all of them */
	struct wl_level *level;
};

/* All zeros is an empty one. */
struct wl_history {
	WL_LIST(struct wl_known) known;
	struct {
		struct wl_level *items;
		size_t count;
	} levels;
	bool is_sorted;
};

/* A finding to be matched, and the answer. */
struct wl_match {
	const struct wl_full_finding *full;
	bool is_known;
};

struct wl_known wl_known_of(const struct wl_full_finding *full);
/* An entry of format version 1. It accepts any finding with its fingerprint, and no other. */
struct wl_known wl_known_by_fingerprint(uint64_t fingerprint, uint64_t count);

/* These run under wl_arena_run(). `arena` holds the history, whose strings must last as long. */
void wl_remember(struct wl_history *history, struct wl_arena *arena, struct wl_known known);
/* Also merges what is alike. */
void wl_sort_history(struct wl_history *history, struct wl_arena *arena);
/*
 * Each finding uses up what it matched in the history, which is sorted and not empty. Entries of
 * version 1 need findings with words. Here any arena will do.
 */
void wl_match_findings(struct wl_history *history, struct wl_arena *arena, struct wl_match *matches,
		       size_t count);

/* How many of a sorted history's findings have matched nothing. */
uint64_t wl_count_unmatched(const struct wl_history *history);
/* Whether `full`, which was remembered, is one of those. If so, it is one no more. */
bool wl_take_unmatched(struct wl_history *history, const struct wl_full_finding *full);

#endif
