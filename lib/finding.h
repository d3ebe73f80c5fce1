/* Copies of a finding, which the checker holds only until its next one. */
#ifndef WL_LIB_FINDING_H
#define WL_LIB_FINDING_H

#include "analyzer/base/arena.h"
#include "analyzer/base/text.h"
#include "hazards/finding.h"

/*
 * Appends it as one run of bytes, at a size of `text` that is aligned for a pointer, so that it can
 * pass from thread to thread. The copy is valid while the code object is open.
 */
void wl_pack_finding(struct wl_text *text, const struct wl_full_finding *full);
/* `full` then points into `packed`. Returns the end of it, where another may be packed. */
const void *wl_unpack_finding(const void *packed, struct wl_full_finding *full);

/*
 * A copy that outlives the code object. It shares the strings that it has in common with `last`,
 * an earlier copy or null. Under wl_arena_run().
 */
const struct wl_full_finding *wl_keep_finding(struct wl_arena *arena,
					      const struct wl_full_finding *full,
					      const struct wl_full_finding *last);

#endif
