/*
 * Finds out what the user's assembler gives back bit for bit. Other assemblers set unused bits
 * differently, and allow operands that LLVM refuses; such things have to be written as numbers.
 */
#ifndef WL_LIB_DISASM_TRIAL_H
#define WL_LIB_DISASM_TRIAL_H

#include "analyzer/base/arena.h"
#include "analyzer/base/text.h"
#include "analyzer/load/object.h"

enum wl_piece_kind {
	WL_INSTRUCTION_PIECE,
	WL_DESCRIPTOR_PIECE,
	WL_METADATA_PIECE,
};

struct wl_trial {
	struct wl_arena *arena;
	const struct wl_object *object;
	bool wave32;
	WL_LIST(struct wl_piece) pieces; /* private; starts as zeros */
};

/* Under wl_arena_run(). */
void wl_add_piece(struct wl_trial *trial, enum wl_piece_kind kind, struct wl_bytes bytes);
/* `assembler` is the user's choice, or null. Takes nothing from the arena. */
bool wl_run_trial(struct wl_trial *trial, const char *assembler, struct wl_error *error);
/* After the trial. If that has failed, everything counts as exact. */
bool wl_is_exact(const struct wl_trial *trial, enum wl_piece_kind kind, struct wl_bytes bytes);

/* The directives that name the target and the version of the code object. */
void wl_put_target_directives(struct wl_text *text, const struct wl_object *object);

#endif
