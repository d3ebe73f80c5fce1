/* The caches that can hide one workgroup's writes from another, and what passes or clears them. */
#ifndef WL_HAZARDS_ORDERING_CACHES_H
#define WL_HAZARDS_ORDERING_CACHES_H

#include "analyzer/isa/inst.h"
#include "analyzer/isa/target.h"

enum wl_cache {
	WL_CU_CACHE = 1 << 0, /* the vector L1 up to gfx9, L0 from gfx10 */
	/* Of a part of the device: gfx942's L2, RDNA's L1, all below gfx12's device scope. */
	WL_SHARED_CACHE = 1 << 1,
	WL_SCALAR_CACHE = 1 << 2,
	WL_ALL_CACHES = WL_CU_CACHE | WL_SHARED_CACHE | WL_SCALAR_CACHE,
};

#define WL_GLOBAL_UNITS (WL_SMEM | WL_BUFFER | WL_FLAT | WL_GLOBAL)

/* A load, store or atomic that may go to global memory. */
static inline bool wl_is_global_access(const struct wl_inst *inst)
{
	return inst->classes & (WL_LOAD | WL_STORE | WL_ATOMIC) &&
	       inst->classes & WL_GLOBAL_UNITS && !(inst->classes & WL_CACHE_CONTROL);
}

/* The same, and it changes memory. */
static inline bool wl_is_global_write(const struct wl_inst *inst)
{
	return inst->classes & (WL_STORE | WL_ATOMIC) && wl_is_global_access(inst);
}

/* These four give wl_cache bits. First, those that can answer a load with an old line. */
unsigned wl_caches_read(const struct wl_processor *processor, const struct wl_inst *inst);
/* Those in which a store can stay after it has completed. */
unsigned wl_caches_dirtied(const struct wl_processor *processor, const struct wl_inst *inst);
unsigned wl_caches_invalidated(const struct wl_processor *processor, const struct wl_inst *inst);
unsigned wl_caches_written_back(const struct wl_processor *processor, const struct wl_inst *inst);

/* Whether its cache policy asks for the scope of the device or more, and can mean nothing else. */
bool wl_has_device_scope(const struct wl_processor *processor, const struct wl_inst *inst);

/* The processor's own spelling, for advice. */
const char *wl_device_scope_text(const struct wl_processor *processor, const struct wl_inst *inst);
const char *wl_invalidate_text(const struct wl_processor *processor, const struct wl_inst *load);
const char *wl_write_back_text(const struct wl_processor *processor, const struct wl_inst *store);

#endif
