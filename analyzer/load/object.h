/* A code object: its target, its functions, and what their descriptors say. */
#ifndef WL_LOAD_OBJECT_H
#define WL_LOAD_OBJECT_H

#include "analyzer/base/bytes.h"
#include "analyzer/base/error.h"
#include "analyzer/isa/target.h"
#include "analyzer/load/kernel.h"
#include "analyzer/load/position.h"
#include "analyzer/load/tiling.h"

struct wl_section {
	struct wl_bytes code;
	uint64_t address; /* 0 in a relocatable file */
	unsigned index;	  /* in the ELF file */
};

struct wl_function {
	const char *name; /* as stored */
	const struct wl_section *section;
	uint64_t address; /* of the first instruction */
	uint64_t size;	  /* by its symbol, or else up to the next function */
	/* Where it is entered besides its start: past the prologue for argument preload. */
	const uint64_t *entries;
	size_t entry_count;
	const struct wl_kernel *kernel; /* null without a descriptor */
	bool is_shader;			/* a PAL or Mesa entry point */
	bool is_snippet;   /* all of a section, in an unlinked object that declares no function */
	uint8_t wave_size; /* 32 or 64; 0 where the object does not say */
};

struct wl_relocation {
	struct wl_position place;
	struct wl_position symbol; /* in section 0 if it is undefined */
	int64_t addend;
	uint32_t type;
};

struct wl_object {
	const char *path;
	const char *member; /* its place inside containers, or "" */
	struct wl_bytes image;
	struct wl_target target;
	unsigned version; /* of an HSA code object, else 0 */
	bool relocatable;
	const struct wl_function *functions; /* by section, then by address */
	size_t function_count;
	const struct wl_relocation *open_relocations; /* left for the linker; by place */
	size_t open_relocation_count;
	struct wl_given_launch launch_file, launch_option; /* see wl_launch_stated() */
	struct wl_tiling tiling;
	const struct wl_assembly *assembly; /* null unless it was assembled from text */
	struct wl_object_state *state;	    /* private to the loader */
};

/* The function that starts at `address` in `section`, or null. */
const struct wl_function *wl_function_at(const struct wl_object *object,
					 const struct wl_section *section, uint64_t address);
/* The last function of `section` that starts at or before `address`, or null. */
const struct wl_function *wl_function_before(const struct wl_object *object,
					     const struct wl_section *section, uint64_t address);

/* Null if none is at `place`. */
const struct wl_relocation *wl_open_relocation_at(const struct wl_object *object,
						  struct wl_position place);
/*
 * Whether the linker has yet to fill in the word at `address`. Branches and PC-relative literals
 * that stay within their section do not count: wl_section.code has them filled in.
 */
bool wl_is_relocated(const struct wl_object *object, const struct wl_section *section,
		     uint64_t address);

#endif
