/* What `diff` keeps of each function, until both sides are known. */
#ifndef WL_LIB_DIFF_VERSIONS_H
#define WL_LIB_DIFF_VERSIONS_H

#include "lib/diff/loops.h"
#include "lib/matching.h"
#include "lib/request.h"

enum wl_figure {
	WL_FIGURE_VGPRS,
	WL_FIGURE_SGPRS,
	WL_FIGURE_LDS,
	WL_FIGURE_SCRATCH,
	WL_FIGURE_SPILLS,
	WL_FIGURE_OCCUPANCY,
	WL_FIGURE_INSTRUCTIONS,
	WL_FIGURE_COUNT,
};

/* One function on one side. */
struct wl_version {
	const char *name;
	const struct wl_processor *processor;
	size_t order; /* in the input */
	uint64_t figures[WL_FIGURE_COUNT];
	unsigned waves; /* that it was timed with */
	struct wl_timed_scopes scopes;
	struct wl_match *findings; /* known if the other side has it too */
	size_t finding_count;
};

struct wl_side {
	struct wl_arena arena; /* holds all of it */
	WL_LIST(struct wl_version) versions;
	bool is_unread; /* it had a problem, and gave no function */
};

/* From the request's two inputs. False if something was not read. */
bool wl_read_sides(struct wl_request *request, struct wl_side *before, struct wl_side *after);

#endif
