/* From an address back to source: DWARF, or the assembly text that the object was made from. */
#ifndef WL_LOAD_SOURCE_H
#define WL_LOAD_SOURCE_H

#include "analyzer/load/object.h"
#include "analyzer/load/source_line.h"

/*
 * The line of the instruction at `address`, then the calls that it was inlined at. Returns how
 * many, 0 if unknown. Debug data is read on first use. Strings live as long as the object.
 */
size_t wl_source_lines(const struct wl_object *object, const struct wl_section *section,
		       uint64_t address, struct wl_source_line *lines, size_t capacity);
/*
 * The same, but what the author wrote: for Triton's .amdgcn, which nobody edits, the lines that its
 * .loc directives give, where they give any.
 */
size_t wl_authors_lines(const struct wl_object *object, const struct wl_section *section,
			uint64_t address, struct wl_source_line *lines, size_t capacity);

/* The comments within `function`, by address. None for an object that came as a binary. */
const struct wl_comment *wl_comments_of(const struct wl_object *object,
					const struct wl_function *function, size_t *count);

#endif
