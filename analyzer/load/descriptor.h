/* The two kinds of kernel header. Layouts are from LLVM's AMDGPUUsage and AMDKernelCodeT.h. */
#ifndef WL_LOAD_DESCRIPTOR_H
#define WL_LOAD_DESCRIPTOR_H

#include "analyzer/load/object.h"

enum {
	WL_DESCRIPTOR_SIZE = 64,   /* NAME.kd, from code object v3 */
	WL_KERNEL_CODE_SIZE = 256, /* amd_kernel_code_t, in front of v2 and Mesa kernels */
	WL_ENTRY_OFFSET_AT = 16,   /* in both: the distance from the header to the code */
	WL_PRELOAD_ENTRY = 256,
};

/* The wave size of a processor that has only one, else 0. */
uint8_t wl_fixed_wave_size(const struct wl_processor *processor);

/* Reads either header, told apart by its size. Returns the wave size. */
uint8_t wl_read_kernel_header(const struct wl_processor *processor, struct wl_bytes header,
			      uint64_t address, struct wl_kernel *kernel);

/* Whether a kernel with this code also starts WL_PRELOAD_ENTRY bytes on. */
bool wl_has_preload_entry(const struct wl_processor *processor, const struct wl_kernel *kernel,
			  struct wl_bytes code);

#endif
