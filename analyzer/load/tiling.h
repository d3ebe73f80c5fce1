/*
 * How a Triton kernel divides its tiles among waves. Where a tile is too small to give each a part
 * of its own, several do the same work, and the machine code looks no different for it.
 */
#ifndef WL_LOAD_TILING_H
#define WL_LOAD_TILING_H

#include "analyzer/base/bytes.h"

enum {
	WL_MOST_TILE_DIMENSIONS = 6,
	WL_MOST_TILED_SCOPES = 16,
};

struct wl_tile {
	uint32_t sizes[WL_MOST_TILE_DIMENSIONS]; /* of a dot: any batch, then M, N and K */
	uint32_t rank;				 /* 0 if unknown */
};

enum wl_tiled_work {
	WL_TILED_FLOPS, /* of matrix instructions */
	WL_TILED_BYTES, /* of global memory */
	WL_TILED_WORK_COUNT,
};

/* The whole kernel or a loop, with one iteration of each loop within it. */
struct wl_tiled_scope {
	/* For each wave: what it executes, and its share of what the workgroup needs. */
	double issued[WL_TILED_WORK_COUNT], needed[WL_TILED_WORK_COUNT];
	struct wl_tile tile; /* of its largest dot, or else of its largest load or store */
};

/* All zeros says nothing. */
struct wl_tiling {
	struct wl_tiled_scope scopes[WL_MOST_TILED_SCOPES]; /* the kernel, then unlike loops */
	uint32_t count;
};

struct wl_repetition {
	double times; /* that the work is done, on average; 0 if unknown */
	struct wl_tile tile;
};

/* Of the loop of the machine code, or the whole kernel, in which one wave does `amount`. */
struct wl_repetition wl_repetition_of(const struct wl_tiling *tiling, bool is_loop,
				      enum wl_tiled_work work, int64_t amount);

#endif
