/* Finds the distances in one function's code, by following each value that comes from the PC. */
#ifndef WL_LIB_FIX_ADDRESSES_H
#define WL_LIB_FIX_ADDRESSES_H

#include "analyzer/flow/code.h"
#include "lib/fix/distances/distance.h"

/* What is done with an address. */
enum wl_address_use {
	WL_READ_AS_DATA = 1 << 0,
	WL_JUMPED_TO = 1 << 1,
	WL_PASSED_ON = 1 << 2, /* stored, or given to a vector register */
};

struct wl_reference {
	struct wl_position to;
	enum wl_address_use use;
	bool is_indexed; /* something unknown was added first */
};

/* What the code of an object has been found to rely on. */
struct wl_reliance {
	struct wl_arena *arena;
	const struct wl_tables *tables;
	WL_LIST(struct wl_distance) distances;
	WL_LIST(struct wl_reference) references;
	const char *obstacle; /* why nothing at all may move, or null */
};

/* Adds to `reliance`. `scratch` is reset by the caller. Both must be under wl_arena_run(). */
void wl_find_distances(struct wl_reliance *reliance, struct wl_arena *scratch,
		       const struct wl_code *code);

/* Notes that nothing within the function may move against the rest of it. */
void wl_keep_together(struct wl_reliance *reliance, const struct wl_function *function);

#endif
