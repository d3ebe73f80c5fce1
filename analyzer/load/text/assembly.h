/* What an object that was made from text remembers of it: its lines and comments. */
#ifndef WL_LOAD_TEXT_ASSEMBLY_H
#define WL_LOAD_TEXT_ASSEMBLY_H

#include "analyzer/load/state.h"
#include "analyzer/load/store.h"
#include "analyzer/load/text/listing.h"

/* The code from here to the next of these came from one line. */
struct wl_line_start {
	struct wl_position at;
	size_t order; /* in which the assembler met them */
	const struct wl_source_line *line;
};

struct wl_assembly {
	struct wl_arena arena;
	struct wl_store *image;
	struct wl_listing listing;

	const struct wl_line_start *lines; /* by position */
	size_t line_count;
	const struct wl_comment *comments;	     /* by position */
	const struct wl_position *comment_positions; /* of each of them */
	size_t comment_count;
};

void wl_assembly_free(struct wl_assembly *assembly);

/* Fills in the lines and comments from the labels that the listing left in the object. */
bool wl_index_marks(struct wl_assembly *assembly, const struct wl_object_state *state,
		    struct wl_error *error);

#endif
