/* Names that come from input: made readable, made harmless, and matched. Any thread. */
#ifndef WL_LIB_NAMES_H
#define WL_LIB_NAMES_H

#include "analyzer/base/text.h"
#include "analyzer/load/object.h"

/*
 * The length of the UTF-8 character that starts `string`, with the character in `code`. 0 if the
 * bytes are not one.
 */
size_t wl_utf8_character(const char *string, uint32_t *code);
/* Whether a terminal or a parser may act on the character instead of showing it. */
bool wl_is_control(uint32_t code);

/* Writes control characters and bytes that are not UTF-8 as \xNN, and a newline as `separator`. */
void wl_put_printable(struct wl_text *text, const char *string, const char *separator);
/*
 * The same for text that may end up in the log of a CI job. It also breaks up what a runner would
 * obey: `::` at the start of a line, and `##[` or `##vso[` anywhere.
 */
void wl_put_safe_lines(struct wl_text *text, const char *string, const char *separator);
/* The same, with a newline as \x0a. */
void wl_put_safe(struct wl_text *text, const char *string);
/* "libk.so (bundle 3, gfx90a)". `member` and `target` may be null or empty. */
void wl_put_place(struct wl_text *text, const char *path, const char *member, const char *target);
void wl_put_object(struct wl_text *text, const struct wl_object *object);

enum wl_name_form {
	WL_SHORT_NAME, /* gemm<float, 4> */
	WL_FULL_NAME,  /* void gemm<float, 4>(float const*, int) */
};

/* A symbol of a few hundred bytes can stand for gigabytes, through its back references. */
enum {
	WL_MAX_NAME_SIZE = (64 << 10) + 1
};

/* `name`, filled in, for a C++ symbol whose name fits; else `symbol`. */
const char *wl_demangle(const char *symbol, enum wl_name_form form, char name[WL_MAX_NAME_SIZE]);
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
