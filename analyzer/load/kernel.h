/* What a kernel asks of the hardware and of its launch, in plain units. */
#ifndef WL_LOAD_KERNEL_H
#define WL_LOAD_KERNEL_H

#include "analyzer/base/bytes.h"

/* What the hardware can put in SGPRs before a wave starts, in the order in which it packs them. */
enum wl_initial_sgprs {
	/* User SGPRs. */
	WL_SGPRS_SCRATCH_RESOURCE,
	WL_SGPRS_DISPATCH_PACKET,
	WL_SGPRS_QUEUE,
	WL_SGPRS_KERNARG,
	WL_SGPRS_DISPATCH_ID,
	WL_SGPRS_FLAT_SCRATCH,
	WL_SGPRS_PRIVATE_SIZE,
	WL_SGPRS_GRID_SIZE, /* only before code object v3 */
	WL_SGPRS_PRELOAD,   /* the arguments from `preload_offset` on */
	/* System SGPRs, which start at `user_sgprs`. */
	WL_SGPRS_WORKGROUP_ID_X,
	WL_SGPRS_WORKGROUP_ID_Y,
	WL_SGPRS_WORKGROUP_ID_Z,
	WL_SGPRS_WORKGROUP_INFO,
	WL_SGPRS_SCRATCH_OFFSET, /* not where the hardware sets up FLAT_SCRATCH itself */
	WL_INITIAL_SGPR_KINDS
};

struct wl_sgpr_range {
	uint8_t first;
	uint8_t count; /* 0 if the kernel does not get it in SGPRs */
};

struct wl_kernel {
	struct wl_bytes descriptor;   /* the 64 bytes of an HSA v3+ kernel, else empty */
	uint32_t rsrc1, rsrc2, rsrc3; /* COMPUTE_PGM_RSRC*, only to hand to the hardware */

	uint32_t vgprs;		/* as allocated, so rounded up; from gfx90a with the AGPRs */
	uint32_t accum_offset;	/* from gfx90a, the VGPRs that come before the AGPRs; else 0 */
	uint32_t shared_vgprs;	/* gfx10 and gfx11 in wave64: further ones, after `vgprs` */
	uint32_t sgprs;		/* as allocated; before gfx10 with VCC, XNACK_MASK, FLAT_SCRATCH */
	uint32_t lds_bytes;	/* static */
	uint32_t scratch_bytes; /* for each work-item, without a dynamic stack */
	uint32_t kernarg_bytes; /* 0 may mean that it is not stated */
	bool enables_scratch, has_dynamic_stack;

	struct wl_sgpr_range initial[WL_INITIAL_SGPR_KINDS];
	uint8_t user_sgprs;	   /* as the descriptor counts them */
	uint8_t wanted_user_sgprs; /* as those that it enables add up; must not be more */
	uint8_t initial_sgprs;	   /* user and system: no SGPR from here on is set */
	uint32_t preload_offset;   /* bytes into the kernel arguments */

	bool enables_workgroup_id[3];
	/* From gfx12: x is in ttmp9, y and z in the halves of ttmp7, and none is in `initial`. */
	bool workgroup_ids_in_ttmps;
	uint8_t workitem_id_dimensions; /* 1 to 3 */
	bool packs_workitem_ids;	/* in v0, ten bits each; else in v0, v1 and v2 */

	uint8_t float_mode;	       /* the low byte of MODE: rounding, then denormals */
	bool workgroup_processor_mode; /* a workgroup's waves may run on either of two CUs */
	bool splits_workgroups;	       /* tgsplit: they may run on any CUs, and have no LDS */
};

enum {
	WL_MOST_WORK_ITEMS = 1024 /* in a workgroup */
};

/* What the user, or a file beside the code, says of the launch. All zeros says nothing. */
struct wl_given_launch {
	uint32_t block[3]; /* work-items in x, y and z; all 0, or none */
	uint32_t waves;	   /* in one row, if there is no `block`; or 0 */
	bool has_lds;
	uint32_t lds_bytes; /* added at launch */
	uint32_t stages;    /* Triton's num_stages, or 0 */
	const char *kernel; /* the only one that it is for, or null */
};

#endif
