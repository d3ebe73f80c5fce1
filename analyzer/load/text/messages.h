/* The assembler's errors, told in terms of the user's files. */
#ifndef WL_LOAD_TEXT_MESSAGES_H
#define WL_LOAD_TEXT_MESSAGES_H

#include "analyzer/load/text/listing.h"

size_t wl_count_errors(struct wl_bytes messages);
/* Takes the next file from `rest` that the listing's macros refused for not knowing it. */
bool wl_next_requested_file(struct wl_bytes *rest, struct wl_bytes *name, bool *is_binary);
/* Returns false. `listing` is null if the tool read `name` as it stands. */
bool wl_fail_with_messages(struct wl_error *error, const char *tool, struct wl_bytes messages,
			   const char *name, const struct wl_listing *listing);

#endif
