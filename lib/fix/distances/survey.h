/* Everything in a code object that depends on where its instructions are. */
#ifndef WL_LIB_FIX_SURVEY_H
#define WL_LIB_FIX_SURVEY_H

#include "lib/fix/distances/distance.h"

/* A place that must keep its alignment. */
struct wl_anchor {
	struct wl_position at;
	uint32_t alignment;
	uint32_t padding; /* the bytes before it that nothing runs or reads */
};

/* Bytes of a code section that no function reaches. */
struct wl_stretch {
	struct wl_position at;
	uint64_t size;
	unsigned uses; /* wl_address_use bits */
};

struct wl_survey {
	struct wl_tables tables;
	WL_LIST(struct wl_distance) distances; /* by holder, which may have several */
	WL_LIST(struct wl_anchor) anchors;     /* by position */
	WL_LIST(struct wl_stretch) unreached;
	const char *obstacle; /* why nothing at all may move, or null */
};

/* Must run under wl_arena_run(). Fails if the object is damaged, or there is no memory. */
bool wl_survey(struct wl_arena *arena, const struct wl_object *object, struct wl_survey *survey,
	       struct wl_error *error);

/* Null if a function reaches `at`, or it is outside the code. */
struct wl_stretch *wl_unreached_at(const struct wl_survey *survey, struct wl_position at);

/* Whether something reads those bytes or may do so, and nothing is known to run them. */
bool wl_is_data(const struct wl_stretch *unreached);

#endif
