/* A call of a kernel, and what follows from it. */
#ifndef WL_DRM_PLAN_H
#define WL_DRM_PLAN_H

#include "analyzer/load/metadata.h"
#include "drm/fill.h"
#include "drm/gpu.h"

enum wl_value_kind {
	WL_VALUE_INTEGER,
	WL_VALUE_FLOAT,
	WL_VALUE_BYTES,
	WL_VALUE_ZERO,	 /* of whatever size the argument has; a null pointer too */
	WL_VALUE_BUFFER, /* the argument is its address */
	WL_VALUE_LDS,	 /* the argument is its offset: an OpenCL local pointer */
};

/* An argument, or one field of a struct that is passed by value. */
struct wl_call_value {
	enum wl_value_kind kind;
	size_t position;	 /* of its argument, among those that are not hidden; ascending */
	uint64_t size;		 /* of the number, the bytes, the buffer or the LDS */
	const uint8_t *contents; /* little-endian; null for a buffer that `fill` fills */
	enum wl_fill fill;
	bool is_read_back; /* of a buffer: the CPU will read it */

	/* Set by wl_plan_call(): */
	uint32_t offset; /* in the kernarg segment */
	uint32_t lds_offset;
};

struct wl_call {
	uint32_t grid[3];  /* workgroups */
	uint32_t block[3]; /* work-items in each */
	uint32_t dimensions;
	uint32_t dynamic_lds_bytes;
	uint32_t stack_bytes; /* per work-item, if the kernel's stack has no fixed size */
	struct wl_call_value *values;
	size_t value_count;
};

/* Refers to the object and the call. */
struct wl_call_plan {
	const struct wl_object *object;
	const struct wl_function *function;
	const struct wl_metadata *metadata; /* or null */
	const struct wl_call *call;
	uint32_t wave_size;
	uint32_t waves_per_group;
	uint64_t waves; /* of the whole grid; saturates */
	uint32_t kernarg_bytes;
	uint32_t lds_bytes;	/* static and dynamic */
	uint32_t scratch_bytes; /* per work-item */
};

#endif
