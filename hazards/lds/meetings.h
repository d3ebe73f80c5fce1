/*
 * Waves that run different code still meet at barriers: the n-th of one with the n-th of another.
 * Loops leave n open, so barriers are matched only until the first place where that is in doubt.
 */
#ifndef WL_HAZARDS_LDS_MEETINGS_H
#define WL_HAZARDS_LDS_MEETINGS_H

#include "hazards/lds/events.h"

/* A barrier that only some of the waves reach. */
struct wl_meeting {
	struct wl_spot spot;
	uint32_t waves;
	const struct wl_meeting *next; /* of the same turn */
};

struct wl_meetings {
	const uint32_t *barriers_before; /* for each event, in the order of their addresses */
	const uint32_t *first_turn;	 /* for each stretch: the fewest barriers that precede it */
	const struct wl_meeting **by_turn;
	uint32_t turn_count; /* up to the first at which a wave may be at one of several barriers */
};

/* Null if all waves reach the same barriers. The timeline must have addresses. */
const struct wl_meetings *wl_find_meetings(struct wl_arena *arena,
					   const struct wl_timeline *timeline, uint32_t all_waves);

/* The fewest barriers that precede an event of `stretch`, or its end. */
static inline uint32_t wl_turn_at(const struct wl_meetings *meetings,
				  const struct wl_timeline *timeline, struct wl_spot spot)
{
	return meetings->first_turn[spot.stretch] + meetings->barriers_before[spot.event] -
	       meetings->barriers_before[timeline->stretches[spot.stretch].first];
}

#endif
