/* What the dataflow of values.h and the runs of runs.h both need to read off LDS addresses. */
#ifndef WL_VALUES_SAMPLING_H
#define WL_VALUES_SAMPLING_H

#include "analyzer/isa/lds_access.h"
#include "analyzer/values/value_domain.h"

/* The registers of one access, in one copy of its block. Null is unknown. */
struct wl_lds_sample {
	const struct wl_value *address; /* of wl_lds_access.reg, in the active lanes */
	const struct wl_value *exec[2];
	uint32_t tile_bytes; /* of a tensor transfer; 0 if unknown */
};

/* All that have an effect, by instruction. */
const struct wl_lds_access *wl_list_accesses(struct wl_arena *arena, const struct wl_code *code,
					     uint32_t *count);
/* Keeps the blocks with a barrier, or with a call that may lead to one or to an access. */
void wl_keep_barriers(struct wl_slice *slice);
/* Keeps the blocks that may wait for an access in flight or add to its queue. */
void wl_keep_waits_for(struct wl_slice *slice, const struct wl_lds_access *accesses,
		       uint32_t access_count);

struct wl_demands {
	WL_LIST(struct wl_demand) list;
};

/* Of the address, and of a tensor's tile. */
void wl_add_address_demands(const struct wl_slice *slice, const struct wl_lds_access *access,
			    struct wl_demands *demands);
void wl_add_exec_demand(const struct wl_slice *slice, const struct wl_lds_access *access,
			struct wl_demands *demands);

/* Gives an evaluator that was started at `block` what the hardware sets up. */
void wl_set_initial_values(struct wl_evaluator *evaluator, struct wl_value_context *lanes,
			   uint32_t block);
/* Runs the evaluator up to the access, which lies in its block, and reads its registers. */
struct wl_lds_sample wl_take_sample(struct wl_evaluator *evaluator,
				    const struct wl_workgroup *group,
				    const struct wl_lds_access *access);

/* The waves among `waves` in which `condition` can have the given truth. */
uint32_t wl_waves_where(const struct wl_workgroup *group, const struct wl_value *condition,
			bool truth, uint32_t waves);
/* 1 in `waves`, and 0 in the others. */
const struct wl_value *wl_is_among(const struct wl_workgroup *group, uint32_t waves);

#endif
