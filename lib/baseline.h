/* Findings that a team has accepted for now, or that an older build had, by function. */
#ifndef WL_LIB_BASELINE_H
#define WL_LIB_BASELINE_H

#include "analyzer/base/text.h"
#include "lib/matching.h"

struct wl_function_history {
	const char *function; /* as printable UTF-8, so that any bytes read back the same */
	const char *processor;
	struct wl_history history;
};

/* It holds no path and no address. All zeros is an empty one. */
struct wl_baseline {
	void *functions; /* a tsearch() tree of wl_function_history, in `arena` */
	struct wl_arena arena, scratch;
	struct wl_text name;
	unsigned version; /* of the file that it was read from */
	bool failed;	  /* memory ran out, so what it holds or has answered may be wrong */
};

/* Adds to a function's history. `known`'s strings must last, as those in `baseline->arena` do. */
void wl_baseline_add_known(struct wl_baseline *baseline, const char *function,
			   const char *processor, struct wl_known known);
void wl_baseline_add(struct wl_baseline *baseline, const struct wl_full_finding *full);
/* Takes all the findings of one check of a function. See wl_match_findings(). */
void wl_baseline_match(struct wl_baseline *baseline, struct wl_match *matches, size_t count);
/* After matching: whether `full`, which was added, has matched nothing. Each may ask once. */
bool wl_baseline_is_gone(struct wl_baseline *baseline, const struct wl_full_finding *full);
/* How many of its findings have matched nothing. */
uint64_t wl_baseline_count_stale(struct wl_baseline *baseline);
/* By name, and with each history sorted. */
void wl_baseline_visit(struct wl_baseline *baseline,
		       void (*visit)(void *context, const struct wl_function_history *function),
		       void *context);
/* If it has failed, so has `report`. */
void wl_baseline_free(struct wl_baseline *baseline, struct wl_text *report);

#endif
