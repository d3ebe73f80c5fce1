/* A function, cut down to the instructions that bear on the order of its LDS accesses. */
#ifndef WL_HAZARDS_LDS_EVENTS_H
#define WL_HAZARDS_LDS_EVENTS_H

#include "analyzer/isa/counters.h"
#include "hazards/lds_footprint.h"

/* The ways into LDS. What takes one route stays in order; the routes overtake each other. */
enum wl_route {
	WL_ROUTE_DS,
	WL_ROUTE_VMEM,
	WL_ROUTE_ASYNC_LOAD,
	WL_ROUTE_ASYNC_STORE,
	WL_ROUTE_TENSOR,
	WL_ROUTE_COUNT,
	WL_NO_ROUTE = WL_ROUTE_COUNT,
};

enum wl_sync {
	WL_SIGNALS = 1 << 0,
	WL_AWAITS = 1 << 1,
	/* A named or cluster barrier: which waves it holds back is not known. */
	WL_OTHER_BARRIER = 1 << 2,
};

struct wl_event {
	uint32_t inst;
	uint8_t waits[WL_ROUTE_COUNT]; /* take effect before the instruction; or WL_NO_WAIT */
	uint8_t route;		       /* in whose queue it takes a place */
	uint8_t effect;		       /* enum wl_lds_effect */
	uint8_t sync;
};

/* A block, or one copy of it. */
struct wl_stretch {
	const struct wl_block *block;
	uint32_t first, end;	    /* events */
	const uint32_t *successors; /* one for each of the block's; WL_NONE if it cannot be taken */
	uint32_t waves;
	bool is_entry, is_apart;
	/* For each event that has an effect, at its index less `first`. Null without addresses. */
	const struct wl_footprint *footprints;
};

struct wl_timeline {
	const struct wl_code *code;
	struct wl_event *events;
	uint32_t event_count;
	enum wl_counter counters[WL_ROUTE_COUNT];
	struct wl_stretch *stretches; /* by rank */
	uint32_t stretch_count;
};

/* With one stretch for each block, and no addresses. */
struct wl_timeline wl_timeline_of(struct wl_arena *arena, const struct wl_code *code);
/* Replaces the stretches by the copies that the value analysis has made. */
void wl_add_addresses(struct wl_timeline *timeline, struct wl_footprints *footprints);

#endif
