/* Reads the comments that mean something: the compiler's scheduling notes, and waivers. */
#ifndef WL_LOAD_TEXT_COMMENTS_H
#define WL_LOAD_TEXT_COMMENTS_H

#include "analyzer/base/arena.h"
#include "analyzer/base/bytes.h"
#include "analyzer/load/source_line.h"

enum {
	WL_MAX_RULES_PER_COMMENT = 16
};

/* Fills in what `text` says, but no place. Returns how many: a waiver may name several rules. */
size_t wl_read_comment(struct wl_arena *arena, struct wl_bytes text,
		       struct wl_comment comments[WL_MAX_RULES_PER_COMMENT]);

#endif
