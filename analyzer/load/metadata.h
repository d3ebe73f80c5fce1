/* What the metadata note says of a kernel. The note is parsed on first use. */
#ifndef WL_LOAD_METADATA_H
#define WL_LOAD_METADATA_H

#include "analyzer/load/object.h"

struct wl_argument {
	const char *name, *type_name; /* "" where absent */
	const char *value_kind;	      /* such as "global_buffer" or "hidden_block_count_x" */
	uint32_t offset, size, pointee_align;
};

struct wl_metadata {
	const struct wl_argument *arguments;
	size_t argument_count;
	uint32_t max_workgroup_size;	     /* 0 where absent, as for all below */
	uint32_t required_workgroup_size[3]; /* x, y, z */
	uint32_t vgprs, agprs, sgprs;	     /* used, so not rounded up */
	uint32_t vgpr_spills, sgpr_spills;
	uint32_t kernarg_bytes;
	uint32_t wave_size;
	bool uses_dynamic_stack;
	bool takes_dynamic_lds; /* by the kinds of its arguments */
};

/* Null if the object has no readable metadata for `function`. Lives as long as the object. */
const struct wl_metadata *wl_metadata_of(const struct wl_object *object,
					 const struct wl_function *function);
/* The same with `arguments`, which are most of the work and otherwise left empty. */
const struct wl_metadata *wl_metadata_with_arguments(const struct wl_object *object,
						     const struct wl_function *function);

/* For the loader: marks the entry points of a PAL object, and gives them their wave size. */
void wl_read_pal_stages(struct wl_object_state *state);

#endif
