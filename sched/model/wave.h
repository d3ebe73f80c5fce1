/* One wave with the SIMD to itself, instruction by instruction. */
#ifndef WL_SCHED_MODEL_WAVE_H
#define WL_SCHED_MODEL_WAVE_H

#include "sched/model/schedule.h"

/* The steps' costs must be filled in. A run needs the `cycles_alone` of the loops on its route. */
struct wl_wave *wl_new_wave(struct wl_arena *arena, const struct wl_schedule *schedule);

/* Both start with nothing in flight, and fill in the stall, cause and reason of each step. */
void wl_run_once(struct wl_wave *wave, struct wl_route route);
void wl_run_loop(struct wl_wave *wave, uint32_t loop); /* until it is steady */

#endif
