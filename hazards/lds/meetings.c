#include "hazards/lds/meetings.h"

/* Edges mostly lead to later stretches, so a few sweeps settle the turns. Else none are matched. */
enum {
	MAX_SWEEPS = 12
};

static bool find_first_turns(const struct wl_timeline *timeline, const struct wl_meetings *meetings,
			     uint32_t *turns)
{
	for (uint32_t s = 0; s < timeline->stretch_count; s++)
		turns[s] = timeline->stretches[s].is_entry ? 0 : WL_NONE;
	for (unsigned sweep = 0; sweep < MAX_SWEEPS; sweep++) {
		bool is_settled = true;
		for (uint32_t s = 0; s < timeline->stretch_count; s++) {
			const struct wl_stretch *stretch = &timeline->stretches[s];
			if (turns[s] == WL_NONE)
				continue;
			uint32_t turn =
				wl_turn_at(meetings, timeline, (struct wl_spot){ s, stretch->end });
			for (uint32_t edge = 0; edge < stretch->block->successor_count; edge++) {
				uint32_t next = stretch->successors[edge];
				if (next == WL_NONE || turns[next] <= turn)
					continue;
				turns[next] = turn;
				is_settled &= next > s;
			}
		}
		if (is_settled)
			return true;
	}
	return false;
}

static void sort_by_turn(struct wl_arena *arena, const struct wl_timeline *timeline,
			 struct wl_meetings *meetings)
{
	for (uint32_t s = 0; s < timeline->stretch_count; s++) {
		uint32_t last = wl_turn_at(meetings, timeline,
					   (struct wl_spot){ s, timeline->stretches[s].end });
		meetings->turn_count = last > meetings->turn_count ? last : meetings->turn_count;
	}
	meetings->by_turn = WL_ZEROED(arena, const struct wl_meeting *, meetings->turn_count);
	uint32_t *present = WL_ZEROED(arena, uint32_t, meetings->turn_count);
	for (uint32_t s = 0; s < timeline->stretch_count; s++) {
		const struct wl_stretch *stretch = &timeline->stretches[s];
		for (struct wl_spot spot = { s, stretch->first }; spot.event < stretch->end;
		     spot.event++) {
			if (!(timeline->events[spot.event].sync & WL_AWAITS))
				continue;
			uint32_t turn = wl_turn_at(meetings, timeline, spot);
			if (turn < meetings->turn_count && present[turn] & stretch->waves)
				meetings->turn_count = turn;
			if (turn >= meetings->turn_count)
				continue;
			present[turn] |= stretch->waves;
			struct wl_meeting *meeting = WL_NEW(arena, struct wl_meeting, 1);
			*meeting = (struct wl_meeting){ spot, stretch->waves,
							meetings->by_turn[turn] };
			meetings->by_turn[turn] = meeting;
		}
	}
}

static bool waves_part(const struct wl_timeline *timeline, uint32_t all_waves)
{
	for (uint32_t s = 0; s < timeline->stretch_count; s++)
		if (all_waves & ~timeline->stretches[s].waves)
			for (uint32_t i = timeline->stretches[s].first;
			     i < timeline->stretches[s].end; i++)
				if (timeline->events[i].sync & WL_AWAITS)
					return true;
	return false;
}

const struct wl_meetings *wl_find_meetings(struct wl_arena *arena,
					   const struct wl_timeline *timeline, uint32_t all_waves)
{
	if (!waves_part(timeline, all_waves))
		return NULL;
	uint32_t *barriers_before = WL_NEW(arena, uint32_t, timeline->event_count + 1);
	barriers_before[0] = 0;
	for (uint32_t i = 0; i < timeline->event_count; i++)
		barriers_before[i + 1] =
			barriers_before[i] + !!(timeline->events[i].sync & WL_AWAITS);

	uint32_t *turns = WL_NEW(arena, uint32_t, timeline->stretch_count);
	struct wl_meetings *meetings = WL_NEW(arena, struct wl_meetings, 1);
	*meetings = (struct wl_meetings){ .barriers_before = barriers_before, .first_turn = turns };
	if (!find_first_turns(timeline, meetings, turns))
		return NULL;
	sort_by_turn(arena, timeline, meetings);
	return meetings;
}
