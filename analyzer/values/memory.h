/*
 * Remembers values and what was computed from them. The kernels of a library work out the same
 * indices and masks from the same work-item ids, so one memory may serve many functions. Each
 * entry pushes out an older one, and no result depends on what is remembered.
 */
#ifndef WL_VALUES_MEMORY_H
#define WL_VALUES_MEMORY_H

#include "analyzer/values/workgroup.h"

/* Its arguments and its result have no symbol, as those live only as long as their function. */
typedef const struct wl_value *wl_computation(const struct wl_workgroup *group, uint32_t detail,
					      const struct wl_value *a, const struct wl_value *b);

struct wl_recollection {
	wl_computation *compute;
	const struct wl_value *a, *b, *result;
	uint64_t setting; /* the detail, and the size of the workgroup */
};

struct wl_value_memory {
	struct wl_arena *arena;
	unsigned slots; /* of each of the four */
	struct wl_recollection *recollections;
	const struct wl_value **values;
	const struct wl_stored_table **tables;
	const struct wl_known_reading **readings; /* see wl_reading_of() */
	size_t bytes;				  /* of all that those have pointed to */
};

struct wl_value_memory *wl_value_memory_new(struct wl_arena *arena, unsigned slots);

/* A memory for one function after another. All zeros is an empty one. */
struct wl_library_memory {
	struct wl_arena arena;
	struct wl_value_memory *memory;
};

/* Ends the life of earlier functions' values. Running out of memory then counts for `working`. */
void wl_start_function(struct wl_library_memory *library, const struct wl_arena *working);
/* Null if `library` is. */
struct wl_value_memory *wl_memory_in(struct wl_library_memory *library);

/* A lasting copy, which mostly is the same for the same contents. */
const struct wl_value *wl_store_value(const struct wl_workgroup *group, struct wl_value value);
/* The same for `count` entries of a table of that shape. */
const uint32_t *wl_store_table(const struct wl_workgroup *group, unsigned shape,
			       const uint32_t *entries, unsigned count);

/* What `compute` gives. */
static inline const struct wl_value *wl_recall(const struct wl_workgroup *group,
					       wl_computation *compute, uint32_t detail,
					       const struct wl_value *a, const struct wl_value *b)
{
	uint64_t setting = (uint64_t)detail << 16 | group->lanes << 8 | group->waves;
	uint64_t key = (uintptr_t)a + ((uintptr_t)b << 17) + (setting << 29) + (uintptr_t)compute;
	struct wl_recollection *known =
		&group->memory->recollections[wl_slot(key, group->memory->slots)];
	if (known->compute != compute || known->a != a || known->b != b ||
	    known->setting != setting) {
		const struct wl_value *result = compute(group, detail, a, b);
		*known = (struct wl_recollection){ compute, a, b, result, setting };
	}
	return known->result;
}

#endif
