/* From an address back to source: DWARF, or the assembly text that the object was made from. */
#ifndef WL_LOAD_SOURCE_H
#define WL_LOAD_SOURCE_H

#include "analyzer/load/object.h"

struct wl_source_line {
	const char *file;
	const char *function; /* the inlined function that the line is in, or null */
	uint32_t line;
	bool in_macro; /* assembly: the line expands to it (a macro call, .rept or .irp) */
};

/*
 * The line of the instruction at `address`, then the calls that it was inlined at. Returns how
 * many, 0 if unknown. Debug data is read on first use. Strings live as long as the object.
 */
size_t wl_source_lines(const struct wl_object *object, const struct wl_section *section,
		       uint64_t address, struct wl_source_line *lines, size_t capacity);

enum wl_comment_kind {
	WL_SCHED_BARRIER,
	WL_SCHED_GROUP_BARRIER,
	WL_IGLP_OPT,
	WL_WAVE_BARRIER,
	WL_ALLOW, /* wavelint: allow(RULE) reason */
};

/* A comment in assembly that means something. It has no bytes and no wait states. */
struct wl_comment {
	enum wl_comment_kind kind;
	bool in_body; /* it is written inside a macro, .rept or .irp */
	/* Of the next instruction, or for a WL_ALLOW of the one on its line, if any. */
	uint64_t address;
	const char *file;
	uint32_t line;
	uint32_t mask, size, sync_id;
	const char *rule, *reason;
};

/* The comments within `function`, by address. None for an object that came as a binary. */
const struct wl_comment *wl_comments_of(const struct wl_object *object,
					const struct wl_function *function, size_t *count);

#endif
