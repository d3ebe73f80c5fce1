/* The two kinds of kernel header. Layouts are from LLVM's AMDGPUUsage and AMDKernelCodeT.h. */
#ifndef WL_LOAD_DESCRIPTOR_H
#define WL_LOAD_DESCRIPTOR_H

#include "analyzer/load/object.h"

enum {
	WL_DESCRIPTOR_SIZE = 64,   /* NAME.kd, from code object v3 */
	WL_KERNEL_CODE_SIZE = 256, /* amd_kernel_code_t, in front of v2 and Mesa kernels */
	WL_ENTRY_OFFSET_AT = 16,   /* in both: the distance from the header to the code */
	WL_PRELOAD_ENTRY = 256,
	WL_ENTRY_ALIGNMENT = 256,
};

/* An amd_kernel_code_t has RSRC1 and RSRC2 in the same places. */
enum wl_descriptor_offset {
	WL_DESCRIPTOR_LDS = 0,
	WL_DESCRIPTOR_SCRATCH = 4,
	WL_DESCRIPTOR_KERNARG = 8,
	WL_DESCRIPTOR_RSRC3 = 44,
	WL_DESCRIPTOR_RSRC1 = 48,
	WL_DESCRIPTOR_RSRC2 = 52,
	WL_DESCRIPTOR_PROPERTIES = 56,
	WL_DESCRIPTOR_PRELOAD = 58,
};

/* The lowest bits each ask for user SGPRs, in the order of enum wl_initial_sgprs. */
enum wl_kernel_property {
	WL_RUNS_WAVE32 = 1 << 10,
	WL_HAS_DYNAMIC_STACK = 1 << 11,
};

/* The wave size of a processor that has only one, else 0. */
uint8_t wl_fixed_wave_size(const struct wl_processor *processor);

/* Reads either header, told apart by its size. Returns the wave size. */
uint8_t wl_read_kernel_header(const struct wl_processor *processor, struct wl_bytes header,
			      struct wl_kernel *kernel);

/* Whether a kernel with this code also starts WL_PRELOAD_ENTRY bytes on. */
bool wl_has_preload_entry(const struct wl_processor *processor, const struct wl_kernel *kernel,
			  struct wl_bytes code);

#endif
