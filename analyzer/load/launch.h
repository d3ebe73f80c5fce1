/* What is stated of the launch of a function: the size of its workgroups, and their LDS. */
#ifndef WL_LOAD_LAUNCH_H
#define WL_LOAD_LAUNCH_H

#include "analyzer/load/object.h"

enum wl_launch_source {
	WL_LAUNCH_UNSTATED,
	WL_LAUNCH_BY_METADATA,
	WL_LAUNCH_BY_TRITON, /* the JSON beside the kernel */
	WL_LAUNCH_BY_OPTION, /* --block or --lds */
};

struct wl_stated_launch {
	uint32_t size[3]; /* work-items in x, y and z of every workgroup; 0 if unstated */
	enum wl_launch_source size_from;
	/*
	 * The most work-items: the product of `size`, or the launch bounds, or WL_MOST_WORK_ITEMS.
	 * Bounds of that many count as unstated, since compilers write them by default.
	 */
	uint32_t max_size;
	enum wl_launch_source max_size_from;

	uint32_t static_lds; /* by the descriptor */
	uint32_t added_lds;  /* at launch; 0 if unstated, and then it may be any amount */
	enum wl_launch_source added_lds_from;
	/*
	 * Its arguments show that it does. The lack proves nothing: an `extern __shared__` array
	 * shows only from code object v5, and only in a kernel that has hidden arguments.
	 */
	bool takes_dynamic_lds;
};

/*
 * The metadata comes first, then Triton's JSON, then the options. A size above the kernel's launch
 * bounds is not taken, since no runtime would launch it. Any thread may call this.
 */
struct wl_stated_launch wl_launch_stated(const struct wl_object *object,
					 const struct wl_function *function);

/* Static, and added at launch as far as that is stated. */
uint32_t wl_launch_lds_bytes(const struct wl_stated_launch *launch);

/* For messages, as in "according to ...". */
const char *wl_launch_source_name(enum wl_launch_source source);

#endif
