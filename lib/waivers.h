/* Which findings of a function are waived, by its comments or by the configuration file. */
#ifndef WL_LIB_WAIVERS_H
#define WL_LIB_WAIVERS_H

#include <stdatomic.h>

#include "analyzer/base/arena.h"
#include "analyzer/load/source.h"
#include "hazards/check.h"
#include "lib/configuration.h"

struct wl_waivers {
	struct wl_arena *arena;
	const struct wl_object *object;
	const struct wl_function *function;
	const struct wl_configuration *configuration;
	atomic_bool *used; /* for each of its waivers; may be null */

	/* The rest starts as zeros, and is filled in on first use. */
	const struct wl_comment *comments;
	size_t comment_count;
	bool *comment_used;
	size_t passed; /* how many stand at or before the last finding */
	/* Each is the first of the passed comments at one address. */
	size_t latest, latest_outside_body;
	WL_LIST(size_t) in_scope; /* of the configuration's waivers, those for this function */
	bool has_comments, has_scope;
};

/*
 * Marks what waives the finding as used. It needs its words if the object is of assembly, or a
 * waiver has a former name. Under wl_arena_run().
 */
bool wl_is_waived(struct wl_waivers *waivers, const struct wl_finding *finding);

/*
 * After all findings: the next comment from `*cursor`, which starts at 0, that waived nothing
 * although its rule was checked. Null after the last.
 */
const struct wl_comment *wl_next_unused_comment(struct wl_waivers *waivers,
						const struct wl_check_options *options,
						size_t *cursor);

/* Whether a run with these options could have found anything under this rule or group. */
bool wl_is_checked(const struct wl_check_options *options, const char *name);

#endif
