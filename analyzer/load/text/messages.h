/* The assembler's errors, told in terms of the user's files. */
#ifndef WL_LOAD_TEXT_MESSAGES_H
#define WL_LOAD_TEXT_MESSAGES_H

#include "analyzer/load/text/listing.h"

size_t wl_count_errors(struct wl_bytes messages);
/* Returns false. `listing` is null if the tool read `name` as it stands. */
bool wl_fail_with_messages(struct wl_error *error, const char *tool, struct wl_bytes messages,
			   const char *name, const struct wl_listing *listing);

#endif
