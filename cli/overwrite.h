/* Keeps an output file from taking the place of the user's work. */
#ifndef WL_CLI_OVERWRITE_H
#define WL_CLI_OVERWRITE_H

#include "analyzer/base/bytes.h"
#include "cli/options.h"

/* What an option writes, and so may also replace. */
enum wl_content {
	WL_WRITES_REPORT = 0,
	WL_WRITES_BASELINE = 1 << 0,
	WL_WRITES_ASSEMBLY = 1 << 1,
	WL_WRITES_CODE_OBJECT = 1 << 2,
	WL_WRITES_DATA = 1 << 3,
};

/* Either may be null, and neither need exist yet. A device or a pipe is never replaced. */
bool wl_would_replace(const char *written, const char *other);
/*
 * A usage error if `path`, the value of the option `name`, is a file that the command reads; or a
 * source, a binary or a baseline, unless that is among the `content` that the option writes. So
 * `-o *.s`, with the report's name forgotten, costs nothing. `path` may be null.
 */
void wl_protect_file(const struct wl_arguments *arguments, const char *name, const char *path,
		     unsigned content);
/*
 * For an output of the same kind as the one input, which wl_protect_file() lets through. A usage
 * error if -o may have taken the first match of a pattern, and `result` would change that file.
 */
void wl_protect_sibling(const struct wl_arguments *arguments, const char *path,
			struct wl_bytes result);
/* Whether `path` exists, and is an operand or lies in a directory that is one. */
bool wl_is_among_inputs(const struct wl_arguments *arguments, const char *path);
/* wl_output_open() by -o and --color, after wl_protect_file(). */
bool wl_open_output(const struct wl_arguments *arguments, struct wl_output *output,
		    unsigned content);

#endif
