/* What a function's code shows of the way in which it synchronises through global memory. */
#ifndef WL_HAZARDS_ORDERING_PROTOCOL_H
#define WL_HAZARDS_ORDERING_PROTOCOL_H

#include "analyzer/flow/walk.h"
#include "hazards/analysis.h"
#include "hazards/ordering/origins.h"

/* A poll, or an atomic that counts arrivals. */
struct wl_flag_read {
	uint32_t inst;
	bool is_poll;
	bool is_set_here; /* the function has an instruction for which wl_sets_flag() holds */
	bool is_acquired; /* the caches that later loads read are invalidated straight after it */
	unsigned invalidated; /* see wl_poll */
	/* The wl_cache bits that are shown to lie between the flag's writer and this reader. */
	unsigned caches;
	/* WL_POINTERS that are written before the flag is, and that are used after it is read. */
	wl_provenance published, loaded, stored, updated;
};

/* WL_POINTERS that lead to flags, and those of them with a flag for each work-item. */
struct wl_flag_places {
	wl_provenance pointers, per_work_item;
};

struct wl_protocol {
	struct wl_analysis *analysis;
	const struct wl_code *code;
	const struct wl_origins *origins;
	/* The global accesses, barriers and cache controls, and how many lie before each place. */
	const uint32_t *events, *events_before;
	uint32_t event_count;
	WL_LIST(struct wl_flag_read) reads;
	bool *is_flag_read;	     /* for each instruction */
	bool *is_poll;		     /* likewise; null if there is none */
	struct wl_flag_places flags; /* of all reads */
	/* Some data goes past a cache, or one is maintained, so the memory is not uncached. */
	bool minds_caches;
	bool may_release; /* it has a write-back, or a store whose scope suggests a flag */
	struct wl_path_walk forward, backward;
	int64_t steps_left; /* for all searches together, which keeps the time linear */
};

/* False, and quickly, if nothing in the function looks like synchronisation. */
bool wl_find_protocol(struct wl_analysis *analysis, struct wl_protocol *protocol);

/* Whether `inst` writes the flag that `read` reads. */
bool wl_sets_flag(const struct wl_protocol *protocol, const struct wl_flag_read *read,
		  uint32_t inst);
/* Whether it reads or writes any flag. */
bool wl_touches_flag(const struct wl_protocol *protocol, uint32_t inst);

/* wl_start_walk() from an instruction, and wl_next_span() while the steps last. */
void wl_walk_from(struct wl_path_walk *walk, uint32_t inst);
bool wl_next_span_of(struct wl_protocol *protocol, struct wl_path_walk *walk, struct wl_span *span);
/*
 * wl_walk_on(), forward, for a path that is to be a witness. It ends at a branch on a WL_FLOW_MASK,
 * beyond which it might join two arms of one `if`.
 */
void wl_walk_on_as_witness(struct wl_protocol *protocol, const struct wl_span *span);

#endif
