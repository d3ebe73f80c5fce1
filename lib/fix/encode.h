/* Guards as machine code. */
#ifndef WL_LIB_FIX_ENCODE_H
#define WL_LIB_FIX_ENCODE_H

#include "hazards/analysis.h"

struct wl_words {
	uint32_t *items;
	size_t count, capacity;
};

/* Set the first two fields and zero the rest. */
struct wl_encoder {
	struct wl_arena *arena;
	const struct wl_processor *processor;
	/* The instructions that take one 16-bit number, with 0 for it. */
	WL_LIST(struct wl_control_word) known;
	WL_LIST(struct wl_wait_layout) layouts;
};

enum {
	WL_S_NOP = (int)0xbf800000 /* the same on every processor */
};

static inline uint32_t wl_with_immediate(uint32_t word, unsigned immediate)
{
	return (word & 0xffff0000) | (immediate & 0xffff);
}

/* Appends the guard, but for its `text`. False if the processor has no wait for a counter. */
bool wl_encode_guard(struct wl_encoder *encoder, const struct wl_guard *guard,
		     struct wl_words *words);
/* Appends the instructions that a guard gives as text. False if one is of an unknown form. */
bool wl_encode_text(struct wl_encoder *encoder, const char *text, struct wl_words *words);

/*
 * Makes the wait instruction `word` ask for whatever it can of `needed`, and takes that out of
 * `needed`. Unless `widen` is set, it gains no counter that it did not wait for.
 */
uint32_t wl_tighten_wait(struct wl_encoder *encoder, uint32_t word, struct wl_waits *needed,
			 bool widen);

bool wl_has_waits(const struct wl_waits *waits);

/* As assembly, with a newline between instructions. */
const char *wl_words_text(struct wl_arena *arena, const struct wl_processor *processor,
			  const uint32_t *words, size_t count);

#endif
