/* What is kept of assembly text once it has been assembled. */
#ifndef WL_LOAD_ASSEMBLY_H
#define WL_LOAD_ASSEMBLY_H

#include "analyzer/load/source.h"
#include "analyzer/load/state.h"

/* The code from here to the next of these came from one line. */
struct wl_line_start {
	struct wl_position at;
	const struct wl_source_line *line;
};

struct wl_assembly {
	const struct wl_line_start *lines; /* by position */
	size_t line_count;
	const struct wl_comment *comments;	     /* by position */
	const struct wl_position *comment_positions; /* of each of them */
	size_t comment_count;
};

#endif
