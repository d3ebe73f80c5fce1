/* Why an operation failed, in words for the user. The caller adds the name of the file. */
#ifndef WL_BASE_ERROR_H
#define WL_BASE_ERROR_H

#include <stdbool.h>

struct wl_error {
	char message[1024];
};

/* Fills `error` and returns false, for `return wl_fail(...)`. */
__attribute__((format(printf, 2, 3))) bool wl_fail(struct wl_error *error, const char *format, ...);

#endif
