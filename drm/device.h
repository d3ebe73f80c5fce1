/* The AMD GPUs that are installed, and which code each can run. */
#ifndef WL_DRM_DEVICE_H
#define WL_DRM_DEVICE_H

#include <limits.h>

#include "analyzer/isa/target.h"

struct wl_device {
	char path[PATH_MAX]; /* of its render node */
	/* Why no kernel can run on it, and what to do; "" if one can. The rest may then be zero. */
	struct wl_error obstacle;
	char name[128];
	char bus_address[NAME_MAX + 1]; /* "" if unknown */
	const struct wl_processor *processor;
	bool sramecc;
	bool integrated;	  /* shares the host's memory */
	bool is_virtual_function; /* SR-IOV, as in most virtual machines */

	uint32_t compute_units;
	/* Those that one submission reaches: on gfx942 and gfx950, the units of one XCC. */
	uint32_t reached_units;
	uint32_t shader_engines; /* of one XCC, disabled ones included */
	uint32_t max_clock_mhz;
	uint32_t timestamp_khz;
	uint64_t memory_bytes;
	uint64_t mappable_bytes; /* the part of the memory that the CPU reaches */
};

struct wl_devices {
	struct wl_device *items; /* release with free() */
	size_t count;
};

/* By render node. Fails, saying what to do, if there is none. */
bool wl_list_devices(struct wl_devices *devices, struct wl_error *error);
/* A list of the one device at `path`. */
bool wl_list_device_at(const char *path, struct wl_devices *devices, struct wl_error *error);

static inline bool wl_is_usable(const struct wl_device *device)
{
	return !device->obstacle.message[0];
}

/* Why the clock sensor may not show the clock that a kernel runs at, or null if it does. */
const char *wl_clock_sensor_flaw(const struct wl_device *device);

/* 0 if code for `target` cannot run on the device. Of two code objects, take the higher. */
unsigned wl_target_fit(const struct wl_device *device, const struct wl_target *target);

#endif
