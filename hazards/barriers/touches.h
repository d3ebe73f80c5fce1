/* Finds the pairs of LDS accesses that no barrier puts in order, in runs of the workgroup. */
#ifndef WL_HAZARDS_BARRIERS_TOUCHES_H
#define WL_HAZARDS_BARRIERS_TOUCHES_H

#include "analyzer/values/runs.h"
#include "hazards/lds/map.h"

/* Waves that have passed equally many barriers. */
struct wl_phase {
	uint32_t waves, signals, waits;
};

/* One access, by the waves of one phase. */
struct wl_touch {
	struct wl_footprint footprint;
	struct wl_phase phase;
	/* These are as in wl_step. */
	uint32_t inst;
	const struct wl_trail *at;
	const struct wl_value *data;
	bool is_guessed, is_led, is_doubtful;
	uint8_t effect;

	/*
	 * Private. It also sums up a group of itself and those just before it in its list, so that
	 * a search can pass them all at once. A group has one touch, or one more than two equal
	 * groups, as in Myers's random-access stack (1983).
	 */
	uint32_t group_size;
	struct wl_extent group;
	const struct wl_touch *earlier, *before_group;
	struct wl_lds_sample sample;
	uint32_t number; /* later ones have higher numbers */
};

/* Set the first three fields and the runner's budget and flags, and zero the rest. */
struct wl_pair_finder {
	struct wl_footprints footprints; /* its waves are those that are run */
	/*
	 * Gets each two touches that are not in order, of which one writes and whose extents meet,
	 * nearest first. They may be the same. True if they race.
	 */
	bool (*race)(void *context, const struct wl_touch *first, const struct wl_touch *second);
	void *context;
	struct wl_runner runner;

	/* Private. */
	struct wl_arena *arena;
	struct wl_past *past; /* the latest */
	uint32_t touch_count;
};

/* `code` may have paths. */
void wl_find_unordered_pairs(struct wl_pair_finder *finder, const struct wl_code *code);

#endif
