/* The worst of any number of findings, in bounded memory, for a format that has room for few. */
#ifndef WL_LIB_REPORT_SHORTLIST_H
#define WL_LIB_REPORT_SHORTLIST_H

#include <stdatomic.h>

#include "lib/patterns.h"

struct wl_shortlisted {
	struct wl_reported reported;
	uint64_t tag; /* the caller's */
};

/* All zeros but for the limit is an empty one. */
struct wl_shortlist {
	size_t limit;
	WL_LIST(struct wl_shortlisted) list;
	size_t kept; /* when it was last pruned */
	struct wl_arena arena;
	_Atomic uint64_t cutoff; /* `limit` findings have this rank or a higher one */
	bool failed;		 /* memory ran out */
};

/* On any thread. If this is false, the finding needs words only as its pattern's example. */
bool wl_may_be_shortlisted(const struct wl_shortlist *shortlist,
			   const struct wl_full_finding *full);
void wl_shortlist_add(struct wl_shortlist *shortlist, const struct wl_reported *reported,
		      uint64_t tag);
/*
 * Leaves at most `count` in the list, worst first. The example of each pattern gets a place before
 * any other finding, so that one mistake's copies cannot crowd out another.
 */
void wl_shortlist_choose(struct wl_shortlist *shortlist, size_t count);
/* If it has failed, so has `report`. */
void wl_shortlist_free(struct wl_shortlist *shortlist, struct wl_text *report);

static inline bool wl_is_example(const struct wl_reported *reported)
{
	return reported->number == reported->pattern->example_number;
}

#endif
