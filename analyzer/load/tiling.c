#include "analyzer/load/tiling.h"

#include <math.h>
#include <sys/param.h>

/* LLVM reorders and removes loops, so one is known by how much it does. */
struct wl_repetition wl_repetition_of(const struct wl_tiling *tiling, bool is_loop,
				      enum wl_tiled_work work, int64_t amount)
{
	const struct wl_tiled_scope *scope = &tiling->scopes[0];
	double nearest = INFINITY;
	for (uint32_t i = 1; is_loop && amount > 0 && i < tiling->count; i++) {
		double ratio = tiling->scopes[i].issued[work] / (double)amount;
		if (ratio > 0 && MAX(ratio, 1 / ratio) < nearest) {
			nearest = MAX(ratio, 1 / ratio);
			scope = &tiling->scopes[i];
		}
	}
	return (struct wl_repetition){
		.times = scope->needed[work] > 0 ? scope->issued[work] / scope->needed[work] : 0,
		.tile = scope->tile,
	};
}
