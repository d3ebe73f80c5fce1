/* UTF-16, which some Windows tools save text in. */
#ifndef WL_LOAD_TEXT_ENCODING_H
#define WL_LOAD_TEXT_ENCODING_H

#include "analyzer/load/store.h"

/* By its byte-order mark, or by zeros between its first letters. */
bool wl_is_utf16(struct wl_bytes text);
struct wl_store *wl_utf16_to_utf8(struct wl_bytes text, struct wl_error *error);
/* Back, in the byte order of `original`. A byte-order mark is kept both ways. */
struct wl_store *wl_utf8_to_utf16(struct wl_bytes text, struct wl_bytes original,
				  struct wl_error *error);

/* UTF-8 or UTF-16 as a UTF-8 string, without a byte-order mark; free() it. A NUL is refused. */
char *wl_string_of_text(struct wl_bytes text, struct wl_error *error);

#endif
