/* How an instruction forms the LDS addresses that it touches. */
#ifndef WL_ISA_LDS_ACCESS_H
#define WL_ISA_LDS_ACCESS_H

#include "analyzer/isa/inst.h"

/* Only instructions of these classes are known to touch LDS; flat ones are left out. */
#define WL_MAY_TOUCH_LDS (WL_DS | WL_LDS_DMA | WL_TENSOR)

enum wl_lds_effect {
	WL_LEAVES_LDS_ALONE,
	WL_READS_LDS,
	WL_WRITES_LDS,
	WL_UPDATES_LDS, /* atomically */
};

/* A lane touches `bytes` at reg + lane_stride * its number + each of the offsets. */
struct wl_lds_access {
	uint32_t inst;
	uint32_t offsets[2]; /* the same twice, unless the instruction has two addresses */
	uint16_t reg;
	uint16_t tile;	     /* of a tensor transfer: the descriptor that gives its size; else 0 */
	uint8_t bytes;	     /* 0 for a tensor transfer */
	uint8_t lane_stride; /* not 0 where the address comes from M0 */
	uint8_t effect;	     /* enum wl_lds_effect */
	bool is_tensor;
};

enum wl_lds_effect wl_lds_effect_of(const struct wl_inst *inst);
/* For an instruction that has an effect. `inst` of the result is left for the caller. */
struct wl_lds_access wl_lds_access_of(const struct wl_inst *inst);

/* The words of a tensor's second descriptor that wl_tile_bytes() reads: 0, 3 and 4. */
enum {
	WL_TILE_WORDS = 3
};
extern const uint8_t wl_tile_words[WL_TILE_WORDS];
/* How much LDS the tile spans, padding included. 0 if these words do not settle it. */
uint32_t wl_tile_bytes(const uint32_t words[WL_TILE_WORDS], bool is_load);

#endif
