/* What `diff` makes of a kernel's two versions, as text and as JSON. */
#ifndef WL_LIB_DIFF_CHANGES_H
#define WL_LIB_DIFF_CHANGES_H

#include "lib/diff/cycles.h"
#include "lib/diff/versions.h"

/* A kernel that differs. It was added if it has no `before`, and removed if it has no `after`. */
struct wl_change {
	const struct wl_version *before, *after;
	struct wl_cycle_changes cycles;
	bool fails;
};

struct wl_diff_totals {
	uint64_t unchanged, changed, added, removed, failing;
};

void wl_put_change(struct wl_text *text, const struct wl_change *change);
void wl_put_diff_totals(struct wl_text *text, const struct wl_diff_totals *totals);
void wl_json_change(struct wl_json *json, const struct wl_change *change);
void wl_json_diff_totals(struct wl_json *json, const struct wl_diff_totals *totals);

#endif
