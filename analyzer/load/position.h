/* Places in a code object, and arrays that are sorted by them. */
#ifndef WL_LOAD_POSITION_H
#define WL_LOAD_POSITION_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* A position in the object. Positions sort by section, then by address. */
struct wl_position {
	uint32_t section;
	uint64_t address;
};

/* Sorts a WL_LIST, which may be empty. */
#define WL_SORT(list, compare)                                                                     \
	((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare)      \
		       : (void)0)

/* For qsort() and bsearch() on any structure that starts with a wl_position. */
int wl_compare_positions(const void *left, const void *right);
/* In an array of such structures, sorted: how many lie before `position`. */
size_t wl_count_before(const void *items, size_t count, size_t size, struct wl_position position);

#endif
