/* The command packets of a timed dispatch. */
#ifndef WL_DRM_PM4_H
#define WL_DRM_PM4_H

#include "analyzer/base/bytes.h"
#include "analyzer/isa/target.h"

enum {
	WL_MAX_USER_SGPRS = 16,
};

/* What a runtime's firmware would work out from a dispatch packet. */
struct wl_dispatch {
	uint64_t entry;
	uint32_t rsrc1, rsrc2, rsrc3; /* as in the descriptor */
	uint32_t lds_bytes;
	uint32_t grid[3], block[3];
	bool wave32;
	uint32_t user_sgprs[WL_MAX_USER_SGPRS];
	uint64_t scratch;	    /* its address, or 0 */
	uint32_t scratch_ring_size; /* the value of COMPUTE_TMPRING_SIZE */
};

struct wl_commands {
	const struct wl_processor *processor;
	uint32_t *words;
	uint32_t count;
};

/* The most that one wl_emit_timed() and the padding add. */
enum {
	WL_TIMED_DISPATCH_DWORDS = 160
};

enum wl_flush {
	WL_FLUSH_ALL,
	/* As between two kernels of one stream: L2 and the instruction caches stay warm. */
	WL_FLUSH_NEAR_DATA,
};

/* The GPU writes its clock to `timestamps` before the dispatch, and 8 bytes on after it. */
void wl_emit_timed(struct wl_commands *commands, const struct wl_dispatch *dispatch,
		   enum wl_flush flush, uint64_t timestamps);
void wl_emit_padding(struct wl_commands *commands);

#endif
