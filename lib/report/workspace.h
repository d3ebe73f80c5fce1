/* Paths as a code host wants them: relative to the top of the checkout. */
#ifndef WL_LIB_REPORT_WORKSPACE_H
#define WL_LIB_REPORT_WORKSPACE_H

#include "analyzer/base/text.h"
#include "include/wavelint.h"

struct wl_workspace {
	char *root; /* $GITHUB_WORKSPACE, or else the current directory; may be null */
	struct wl_text asked;
	char *resolved;
};

void wl_workspace_init(struct wl_workspace *workspace);
/* If memory ran out, `report` has failed. */
void wl_workspace_free(struct wl_workspace *workspace, struct wl_text *report);

/* Relative to the root if it is inside it, else absolute. Valid until the next call. */
const char *wl_workspace_path(struct wl_workspace *workspace, const char *path);

/*
 * The line to mark for a finding: the innermost one in the workspace, since a hazard inlined from
 * a system header is of use only at its call. Without lines, the checked file and line 0.
 */
struct wl_location wl_workspace_location(struct wl_workspace *workspace,
					 const struct wl_finding *finding);

#endif
