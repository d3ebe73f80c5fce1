/* A context on one GPU: its memory, and submissions to a compute ring. */
#ifndef WL_DRM_GPU_H
#define WL_DRM_GPU_H

#include "drm/device.h"

enum wl_memory_kind {
	WL_MEMORY_DEVICE, /* video memory that the CPU does not map */
	WL_MEMORY_MAPPED, /* video memory that it does */
	WL_MEMORY_CODE,	  /* mapped, and executable */
	WL_MEMORY_HOST,	  /* system memory, for commands and timestamps */
};

struct wl_memory {
	uint64_t address; /* for the GPU */
	uint8_t *data;	  /* for the CPU, or null */
};

enum wl_gpu_clock {
	WL_CLOCK_AUTO,
	WL_CLOCK_STANDARD,
	WL_CLOCK_PEAK
};

/* `device` must outlive it. */
struct wl_gpu *wl_gpu_open(const struct wl_device *device, struct wl_error *error);
/* Releases all its memory too, and lets the clocks go. */
void wl_gpu_close(struct wl_gpu *gpu);

/* Zeroed, page-aligned and followed by unmapped addresses. It lasts until the GPU is closed. */
bool wl_gpu_allocate(struct wl_gpu *gpu, enum wl_memory_kind kind, uint64_t size,
		     struct wl_memory *memory, struct wl_error *error);

/* Holds the whole GPU's clocks steady. */
bool wl_gpu_hold_clock(struct wl_gpu *gpu, enum wl_gpu_clock clock, struct wl_error *error);

struct wl_submission {
	uint64_t address; /* of the commands */
	uint32_t dwords;
	uint32_t timeout_seconds;
	uint32_t clock_mhz; /* out: the shader clock just after submitting, or 0 */
};

/* Submits and waits. A hang, a reset and a page fault each fail with a message of their own. */
bool wl_gpu_run(struct wl_gpu *gpu, struct wl_submission *submission, struct wl_error *error);
/* After a run: null if a page fault would have made it fail. */
const char *wl_why_faults_are_unseen(const struct wl_gpu *gpu);

#endif
