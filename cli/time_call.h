/* The call that the options of `time` describe. */
#ifndef WL_CLI_TIME_CALL_H
#define WL_CLI_TIME_CALL_H

#include "cli/options.h"
#include "drm/call.h"

/* Ends the program on wrong usage. Without --grid or --block, those stay zero. */
void wl_read_call(const struct wl_arguments *arguments, struct wl_call *call);
void wl_free_call(struct wl_call *call);

/* The buffer that "2", "out" or "0.1" names, or null. `metadata` may be null. */
struct wl_call_value *wl_find_buffer(const struct wl_call *call, const struct wl_metadata *metadata,
				     const char *name);

/* What the kernel takes: an argument a line, each with a value that would fit. */
void wl_put_signature(struct wl_text *text, const struct wl_function *function,
		      const struct wl_metadata *metadata);

#endif
