/* Finds the code objects in whatever the user points at. */
#ifndef WL_LOAD_INPUT_H
#define WL_LOAD_INPUT_H

#include "analyzer/load/object.h"

struct wl_strings {
	const char **items;
	size_t count;
};

/* What the user's build passes to the assembler along with the text. */
struct wl_assembler_flags {
	struct wl_strings directories; /* -I */
	struct wl_strings macros;      /* -D: NAME or NAME=VALUE */
	struct wl_strings symbols;     /* --defsym: NAME=VALUE */
};

struct wl_load_options {
	/* Read every object as if it were for this target; also the target of bare assembly. */
	const struct wl_target *target;
	const char *assembler;		 /* null to search for one */
	struct wl_assembler_flags flags; /* its lists must outlive what is found */
	bool refuse_assembly;		 /* never start another program */
};

/* A code object that was found but is not yet parsed. It keeps its own bytes alive. */
struct wl_found;

/* Calls come on the caller's thread, in the order of the input. */
struct wl_visitor {
	/* Takes `found`, to open or to drop. Returns false to stop the walk. */
	bool (*found)(void *context, struct wl_found *found);
	/* Something that holds or may hold GPU code, and cannot be read. */
	void (*problem)(void *context, const char *path, const char *member, const char *message);
	void *context;
};

/*
 * A file, a directory, or "-" for standard input. A path that yields nothing is a problem; within
 * a directory or archive, files without GPU code are passed over.
 */
void wl_walk_path(const char *path, const struct wl_load_options *options,
		  const struct wl_visitor *visitor);
/* `data` must outlive what is found in it. Assembly finds its includes beside `name`. */
void wl_walk_buffer(struct wl_bytes data, const char *name, const struct wl_load_options *options,
		    const struct wl_visitor *visitor);

const char *wl_found_path(const struct wl_found *found);
const char *wl_found_member(const struct wl_found *found);
/* Its size if it was read or unpacked into memory; 0 if it lies in a mapped file. */
size_t wl_found_memory(const struct wl_found *found);
/* On any thread. `found` must outlive the object. */
struct wl_object *wl_found_open(struct wl_found *found, struct wl_error *error);
/* Takes null too. */
void wl_found_free(struct wl_found *found);

#endif
