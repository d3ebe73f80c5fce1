/* What an instruction of a slice computes, in the form in which the evaluator runs it. */
#ifndef WL_VALUES_READINGS_H
#define WL_VALUES_READINGS_H

#include "analyzer/isa/operation.h"
#include "analyzer/values/slice.h"

struct wl_reading {
	unsigned count;
	unsigned result_count; /* registers, modelled or not */
	bool writes_exec;
	struct wl_operation operations[];
};

struct wl_value_memory;

/* A `memory`, which may be null, spares the work for an instruction that was met before. */
const struct wl_reading *wl_reading_of(const struct wl_slice *slice, uint32_t index,
				       struct wl_value_memory *memory);

#endif
