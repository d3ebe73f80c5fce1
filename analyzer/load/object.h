/* A code object: its target, its functions, and what their descriptors say. */
#ifndef WL_LOAD_OBJECT_H
#define WL_LOAD_OBJECT_H

#include "analyzer/base/bytes.h"
#include "analyzer/base/error.h"
#include "analyzer/isa/target.h"

struct wl_section {
	struct wl_bytes code;
	uint64_t address; /* 0 in a relocatable file */
	unsigned index;	  /* in the ELF file */
};

/* What a kernel's descriptor asks of the hardware, in plain units. */
struct wl_kernel {
	struct wl_bytes descriptor; /* the 64 bytes of an HSA v3+ kernel, else empty */
	uint32_t vgprs;		    /* as allocated, so rounded up; from gfx90a with the AGPRs */
	uint32_t accum_offset;	    /* from gfx90a, the VGPRs that come before the AGPRs; else 0 */
	uint32_t sgprs;
	uint32_t lds_bytes, scratch_bytes, kernarg_bytes;
	uint8_t user_sgprs;
	uint8_t workitem_id_dimensions; /* 1 to 3 */
	bool workgroup_processor_mode;
	bool preloads_arguments;
};

struct wl_function {
	const char *name; /* as stored */
	const struct wl_section *section;
	uint64_t address; /* of the first instruction */
	uint64_t size;	  /* by its symbol, or else up to the next function */
	/* Further entries: after argument preload, and labels typed as functions. Ascending. */
	const uint64_t *entries;
	size_t entry_count;
	const struct wl_kernel *kernel; /* null without a descriptor */
	bool is_shader;			/* a PAL or Mesa entry point */
	bool is_snippet;   /* all of a section, in an unlinked object that declares no function */
	uint8_t wave_size; /* 32 or 64; 0 where the object does not say */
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
	const struct wl_assembly *assembly; /* null unless it was assembled from text */
	struct wl_object_state *state;	    /* private to the loader */
};

/*
 * Opens a bare code object. `image` must outlive it. Any number of threads may then read it. Its
 * code is read as if it were for `target`, unless that is null.
 */
struct wl_object *wl_object_open(struct wl_bytes image, const char *path, const char *member,
				 const struct wl_target *target, struct wl_error *error);
/* Takes null too. */
void wl_object_close(struct wl_object *object);

/* The function that starts at `address` in `section`, or null. */
const struct wl_function *wl_function_at(const struct wl_object *object,
					 const struct wl_section *section, uint64_t address);

/*
 * Whether the linker has yet to fill in the word at `address`. Branches and PC-relative literals
 * that stay within their section do not count: wl_section.code has them filled in.
 */
bool wl_is_relocated(const struct wl_object *object, const struct wl_section *section,
		     uint64_t address);

#endif
