/*
 * A stand-in for the amdgpu kernel driver, preloaded under the real libdrm_amdgpu. It shares no
 * code with wavelint.
 *
 * STAND_IN_ROOT names a folder that takes the place of /dev/dri and /sys/class/drm. A render node
 * there is a plain file: its first page describes the GPU, as "name=number" lines, and the rest is
 * the GPU's memory, which outlives the program. What happens goes to "log", as lines of JSON.
 */
#ifndef STAND_IN_DRIVER_H
#define STAND_IN_DRIVER_H

#include <amdgpu_drm.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POINTER(number) ((void *)(uintptr_t)(number)) /* NOLINT(performance-no-int-to-ptr) */

/* settings.c */

/* Whether `file` is a render node. If so, setting() now answers for it. */
bool select_node(int file);
/* 0 if it is absent. tests/drm/machine.py says what each means. */
uint64_t setting(const char *name);

__attribute__((format(printf, 1, 2))) void log_text(const char *format, ...);
/* Logs a violation unless `holds`, and returns `holds`. */
__attribute__((format(printf, 2, 3))) bool expect(bool holds, const char *format, ...);

/* memory.c: each request returns 0 or a negative errno. */

int create_buffer(int file, union drm_amdgpu_gem_create *request);
int offer_buffer(union drm_amdgpu_gem_mmap *request);
int map_buffer(const struct drm_amdgpu_gem_va *request);
int close_buffer(const struct drm_gem_close *request);
/* Makes the buffers of a list, and no others, reachable. */
bool use_list(const struct drm_amdgpu_bo_list_in *list);
void report_leaked_memory(void);

struct buffer {
	uint64_t size, file_offset, flags, domains;
	uint8_t *data;	  /* null once it is closed */
	uint64_t address; /* 0 unless it is mapped */
	uint32_t access;
	bool listed;
};

/* The reachable buffer that holds `address`, or null. */
const struct buffer *buffer_at(uint64_t address);
/* Null, after logging a violation, unless the whole range is reachable with that access. */
uint8_t *reach(uint64_t address, uint64_t size, uint32_t access, const char *what);

/* ring.c */

/* Runs a command buffer, and says how long it took. False if it broke a rule. */
bool run_commands(uint64_t address, uint32_t bytes, uint64_t *ns);

/* dispatch.c */

enum {
	FIRST_REGISTER = 0xb800, /* in bytes, as Mesa numbers them */
	REGISTER_COUNT = 128
};

struct registers {
	uint32_t values[REGISTER_COUNT];
	bool written[REGISTER_COUNT];
};

/*
 * `packet` is the body of DISPATCH_DIRECT. It takes each register that it checks out of
 * `registers`, and logs the dispatch. `ns` is the time that it is to take.
 */
bool run_dispatch(struct registers *registers, const uint32_t packet[4], bool cold, uint64_t *ns);

#endif
