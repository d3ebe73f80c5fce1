/* Names that come from input: made readable, made harmless, and matched. Any thread. */
#ifndef WL_LIB_NAMES_H
#define WL_LIB_NAMES_H

#include "analyzer/load/object.h"
#include "analyzer/base/text.h"

/*
 * The length of the UTF-8 character that starts `string`, with the character in `code`. 0 if the
 * bytes are not one.
 */
size_t wl_utf8_character(const char *string, uint32_t *code);
/* Whether a terminal or a parser may act on the character instead of showing it. */
bool wl_is_control(uint32_t code);

/* Writes control characters and bytes that are not UTF-8 as \xNN. */
void wl_put_safe(struct wl_text *text, const char *string);
/* The same, but each newline becomes `separator`. */
void wl_put_safe_lines(struct wl_text *text, const char *string, const char *separator);
/* "libk.so (bundle 3, gfx90a)". `member` and `target` may be null or empty. */
void wl_put_place(struct wl_text *text, const char *path, const char *member, const char *target);
void wl_put_object(struct wl_text *text, const struct wl_object *object);

enum wl_name_form {
	WL_SHORT_NAME, /* gemm<float, 4> */
	WL_FULL_NAME,  /* void gemm<float, 4>(float const*, int) */
};

/* Demangled if it is a C++ symbol, else a copy. The caller frees it. */
char *wl_demangle(const char *symbol, enum wl_name_form form);
/* The short name, safe for a terminal. */
void wl_put_symbol(struct wl_text *text, const char *symbol);
/* Whether `glob` equals or matches the symbol, its short or full name, or the part before '<'. */
bool wl_symbol_matches(const char *glob, const char *symbol);

/* Finds what the user may have meant: set `wrong`, then offer each valid name. */
struct wl_suggestion {
	const char *wrong;
	const char *best; /* null while none is close */
	size_t distance;
};
void wl_suggest(struct wl_suggestion *suggestion, const char *candidate);
/* "; did you mean 'NAME'?", or "; " and `otherwise`. */
void wl_put_suggestion(struct wl_text *text, const struct wl_suggestion *suggestion,
		       const char *otherwise);

#endif
