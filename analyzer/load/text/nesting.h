/*
 * Follows .macro, .rept, .irp and .if without evaluating anything. It knows which names are
 * macros, and a lower bound on the size of the expansion, by which a bomb is refused unassembled.
 */
#ifndef WL_LOAD_TEXT_NESTING_H
#define WL_LOAD_TEXT_NESTING_H

#include "analyzer/base/arena.h"
#include "analyzer/load/text/lexer.h"

struct wl_nesting {
	unsigned macro_depth, loop_depth;

	struct wl_arena *arena;
	WL_LIST(struct wl_text_block) blocks; /* those that are open; the first is the whole text */
	void *macros, *symbols;		      /* tsearch() trees */
};

void wl_nesting_start(struct wl_nesting *nesting, struct wl_arena *arena);
void wl_nesting_free(struct wl_nesting *nesting);

/* The statement's text must outlive `nesting`. */
void wl_follow_nesting(struct wl_nesting *nesting, const struct wl_statement *statement);

bool wl_is_macro(const struct wl_nesting *nesting, struct wl_bytes word);
/* Saturates just above WL_MAX_STATEMENTS. */
uint64_t wl_least_statements(const struct wl_nesting *nesting);

#endif
