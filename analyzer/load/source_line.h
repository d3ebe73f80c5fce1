/* What source text says of an address: its line, and the comments at it. */
#ifndef WL_LOAD_SOURCE_LINE_H
#define WL_LOAD_SOURCE_LINE_H

#include <stdbool.h>
#include <stdint.h>

struct wl_source_line {
	const char *file;
	const char *function; /* the inlined function that the line is in, or null */
	uint32_t line;
	bool in_macro; /* assembly: the line expands to it (a macro call, .rept or .irp) */
};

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

#endif
