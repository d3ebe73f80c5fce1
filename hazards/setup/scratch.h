/* Which bytes of a work-item's scratch memory an instruction touches. */
#ifndef WL_HAZARDS_SETUP_SCRATCH_H
#define WL_HAZARDS_SETUP_SCRATCH_H

#include "hazards/setup/resolver.h"
#include "hazards/setup/survey.h"

struct wl_scratch_access {
	uint32_t inst;
	bool is_known;	      /* the rest is */
	bool is_on_stack;     /* counted from the stack pointer that the function was called with */
	uint32_t first, last; /* the least and the greatest address that its registers allow */
	uint32_t bytes;
};

struct wl_scratch_accesses {
	struct wl_scratch_access *items; /* by instruction */
	size_t count, capacity;
};

/* Those of the surveyed function's instructions that are known to access scratch memory. */
struct wl_scratch_accesses wl_find_scratch_accesses(struct wl_resolver *resolver,
						    const struct wl_setup_survey *survey);

/* Where the frame of a function that is called at `inst` starts; `bytes` is 0. */
struct wl_scratch_access wl_frame_at(struct wl_resolver *resolver, uint32_t inst,
				     bool counts_whole_wave);

static inline bool wl_is_one_place(const struct wl_scratch_access *access)
{
	return access->is_known && access->first == access->last;
}

#endif
