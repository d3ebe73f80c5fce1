/*
 * The LDS addresses of a function, for every work-item.
 *
 * Only the registers that feed an address, EXEC or a branch are followed. Where the addresses
 * differ from one path or one trip of a loop to another, the block is copied, so that the copies
 * of a double-buffered loop each know their own buffer.
 */
#ifndef WL_VALUES_VALUES_H
#define WL_VALUES_VALUES_H

#include "analyzer/values/sampling.h"
#include "analyzer/values/unfold.h"

/* The `state` of each copy. */
struct wl_copy_values {
	uint32_t waves;		/* a bit for each wave that can be here */
	uint32_t edge_waves[2]; /* those that can take the first successor, and the second */
	/* These waves passed a barrier without the others, which may now be in other code. */
	bool is_apart;
	uint32_t first_access, access_count;
	struct wl_lds_sample *samples; /* for each access in the block */
	unsigned widenings;
};

struct wl_values {
	const struct wl_code *code;
	struct wl_launch launch;
	struct wl_forecast forecast;
	const struct wl_lds_access *accesses; /* all that have an effect, by instruction */
	uint32_t access_count;
	struct wl_copy *const *copies; /* by their block's rank, then oldest first */
	uint32_t copy_count;
	const struct wl_lds_sample *const *first_samples; /* for each access; null if unreachable */
};

enum wl_value_scope {
	/* Only blocks that bear on LDS accesses, barriers or the waits for an access have copies.
	 */
	WL_LDS_BLOCKS,
	WL_ALL_BLOCKS,
	/* Much faster, and good only for bank conflicts: the first wave, on its first way there. */
	WL_FIRST_VISITS,
};

/* `memory` may be null. */
const struct wl_values *wl_find_values(struct wl_arena *arena, const struct wl_code *code,
				       enum wl_value_scope scope, struct wl_value_memory *memory);

/*
 * For bank conflicts: the LDS address of each lane of the first wave, the first time that `inst`
 * runs. `which` is 1 for the second of two addresses. An unknown base that all lanes share counts
 * as 0. False if the lanes' addresses are not known.
 */
bool wl_lane_addresses(const struct wl_values *values, uint32_t inst, unsigned which,
		       uint32_t addresses[64]);
/* Where that is true: a bit for each lane that takes part, or for all if EXEC is not known. */
uint64_t wl_active_lanes(const struct wl_values *values, uint32_t inst);

#endif
