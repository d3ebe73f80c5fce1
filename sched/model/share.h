/* Several waves that run the same code on one SIMD. */
#ifndef WL_SCHED_MODEL_SHARE_H
#define WL_SCHED_MODEL_SHARE_H

#include "sched/model/schedule.h"

struct wl_simd *wl_new_simd(struct wl_arena *arena, const struct wl_schedule *schedule);

/*
 * Turns a lone wave's steps on `route` into those of the average wave: adds the contention, and
 * shortens the memory stalls that pass meanwhile. Inner loops are left out, having their own run.
 */
void wl_share_simd(struct wl_simd *simd, struct wl_route route);

#endif
