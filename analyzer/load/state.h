/* The loader's private side of a code object, and the steps that fill it in. */
#ifndef WL_LOAD_STATE_H
#define WL_LOAD_STATE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "analyzer/base/arena.h"
#include "analyzer/load/elf_file.h"
#include "analyzer/load/memo.h"
#include "analyzer/load/position.h"

/* Values from LLVM's AMDGPUUsage, "ELF Code Object". */
enum {
	WL_EM_AMDGPU = 224,
	WL_OSABI_HSA = 64,
	WL_OSABI_PAL = 65,
	WL_OSABI_MESA = 66,
	WL_STT_HSA_KERNEL = 10,
	WL_NT_METADATA = 32,
};

/* Starts the labels that tie assembled code to its lines. They name nothing. */
#define WL_MARK_PREFIX "wavelint.mark."

/* A loaded section, or a segment where the file has no sections. */
struct wl_load_region {
	struct wl_section section;
	bool executable;
};

struct wl_region_start {
	struct wl_position at; /* in section 0 */
	const struct wl_load_region *region;
};

/* A part of the object that is read on first use. */
struct wl_deferred {
	atomic_bool ready;
	void *value; /* null if the object has none, or it cannot be read */
};

struct wl_object_state {
	struct wl_object object;
	struct wl_elf elf;
	struct wl_elf_symbols symbols;
	struct wl_load_region *regions; /* by section index */
	size_t region_count;
	WL_LIST(struct wl_region_start) by_address; /* those with contents; if it is linked */
	WL_LIST(struct wl_relocation) relocations;  /* those still open, by place */
	struct wl_function *functions;

	pthread_mutex_t lock; /* once the object is open, guards `elf`, `arena` and libdw */
	struct wl_arena arena;
	struct wl_deferred metadata, metadata_with_arguments, debug, comment;
	struct wl_deferred memos[WL_MEMO_COUNT];
};

/* The value of `part`. The first call runs `read`, which may use the arena, to set it. */
void *wl_deferred_value(struct wl_object_state *state, struct wl_deferred *part,
			bool (*read)(void *state, struct wl_error *error));

/* The region that holds `symbol`, or null. */
const struct wl_load_region *wl_region_of(const struct wl_object_state *state,
					  const struct wl_elf_symbol *symbol);
/* In a linked object, the executable region that holds `address`, or null. */
const struct wl_load_region *wl_code_at(const struct wl_object_state *state, uint64_t address);

#endif
