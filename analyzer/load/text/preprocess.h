/* Passes text through clang's preprocessor. */
#ifndef WL_LOAD_TEXT_PREPROCESS_H
#define WL_LOAD_TEXT_PREPROCESS_H

#include "analyzer/load/text/includes.h"

/* `processor` and `chosen_tool` may be null. Line markers call the text itself "<stdin>". */
struct wl_store *wl_preprocess(const struct wl_source_text *text,
			       const struct wl_processor *processor, const char *chosen_tool,
			       struct wl_error *error);

#endif
