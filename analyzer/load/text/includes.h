/* A piece of assembly text, and where the files that it includes are looked for. */
#ifndef WL_LOAD_TEXT_INCLUDES_H
#define WL_LOAD_TEXT_INCLUDES_H

#include "analyzer/base/arena.h"
#include "analyzer/load/files.h"
#include "analyzer/load/options.h"

/*
 * A file that only the assembler can name: one for .incbin, or for an .include that a macro fills
 * in. It refuses the directive with one of these messages and the name in single quotes, unless the
 * listing was made with that file.
 */
#define WL_CANNOT_INCLUDE "cannot .include "
#define WL_CANNOT_INCBIN "cannot .incbin "
struct wl_requested_file {
	const char *name;
	bool is_binary;
};

struct wl_source_text {
	struct wl_bytes bytes;
	const char *name;
	uint32_t first_line;
	struct wl_assembler_flags flags;
	struct wl_files files;
	const struct wl_requested_file *requested;
	size_t requested_count;
	bool preprocessed; /* its `# LINE "FILE"` comments count */
};

/*
 * The path that `name` would have in the `index`th place to look, or null after the last: beside
 * `includer`, beside the main file, in the working directory, then in each -I. In an archive, its
 * root stands for the working directory.
 */
const char *wl_include_path(struct wl_arena *arena, const struct wl_source_text *text,
			    const char *includer, const char *name, size_t index);

/* The first that exists. Its `path` is in the arena. */
struct wl_file wl_find_include(struct wl_arena *arena, const struct wl_source_text *text,
			       const char *includer, const char *name, const char **path);

#endif
