/* Whether a function has become slower at the same work, and how that is reported. */
#ifndef WL_LIB_DIFF_CYCLES_H
#define WL_LIB_DIFF_CYCLES_H

#include "lib/diff/loops.h"
#include "lib/report/json_writer.h"

struct wl_cycle_change {
	const struct wl_timed_scope *before, *after; /* both null for a loop with no partner */
	const struct wl_timed_scope *unpaired;
	bool is_new; /* that loop is in the new build */
	double work_ratio;
	double percent; /* in the SIMD's time for the same work */
	double percent_alone;
	bool is_remainder;
	bool fails;
};

/* All zeros has none. */
struct wl_cycle_changes {
	struct wl_cycle_change *items; /* for free() */
	size_t count;
	bool fails;
};

/* `threshold` is in per cent. False if there is no memory. */
bool wl_compare_cycles(struct wl_timed_scopes before, struct wl_timed_scopes after,
		       double threshold, struct wl_cycle_changes *changes);

void wl_put_cycle_changes(struct wl_text *text, const struct wl_cycle_changes *changes);
/* The fields "cycle_changes" and "unpaired_loops". */
void wl_json_cycle_changes(struct wl_json *json, const struct wl_cycle_changes *changes);
/* The fields "cycles" and "loops". */
void wl_json_timed_scopes(struct wl_json *json, struct wl_timed_scopes scopes);

#endif
