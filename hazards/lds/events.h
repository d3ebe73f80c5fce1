/* A function, cut down to the instructions that bear on the order of its LDS accesses. */
#ifndef WL_HAZARDS_LDS_EVENTS_H
#define WL_HAZARDS_LDS_EVENTS_H

#include "analyzer/isa/counters.h"
#include "hazards/lds/map.h"

/* The ways into LDS. What takes one route stays in order; the routes overtake each other. */
enum wl_lds_route {
	WL_ROUTE_DS,
	WL_ROUTE_VMEM,
	WL_ROUTE_ASYNC_LOAD,
	WL_ROUTE_ASYNC_STORE,
	WL_ROUTE_TENSOR,
	WL_ROUTE_COUNT,
	WL_NO_ROUTE = WL_ROUTE_COUNT,
};

/* An event's traits repeat its other fields as bits, so that a search can skip it in one test. */
#define WL_ACCESS_BY(route, effect) (1U << (3 * (route) + (effect)-1))
#define WL_ACCESSES_BY(route) (7U << 3 * (route))
#define WL_ACCESS_KINDS (3 * WL_ROUTE_COUNT)
#define WL_ACCESSES ((1U << WL_ACCESS_KINDS) - 1)
#define WL_QUEUES_ON(route) (1U << (16 + (route)))
#define WL_WAITS_FOR(route) (1U << (24 + (route)))
#define WL_SYNCS (1U << 31)
#define WL_DS_TRAITS                                                                               \
	(WL_ACCESSES_BY(WL_ROUTE_DS) | WL_QUEUES_ON(WL_ROUTE_DS) | WL_WAITS_FOR(WL_ROUTE_DS))

struct wl_event {
	uint32_t inst;
	uint32_t traits;
	uint8_t waits[WL_ROUTE_COUNT]; /* take effect before the instruction; or WL_NO_WAIT */
	uint8_t route;		       /* in whose queue it takes a place */
	uint8_t effect;		       /* enum wl_lds_effect */
	uint8_t sync;
	uint8_t ds_run; /* at least so many events, from this one, bear on no route but DS */
};

/* An access in one stretch, as the search sees it. */
struct wl_reach {
	struct wl_extent extent; /* of the footprint, unless that is muted */
	/* Of this and the later DS accesses, to a barrier or the block's end. */
	struct wl_extent ahead;
	struct wl_extent ahead_of_transfers; /* the same without those that `spares_transfers` */
	const struct wl_footprint *footprint;
	bool spares_transfers; /* a transfer in flight could give only a note that is not wanted */
};

/* A block, or one copy of it. */
struct wl_stretch {
	const struct wl_block *block;
	uint32_t first, end;	    /* events */
	const uint32_t *successors; /* one for each of the block's; WL_NONE if it cannot be taken */
	uint32_t waves;
	bool is_entry;
	/* For each event that has an effect, at its index less `first`. Null without addresses. */
	struct wl_reach *reaches;
};

struct wl_spot {
	uint32_t stretch, event;
};

struct wl_timeline {
	const struct wl_code *code;
	struct wl_event *events;
	uint32_t event_count;
	uint32_t traits; /* of all of them together */
	enum wl_counter counters[WL_ROUTE_COUNT];
	struct wl_stretch *stretches; /* by rank */
	uint32_t stretch_count;
};

/* A cheap test: false if no LDS instruction can be in flight at a barrier. */
bool wl_may_cross_barrier(struct wl_analysis *analysis);

/* Puts a wait before an event. */
void wl_add_wait(struct wl_timeline *timeline, uint32_t event, enum wl_lds_route route,
		 unsigned count);

/* With one stretch for each block, and no addresses. */
struct wl_timeline wl_timeline_of(struct wl_arena *arena, const struct wl_code *code);
/* Replaces the stretches by the copies that the value analysis has made. */
void wl_add_addresses(struct wl_timeline *timeline, const struct wl_lds_map *map);

#endif
