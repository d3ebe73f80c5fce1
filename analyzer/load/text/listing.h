/*
 * Prepares the user's text for the assembler. Includes are put in place, and a label goes in
 * front of each statement and each meaningful comment. The symbol table of the result then says
 * where every line went, whatever debug directives the text has of its own.
 */
#ifndef WL_LOAD_TEXT_LISTING_H
#define WL_LOAD_TEXT_LISTING_H

#include <stdio.h>

#include "analyzer/base/arena.h"
#include "analyzer/load/source_line.h"
#include "analyzer/load/text/includes.h"
#include "analyzer/load/text/lexer.h"

/* The labels are WL_MARK_PREFIX, one of these, and an index into `lines` or `comments`. */
enum {
	WL_LINE_MARK = 'l',
	WL_COMMENT_MARK = 'c',
};

struct wl_listed_line {
	struct wl_source_line source;
	uint32_t output_line; /* where it starts in what the assembler reads */
};

struct wl_listing {
	WL_LIST(struct wl_listed_line) lines;
	WL_LIST(struct wl_comment) comments;

	const char *target_id; /* as the text gives it, or null */
	bool several_targets;
	const char *triple;
	long compiler_version; /* of the clang that wrote the text, or 0 */
	bool has_wave32_kernel, has_wave64_kernel;
	bool needs_preprocessor;
	bool mentions_gpu, emits_code; /* a file of macros has only the first */
};

/* `output` may be null, to learn only what the text is. Strings go into `arena`. */
bool wl_make_listing(struct wl_arena *arena, const struct wl_source_text *text, FILE *output,
		     struct wl_listing *listing, struct wl_error *error);

/* The user's line for a line of the output, or null. */
const struct wl_source_line *wl_listed_source(const struct wl_listing *listing,
					      uint64_t output_line);

#endif
