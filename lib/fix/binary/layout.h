/* Where everything in a code object goes once the edits are made. */
#ifndef WL_LIB_FIX_BINARY_LAYOUT_H
#define WL_LIB_FIX_BINARY_LAYOUT_H

#include "lib/fix/draft.h"

/* Some bytes of a section give way to `words`, or if there are none to `size` bytes of s_nop. */
struct wl_splice {
	struct wl_position at;
	uint32_t removed, size;
	const uint32_t *words;
};

struct wl_section_layout {
	uint64_t offset, size; /* in the new file */
	size_t first_splice, splice_count;
	bool is_dropped; /* it describes the old code, and is left empty */
};

struct wl_layout {
	struct wl_moves moves;
	WL_LIST(struct wl_splice) splices;
	struct wl_section_layout *sections; /* by index */
	uint64_t kept_start;		    /* the bytes at the start of the file that stay */
	uint64_t headers_offset, file_size;
	bool drops_debug_data;
};

/* Must run under wl_arena_run(). Fails if the file is not laid out as linkers do. */
bool wl_lay_out(struct wl_arena *arena, const struct wl_survey *survey,
		const struct wl_edits *edits, struct wl_layout *layout, struct wl_error *error);

#endif
